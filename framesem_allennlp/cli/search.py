"""List the frames in parses, one a row, with who did what to whom."""

import argparse
import logging
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path

from framesem_allennlp.cli import views

logger = logging.getLogger(__name__)

FORMATS = views.FORMATS.writing("events")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    views.add_stored_parses_arguments(parser)
    views.add_view_arguments(parser, FORMATS, "text on a terminal, else jsonl")


def run(arguments: argparse.Namespace) -> int:
    from framesem_allennlp.analysis.search import search
    from framesem_allennlp.cli.stored_parses import StoredParses

    on_terminal = views.on_terminal(arguments.output)
    output_format = views.choose_format(arguments, FORMATS, "text" if on_terminal else "jsonl")
    with ExitStack() as stack:
        parses = StoredParses(arguments, stack)
        title = f"Search of {Path(parses.source.name).name}"
        output = stack.enter_context(
            views.open_destination(arguments.output, parses.source.paths, title=title)
        )
        items = parses.items(show_progress=not on_terminal)
        events = search(items, parses.wanted, parses.lexicon, parses.conditions)
        # No header may replace an earlier output before the search is known to be sound.
        first = list(islice(events, 1))
        views.write("events", chain(first, events), output_format, output)
    if not first:
        logger.info("No frame in %s matches.", parses.source.name)
    return parses.report()
