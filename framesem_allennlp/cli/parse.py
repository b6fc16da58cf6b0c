"""Find the frames in text, with the words that fill their roles."""

import argparse
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import framesem_allennlp
from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.cli import views
from framesem_allennlp.cli.output import open_output
from framesem_allennlp.display.filters import filtered
from framesem_allennlp.errors import FramesemError

logger = logging.getLogger(__name__)

FORMATS = ("jsonl", "text", "html", "csv", "tsv")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help=".jsonl is records, .csv and .tsv are tables, RELEASE@SPLIT and .xml are FrameNet, "
        "and anything else is one text a line (default: standard input)",
    )
    parser.add_argument(
        "--text", action="append", metavar="T", help="parse this text instead; may be repeated"
    )
    parser.add_argument(
        "--input-format",
        choices=("text", "jsonl", "csv", "tsv"),
        help="default: by the suffix of FILE, else text",
    )
    parser.add_argument("--column", metavar="C", help="a table's column of text (default: text)")
    parser.add_argument("--model", default="fast", help="fast (the default), or a model archive")
    parser.add_argument(
        "--keep",
        choices=("nothing", "targets", "frames"),
        default="frames",
        help="how much of the input's own annotation to start from (default: frames)",
    )
    views.add_view_arguments(parser, FORMATS, "text on a terminal, else jsonl")


def run(arguments: argparse.Namespace) -> int:
    from framesem_allennlp.cli import sources
    from framesem_allennlp.cli.progress import progress

    _check(arguments)
    on_terminal = views.on_terminal(arguments.output)
    output_format = views.choose_format(arguments, FORMATS, "text" if on_terminal else "jsonl")
    tally = _Tally()
    with ExitStack() as stack:
        if arguments.text is not None:
            source = sources.given_texts(arguments.text)
        else:
            source = stack.enter_context(
                sources.open_source(
                    sources.STANDARD_INPUT if arguments.file is None else arguments.file,
                    input_format=arguments.input_format,
                    column=arguments.column,
                )
            )
        inputs = [*source.paths, Path(arguments.model)]
        output = stack.enter_context(open_output(arguments.output, inputs))
        parser = framesem_allennlp.load(arguments.model)
        for name in arguments.frames or ():
            parser.lexicon.frame(name)

        batches: Iterable[Iterable[Record | Failure]] = [source.items]
        if source.typed:
            logger.info("Type one text a line. Ctrl-D ends.")
            batches = ([item] for item in source.items)
        parses = (
            filtered(item, frames=arguments.frames, min_score=arguments.min_score)
            for batch in batches
            for item in parser.annotate(batch, keep=arguments.keep)
        )
        show = not (on_terminal or source.typed)
        counted = stack.enter_context(progress(tally.count(parses), source.share_read, show=show))
        _write(
            # No header may replace an earlier output before there is a parse to follow it.
            sources.started(counted),
            output,
            output_format,
            title="Frames" if arguments.text else f"Frames in {Path(source.name).name}",
            keys=source.keys,
            into_file=views.into_file(arguments.output),
        )
    return tally.report(source.name)


def _check(arguments: argparse.Namespace) -> None:
    if arguments.text is None:
        return
    if arguments.file is not None:
        raise FramesemError(
            f"Give --text or a file ({arguments.file}), not both. "
            "Put quotes around a text of several words."
        )
    if arguments.column is not None or arguments.input_format not in (None, "text"):
        raise FramesemError("--column and --input-format describe a file, not --text.")


def _write(
    items: Iterable[Record | Failure],
    output: TextIO,
    output_format: str,
    *,
    title: str,
    keys: Sequence[str] | None,
    into_file: bool,
) -> None:
    if output_format == "jsonl":
        from framesem_allennlp.corpora.records import record_to_line
        from framesem_allennlp.display.controls import harmless_json

        for item in items:
            output.write(harmless_json(record_to_line(item)) + "\n")
            if not into_file:
                output.flush()
    elif output_format == "text":
        from framesem_allennlp.display import terminal

        terminal.write_parses(items, output)
    elif output_format == "html":
        from framesem_allennlp.display import html

        html.write_page(items, output, title=title)
    else:
        from framesem_allennlp.display import spreadsheet

        delimiter = views.DELIMITERS[output_format]
        spreadsheet.write_parses(items, output, delimiter=delimiter, kept=keys, for_excel=into_file)


@dataclass
class _Tally:
    total: int = 0
    failed: int = 0
    first: Failure | None = None

    def count(self, items: Iterable[Record | Failure]) -> Iterator[Record | Failure]:
        for item in items:
            self.total += 1
            if isinstance(item, Failure):
                self.failed += 1
                self.first = self.first or item
            yield item

    def report(self, name: str) -> int:
        """Says what went wrong, and gives the exit status."""
        if not self.total:
            logger.warning("%s holds no text to parse.", name)
        if self.first is None:
            return 0
        logger.error(
            "%s of %s failed; the output has an error record in place of each. The first%s: %s",
            f"{self.failed:,}",
            "1 line" if self.total == 1 else f"{self.total:,} lines",
            "" if self.first.line is None else f" is line {self.first.line} of {name}",
            self.first.error,
        )
        return 1
