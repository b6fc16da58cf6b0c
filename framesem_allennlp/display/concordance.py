"""Shows events with their targets in one column, and the words around them on either side."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from rich.cells import cell_len, set_cell_size

from framesem_allennlp.analysis.events import Event
from framesem_allennlp.analysis.passages import quoted
from framesem_allennlp.display import html
from framesem_allennlp.display.controls import harmless
from framesem_allennlp.display.terminal import Screen

_NUMBER_WIDTH = 6
_FILLER_WIDTH = 32
_PAGE_REACH = 300
_SPACES = re.compile(r"\s+")


def write_text(events: Iterable[Event], stream: TextIO) -> None:
    """Two lines for each: the target in its sentence, and what was made of it."""
    screen = Screen(stream)
    bold, dim, cyan = map(screen.painter, ("bold underline", "dim", "cyan"))
    room = screen.width - _NUMBER_WIDTH - 2
    for event in events:
        text, (start, end) = event.record.text, event.frame.target[0]
        (first, last), _, _ = event.quoted(room)
        before = _last_cells(_line(text[first:start]), room * 2 // 5)
        target = _first_cells(_line(text[start:end]), room // 2)
        after = _first_cells(_line(text[end:last]), room - cell_len(before + target))
        notes = _line("  ".join(_notes(event)))
        name = harmless(event.frame.frame or "(no frame)")
        source = _source(event, room // 3)
        notes = _first_cells(notes and "  " + notes, room - cell_len(name + source))
        stream.write(
            f"{dim(f'{event.number:>{_NUMBER_WIDTH}}')}  {before}{bold(target)}{after}\n"
            f"{'':{_NUMBER_WIDTH}}  {cyan(name)}{notes}{source and dim(source)}\n"
        )


def write_page(events: Iterable[Event], stream: TextIO, *, title: str) -> None:
    """Writes each event as it arrives."""
    values = {"events": events, "title": title, "marks": _marks, "stretches": _stretches}
    stream.writelines(html.generate("concordance.html", **values))


def _source(event: Event, width: int) -> str:
    """The end of its file's name, if it came from one of several."""
    file = event.record.extra.get("file")
    return f"  ({_last_cells(_line(file), width).lstrip()})" if isinstance(file, str) else ""


def _marks(event: Event) -> list[str]:
    return [mark for mark in ("negated", "modal", "passive") if getattr(event.participants, mark)]


def _notes(event: Event) -> Iterator[str]:
    if marks := _marks(event):
        yield f"({', '.join(marks)})"
    for name in ("doer", "undergoer"):
        if argument := getattr(event.participants, name):
            words = quoted(event.record.text, argument.spans)
            yield f"{name}: {_first_cells(words, _FILLER_WIDTH)}"


def _stretches(event: Event) -> Iterator[tuple[str, str]]:
    """The sentence in pieces, each with its class: target, doer, undergoer or none."""
    (position, last), opening, closing = event.quoted(_PAGE_REACH)
    doer, undergoer, *_ = event.participants
    marked = [(span, "target") for span in event.frame.target]
    marked += [(span, "doer") for span in (doer.spans if doer else ())]
    marked += [(span, "undergoer") for span in (undergoer.spans if undergoer else ())]
    text = event.record.text
    for (start, end), kind in sorted(marked):
        start, end = max(start, position), min(end, last)
        if start < end:
            yield opening + text[position:start], ""
            yield text[start:end], kind
            position, opening = end, ""
    yield text[position:last] + closing, ""


def _line(words: str) -> str:
    return words if words.isprintable() else harmless(_SPACES.sub(" ", words))


def _first_cells(words: str, width: int) -> str:
    return words if cell_len(words) <= width else set_cell_size(words, max(width - 1, 0)) + "…"


def _last_cells(words: str, width: int) -> str:
    """Exactly `width` cells, so that the targets line up."""
    kept = _first_cells(words[::-1], width)[::-1]
    return " " * (width - cell_len(kept)) + kept
