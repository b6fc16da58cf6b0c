"""Shows the lexicon's frames on a terminal, from the dicts that `SearchableLexicon` gives."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, TextIO

from rich.text import Text

from framesem_allennlp.display.controls import harmless
from framesem_allennlp.display.terminal import Screen

Entry = Mapping[str, Any]

_FIRST_SENTENCE = re.compile(r".*?(?<!e\.g)(?<!i\.e)(?<!etc)\.(?= [A-Z])")
_LONGEST_DEFINITION = 190
_MOST_WORDS = 12
# What the other frame is to this one, when this one is the child and when it is the parent.
_RELATIONS = {
    "Using": ("Uses", "Used by"),
    "Subframe": ("Part of", "Has parts"),
    "Perspective_on": ("View of", "Has views"),
    "Precedes": ("Follows", "Precedes"),
    "Causative_of": ("Caused by", "Causes"),
    "Inchoative_of": ("Begun by", "Begins"),
    "See_also": ("See also", "See also"),
}
_BOOKKEEPING = "ReFraming_Mapping"


def write_matches(headline: str, frames: Sequence[Entry], stream: TextIO) -> None:
    screen = Screen(stream)
    screen.write(Text(harmless(headline)))
    indent = Text("  ")
    for number, frame in enumerate(frames):
        screen.blank()
        listed = frame["listed_as"]
        if number and not listed and frames[number - 1]["listed_as"]:
            screen.write(Text("These frames do not list it, but are near in meaning."))
            screen.blank()
        note = f"  lists {', '.join(listed)}" if listed else ""
        screen.write(Text.assemble((harmless(frame["frame"]), "bold cyan"), harmless(note)))
        if frame["definition"]:
            screen.write(Text(harmless(_opening(frame["definition"]))), lead=indent)
        screen.write(Text(harmless(_some_words(frame["lexical_units"])), "dim"), lead=indent)


def write_frame(frame: Entry, stream: TextIO) -> None:
    screen = Screen(stream)
    screen.write(Text(harmless(frame["frame"]), "bold cyan"))
    if frame["definition"]:
        screen.write(Text(harmless(frame["definition"])), lead=Text("  "))
    for heading, is_core in (("Core roles", True), ("Other roles", False)):
        roles = [role for role in frame["roles"] if role["core_type"].startswith("Core") == is_core]
        _write_section(screen, heading, {x["role"]: _opening(x["definition"]) for x in roles})
    _write_section(screen, "Words", {"": ", ".join(frame["lexical_units"]) or "(none)"})
    relatives = {"Parents": list(frame["parents"]), "Children": list(frame["children"])}
    for relation in frame["relations"]:
        kind, is_parent = relation["type"], relation["parent"] == frame["frame"]
        if kind != _BOOKKEEPING:
            label = _RELATIONS.get(kind, (kind, kind))[is_parent]
            relatives.setdefault(label, []).append(relation["child" if is_parent else "parent"])
    rows = {label: ", ".join(names) or "(none)" for label, names in relatives.items()}
    _write_section(screen, "Related frames", rows)


def _write_section(screen: Screen, heading: str, rows: Mapping[str, str]) -> None:
    if not rows:
        return
    screen.blank()
    screen.write(Text(heading, "bold"))
    width = max(Text(harmless(label)).cell_len for label in rows)
    for label, body in rows.items():
        lead = Text.assemble("  ", (harmless(label), "cyan"))
        lead.pad_right(width + (4 if width else 2) - lead.cell_len)
        screen.write(Text(harmless(body)), lead=lead)


def _opening(definition: str) -> str:
    sentence = _FIRST_SENTENCE.match(definition)
    opening = sentence[0] if sentence else definition
    return textwrap.shorten(opening, _LONGEST_DEFINITION, placeholder=" ...")


def _some_words(units: Sequence[str]) -> str:
    if not units:
        return "It has no words of its own, so no parse has it."
    more = len(units) - _MOST_WORDS
    return ", ".join(units[:_MOST_WORDS]) + (f" and {more} more" if more > 0 else "")
