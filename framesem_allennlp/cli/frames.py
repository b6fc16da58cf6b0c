"""Look up the frames that fit a word or a topic, or show one frame's roles and words."""

import argparse
import json
import sys
from typing import TYPE_CHECKING, Any

from framesem_allennlp.cli.model_options import at_least_one
from framesem_allennlp.errors import suggest

if TYPE_CHECKING:
    from framesem_allennlp.lookup.searchable_lexicon import SearchableLexicon


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "query",
        nargs="+",
        metavar="QUERY",
        help="a word (fired, fire.v), a topic (losing a job) or a frame's name (Firing)",
    )
    parser.add_argument(
        "--limit",
        type=at_least_one,
        metavar="N",
        help="the most frames to show (default: 10, or all that list the word)",
    )
    parser.add_argument("--json", action="store_true", help="write one JSON object, for programs")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--model",
        default="fast",
        help="use the frames of fast (the default), accurate, or an archive",
    )
    source.add_argument(
        "--lexicon", help="use the frames of a JSON lexicon, a FrameNet release or a model archive"
    )


def run(arguments: argparse.Namespace) -> int:
    from framesem_allennlp.display.frame_entries import write_frame, write_matches
    from framesem_allennlp.pipeline.lexicons import open_lexicon, open_model_lexicon

    query = " ".join(" ".join(arguments.query).split())
    if arguments.lexicon is None:
        lexicon = open_model_lexicon(arguments.model)
    else:
        lexicon = open_lexicon(arguments.lexicon)
    name = _frame_name(query, lexicon)
    frames = [lexicon.describe(name)] if name else lexicon.search(query, limit=None)
    listing = sum(bool(frame.get("listed_as")) for frame in frames)
    frames = frames[: arguments.limit or max(listing, 10)]
    if arguments.json:
        kind = "frame" if name else "search"
        result = {"query": query, "kind": kind, "listed": bool(name or listing), "frames": frames}
        print(json.dumps(result))
    elif name:
        write_frame(frames[0], sys.stdout)
    else:
        write_matches(_headline(query, frames, listing, lexicon), frames, sys.stdout)
    return 0


def _frame_name(query: str, lexicon: "SearchableLexicon") -> str | None:
    """`Killing` and `cause_harm` are names, and `killing` is a word."""
    query = query.removesuffix("+")
    if query in lexicon.frames:
        return query
    alike = (name for name in lexicon.frames if name.casefold() == query.casefold())
    return next(alike, None) if "_" in query else None


def _headline(
    query: str, frames: list[dict[str, Any]], listing: int, lexicon: "SearchableLexicon"
) -> str:
    if listing:
        count = "1 frame" if listing == 1 else f"{listing} frames"
        return f'"{query}" is listed in {count} of {lexicon.name}.'
    if "_" in query:
        start = f'"{query}" is not a frame of {lexicon.name}.{suggest(query, lexicon.frames)}'
    else:
        start = f'"{query}" is not listed in {lexicon.name}.'
    if frames:
        return f"{start} These frames are the nearest in meaning."
    words = {unit.name for frame in lexicon.frames.values() for unit in frame.lexical_units}
    return f"{start} No frame is near it.{suggest(query, words)}"
