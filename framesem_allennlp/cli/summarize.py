"""Count the frames in parses, and the commonest fillers of their roles."""

import argparse
import logging
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.cli import views
from framesem_allennlp.errors import CorpusError, FramesemError, suggest

logger = logging.getLogger(__name__)

FORMATS = views.FORMATS.writing("summary")
DEFAULT_TOP = 20

_HOW = "summarize reads the JSONL that `framesem parse FILE -o parses.jsonl` writes."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "parses",
        nargs="?",
        default="-",
        metavar="PARSES",
        help="the JSONL that parse wrote, or an annotated corpus (default: standard input)",
    )
    parser.add_argument(
        "--top",
        type=_count,
        metavar="N",
        help=f"how many frames to show; 0 is all (default: {DEFAULT_TOP}, but all in CSV and TSV)",
    )
    parser.add_argument(
        "--fillers",
        type=_count,
        default=5,
        metavar="N",
        help="how many fillers to show for each role; 0 is all (default: 5)",
    )
    views.add_view_arguments(parser, FORMATS, "text")


def run(arguments: argparse.Namespace) -> int:
    from framesem_allennlp.analysis.summary import summarize
    from framesem_allennlp.cli.progress import progress
    from framesem_allennlp.formats import sources

    output_format = views.choose_format(arguments, FORMATS, "text")
    wanted = views.frame_filter(arguments)
    top = arguments.top
    if top is None and views.FORMATS[output_format].content != "table" and not arguments.frames:
        top = DEFAULT_TOP
    with ExitStack() as stack:
        survey = _Survey()
        source = stack.enter_context(sources.open_parses(arguments.parses, survey.note_unreadable))
        if source.typed:
            raise FramesemError(f"Name a file of parses: {_HOW}")
        title = f"Frames in {Path(source.name).name}"
        output = stack.enter_context(
            views.open_destination(arguments.output, source.paths, title=title)
        )
        with progress(survey.watch(source.items), source.share_read) as items:
            summary = summarize(
                (wanted.apply(item, None) for item in items),
                top=top or None,
                fillers=arguments.fillers or None,
            )
        survey.check(source.name, [name for name in wanted.frames if not name.endswith("+")])
        views.write("summary", summary, output_format, output)
    if summary.errors and not (output_format == "text" and arguments.output is None):
        logger.warning("Error records passed over: %d.", summary.errors)
    if survey.first_unreadable is None:
        return 0
    logger.error(
        "Lines that cannot be read, and are not counted: %d. The first is line %s of %s: %s",
        survey.unreadable,
        survey.first_unreadable.line,
        source.name,
        survey.first_unreadable.error,
    )
    return 1


class _Survey:
    """Notes what would make the counts mislead."""

    def __init__(self) -> None:
        self.first_unreadable: Failure | None = None
        self.unreadable = self._parsed = self._unparsed = 0
        self._frames: set[str] = set()

    def note_unreadable(self, line: Failure) -> None:
        self.unreadable += 1
        self.first_unreadable = self.first_unreadable or line

    def watch(self, items: Iterable[Record | Failure]) -> Iterator[Record | Failure]:
        for item in items:
            if isinstance(item, Record) and item.frames is None:
                self._unparsed += 1
                continue
            self._parsed += 1
            if isinstance(item, Record):
                self._frames.update(frame.frame for frame in item.frames or () if frame.frame)
            yield item

    def check(self, name: str, wanted: Iterable[str]) -> None:
        if not self._parsed:
            failure = self.first_unreadable
            cause = "" if failure is None else f" Line {failure.line}: {failure.error}"
            raise CorpusError(f"{name} holds no parses. {_HOW}{cause}")
        if self._unparsed:
            logger.warning("Records with no 'frames', which are not counted: %d.", self._unparsed)
        for frame in wanted:
            if frame not in self._frames:
                nearest = suggest(frame, self._frames)
                logger.warning("The frame %r is not in %s.%s", frame, name, nearest)


def _count(value: str) -> int:
    if not value.isdecimal():
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number of 0 or more")
    return int(value)
