"""Find the frames in text, with the words that fill their roles."""

import argparse
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.cli import views
from framesem_allennlp.cli.input_options import add_input_arguments, read_options
from framesem_allennlp.cli.model_options import (
    add_keep_argument,
    add_model_arguments,
    at_least_one,
    load_options,
    parse_options,
)
from framesem_allennlp.cli.resuming import claim, is_resumable, skip_finished
from framesem_allennlp.cli.run_notes import RunNote
from framesem_allennlp.errors import FramesemError
from framesem_allennlp.files.lines import STANDARD_INPUT
from framesem_allennlp.files.pipes import in_bursts
from framesem_allennlp.formats.interface import ReadOptions
from framesem_allennlp.pipeline.batches import in_batches
from framesem_allennlp.pipeline.options import ParseOptions, Result, to_line
from framesem_allennlp.pipeline.tally import Tally

if TYPE_CHECKING:
    from framesem_allennlp.formats.sources import Source

logger = logging.getLogger(__name__)

FORMATS = views.FORMATS.writing("records")

_Parse = Callable[[Iterable[Record | Failure]], Iterator[Result]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="files and folders: text, Markdown, HTML, Word, PDF, subtitles, tables, JSONL, or "
        "FrameNet's RELEASE@SPLIT (default: standard input)",
    )
    parser.add_argument(
        "--text", action="append", metavar="T", help="parse this text instead; may be repeated"
    )
    add_input_arguments(parser)
    add_model_arguments(parser)
    add_keep_argument(parser)
    parser.add_argument(
        "--workers",
        type=at_least_one,
        default=1,
        metavar="N",
        help="parse in N processes, each with its own copy of the model (default: 1)",
    )
    parser.add_argument(
        "--resume", action="store_true", help="go on after the last whole line of OUT, if it exists"
    )
    views.add_view_arguments(parser, FORMATS, "text on a terminal, else jsonl")


def run(arguments: argparse.Namespace) -> int:
    from framesem_allennlp.cli.progress import progress
    from framesem_allennlp.formats import sources
    from framesem_allennlp.formats.inputs import open_inputs

    _check(arguments)
    on_terminal = views.on_terminal(arguments.output)
    output_format = views.choose_format(arguments, FORMATS, "text" if on_terminal else "jsonl")
    resumable = is_resumable(arguments.output, output_format)
    if arguments.resume and not resumable:
        raise FramesemError("--resume needs an uncompressed JSONL file, such as -o parses.jsonl.")
    options = parse_options(arguments, as_lines=output_format == "jsonl")
    tally = Tally()
    with ExitStack() as stack:
        if arguments.text is not None:
            source = sources.given_texts(arguments.text)
        else:
            source = stack.enter_context(
                open_inputs(
                    arguments.paths or [STANDARD_INPUT],
                    read_options(arguments),
                    arguments.metadata,
                    ignored=[arguments.words, arguments.output if arguments.resume else None],
                )
            )
        if resumable:
            stack.enter_context(claim(arguments.output))
        inputs = [*source.paths, Path(arguments.model), *filter(None, [arguments.words])]
        title = "Frames" if arguments.text else f"Frames in {Path(source.name).name}"
        output = stack.enter_context(
            views.open_destination(
                arguments.output, inputs, append=arguments.resume, title=title, keys=source.keys
            )
        )
        parse = _start_parser(options, arguments, 1 if source.typed else arguments.workers, stack)
        note = RunNote(arguments.output, arguments) if resumable else None
        if note and arguments.resume:
            _resume(arguments.output, source, parse, tally, note)
        items = _noticing_no_targets(source.items, arguments.keep)
        if source.typed:
            logger.info("Type one text a line. Ctrl-D ends.")
        parses = _following(items, parse, output.stream) if source.piped else parse(items)
        if note and not tally.total:
            parses = _noting(parses, note)
        show = not (on_terminal or source.typed)
        counted = stack.enter_context(progress(tally.count(parses), source.share_read, show=show))
        # No header may replace an earlier output before there is a parse to follow it.
        views.write("records", sources.started(counted), output_format, output)
    return tally.report(source.name, several_files=source.share_of_files is not None)


def _start_parser(
    options: ParseOptions, arguments: argparse.Namespace, workers: int, stack: ExitStack
) -> _Parse:
    if workers == 1:
        parser = load_options(arguments).load()
        options.check(parser)
        return partial(options.results, parser=parser)
    from framesem_allennlp.serving.workers import WorkerPool

    pool = stack.enter_context(closing(WorkerPool(workers, load_options(arguments))))
    pool.call_each(options.check)
    return lambda items: chain.from_iterable(
        pool.map(partial(options.parse_batch, batch) for batch in in_batches(items))
    )


def _following(
    items: Iterable[Record | Failure], parse: _Parse, output: TextIO
) -> Iterator[Result]:
    """Writes out what has come so far whenever the input pauses, without waiting for a batch."""
    for burst in in_bursts(items):
        yield from parse(burst)
        output.flush()


def _noting(results: Iterator[Result], note: RunNote) -> Iterator[Result]:
    """The earlier note stays for as long as the earlier output does."""
    for first in islice(results, 1):
        note.write(to_line(first).encode())
        yield first
    yield from results


def _resume(output: Path, source: "Source", parse: _Parse, tally: Tally, note: RunNote) -> None:
    def fails(record: Record) -> bool:
        return isinstance(next(parse([record])), Failure)

    for finished in skip_finished(output, source.items, fails, note):
        tally.add(finished)
    if tally.total:
        logger.info("Going on after line %s of %s.", f"{tally.total:,}", output)


def _noticing_no_targets(
    items: Iterable[Record | Failure], keep: str
) -> Iterator[Record | Failure]:
    """Unannotated CoNLL or FrameNet files say of every sentence that it has no target."""
    says_none = set()
    for item in items:
        if isinstance(item, Record):
            says_none.add(item.frames == ())
        yield item
    if says_none == {True} and keep != "nothing":
        logger.warning("The input says that it has no targets. To find them, add --keep nothing.")


def _check(arguments: argparse.Namespace) -> None:
    if arguments.text is None:
        return
    if arguments.paths:
        raise FramesemError(
            f"Give --text or a file ({arguments.paths[0]}), not both. "
            "Put quotes around a text of several words."
        )
    if arguments.metadata or read_options(arguments) not in (ReadOptions(), ReadOptions("text")):
        raise FramesemError(
            "--column, --input-format, --split, --metadata and --encoding describe a file, "
            "not --text."
        )
