"""Count the frames in parses and the fillers of their roles, or compare groups of records."""

import argparse
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from framesem_allennlp.cli import views
from framesem_allennlp.errors import FramesemError

FORMATS = views.FORMATS.writing("summary")
DEFAULT_TOP, DEFAULT_TOP_BY_GROUP = 20, 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    views.add_stored_parses_arguments(parser)
    parser.add_argument(
        "--by", metavar="KEY", help="compare the groups of records that share a value of this key"
    )
    parser.add_argument(
        "--document",
        metavar="KEY",
        help="with --by: the key that records of one document share (default: file, or else doc)",
    )
    parser.add_argument(
        "--examples",
        type=_count,
        default=0,
        metavar="N",
        help="how many sentences to quote for each frame, in each group (default: 0)",
    )
    parser.add_argument(
        "--top",
        type=_count,
        metavar="N",
        help=f"how many frames to show; 0 is all (default: {DEFAULT_TOP}, or "
        f"{DEFAULT_TOP_BY_GROUP} for each group, but all in CSV, TSV and JSONL)",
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
    from framesem_allennlp.analysis.groups import Grouping
    from framesem_allennlp.analysis.search import narrowed
    from framesem_allennlp.analysis.summary import summarize
    from framesem_allennlp.cli.stored_parses import StoredParses

    if arguments.document is not None and arguments.by is None:
        raise FramesemError("--document only shapes the intervals of a comparison. Add --by KEY.")
    output_format = views.choose_format(arguments, FORMATS, "text")
    top = arguments.top
    if top is None and output_format in ("text", "html") and not arguments.frames:
        top = DEFAULT_TOP if arguments.by is None else DEFAULT_TOP_BY_GROUP
    # The plain table and sheet keep the lines and columns that programs already read.
    in_depth = arguments.by is not None or arguments.examples or output_format in ("html", "jsonl")
    grouping = Grouping(arguments.by, arguments.document, arguments.examples) if in_depth else None
    with ExitStack() as stack:
        parses = StoredParses(arguments, stack)
        title = f"Frames in {Path(parses.source.name).name}"
        title += "" if arguments.by is None else f", by {arguments.by}"
        title += f", where {' and '.join(arguments.where)}" if arguments.where else ""
        output = stack.enter_context(
            views.open_destination(arguments.output, parses.source.paths, title=title)
        )
        summary = summarize(
            narrowed(parses.items(), parses.wanted, parses.lexicon, parses.conditions),
            top=top or None,
            fillers=arguments.fillers or None,
            grouping=grouping,
            lexicon=parses.lexicon,
        )
        views.write("summary", replace(summary, errors=parses.errors), output_format, output)
    return parses.report(errors_are_shown=output_format == "text" and arguments.output is None)


def _count(value: str) -> int:
    if not value.isdecimal():
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number of 0 or more")
    return int(value)
