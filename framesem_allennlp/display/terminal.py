"""Shows parses as wrapped text, in colour on a terminal."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.style import Style
from rich.text import Text, divide_line

from framesem_allennlp.analysis.passages import Passage, kept_values, passages, quoted
from framesem_allennlp.annotations import Failure, Frame, Record
from framesem_allennlp.display.controls import harmless

# The terminal's own palette, which its theme keeps readable. Red is left for errors.
_COLOURS = ("cyan", "yellow", "green", "magenta", "bright_blue")
_FILE_WIDTH = 100

Pieces = Sequence[tuple[str, str]]
"""Runs of harmless text, each with its style. Rich's `Text` is too slow for a corpus."""


def write_parses(items: Iterable[Record | Failure], stream: TextIO) -> None:
    screen = Screen(stream)
    # A blank line is no text, but an empty cell of a table is worth showing.
    shown = (x for x in items if isinstance(x, Failure) or x.text.strip() or x.extra)
    for number, item in enumerate(shown):
        if number:
            screen.blank()
        values = [f"{key}: {value}" for key, value in kept_values(item).items() if value]
        if values:
            screen.write_pieces([(harmless("  ".join(values)), "dim")])
        if isinstance(item, Failure):
            place = "" if item.line is None else f" on line {item.line}"
            screen.write(Text.assemble((f"Error{place}: ", "bold red"), harmless(item.error)))
        elif not item.text.strip():
            screen.write(styled("(empty text)", "dim"))
        else:
            for index, passage in enumerate(passages(item)):
                if index:
                    screen.blank()
                _write_passage(screen, item.text, passage)
        stream.flush()


class Screen:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._console = Console(
            file=stream,
            force_jupyter=False,
            color_system=None if os.environ.get("NO_COLOR") else "auto",
            width=None if stream.isatty() else _FILE_WIDTH,
        )
        self.width = max(self._console.width, 20)

    def write(self, body: Text, *, lead: Text | None = None) -> None:
        """Wraps `body` in the room to the right of `lead`."""
        self.write_pieces(self._pieces(body), self._pieces(lead or Text()))

    def write_pieces(self, body: Pieces, lead: Pieces = ()) -> None:
        indent = cell_len(_plain(lead))
        if indent > self.width * 2 // 3:
            self.write_pieces(lead)
            lead, indent = [(" " * 6, "")], 6
        text, room = _plain(body), self.width - indent
        lines = [body] if cell_len(text) <= room else _cut(body, divide_line(text, room))
        for line in lines:
            self._stream.write(self._painted([*lead, *line]) + "\n")
            lead = [(" " * indent, "")]

    def _painted(self, line: Pieces) -> str:
        """Without the space at its end."""
        text = _plain(line).rstrip()
        if not self._console.color_system:
            return text
        return "".join(_painter(style)(words) for words, style in next(_cut(line, [len(text)])))

    def _pieces(self, text: Text) -> Pieces:
        # `render` leaves out a style that belongs to the whole text.
        segments = Text.assemble(text).render(self._console)
        return [(each.text, str(each.style or "")) for each in segments]

    def painter(self, style: str) -> Callable[[str], str]:
        """For lines that are not to be wrapped."""
        return _painter(style) if self._console.color_system else str

    def blank(self) -> None:
        self._stream.write("\n")


@cache
def _painter(style: str) -> Callable[[str], str]:
    return Style.parse(style).render


def _plain(pieces: Pieces) -> str:
    return "".join([words for words, _ in pieces])


def _cut(pieces: Pieces, offsets: list[int]) -> Iterator[Pieces]:
    """The pieces before the first offset, between each two, and after the last."""
    lengths = (after - first for first, after in pairwise([0, *offsets]))
    line: list[tuple[str, str]] = []
    room = next(lengths, None)
    for words, style in pieces:
        while room is not None and len(words) > room:
            yield [*line, (words[:room], style)]
            line, words, room = [], words[room:], next(lengths, None)
        line.append((words, style))
        room = None if room is None else room - len(words)
    yield line


def _write_passage(screen: Screen, text: str, passage: Passage) -> None:
    colours = [_COLOURS[index % len(_COLOURS)] for index in range(len(passage.frames))]
    targets = sorted(
        (span, colour)
        for frame, colour in zip(passage.frames, colours, strict=True)
        for span in frame.target
    )
    sentence = []
    position = passage.start
    for (start, end), colour in targets:
        start = max(start, position)
        sentence.append((harmless(text[position:start]), ""))
        sentence.append((harmless(text[start:end]), f"bold underline {colour}"))
        position = max(end, position)
    screen.write_pieces([*sentence, (harmless(text[position : passage.end]), "")])
    if not passage.frames:
        screen.write_pieces([("  (no frames)", "dim")])
    for frame, colour in zip(passage.frames, colours, strict=True):
        _write_frame(screen, text, frame, colour)


def _write_frame(screen: Screen, text: str, frame: Frame, colour: str) -> None:
    notes = [frame.lexical_unit, "outside the lexicon" if frame.outside_lexicon else None]
    notes += ["unlisted sense"] * frame.unlisted_sense
    note = ", ".join(filter(None, notes))
    screen.write_pieces(
        [
            (harmless(quoted(text, frame.target)), "bold"),
            (harmless(f" ({note})" if note else ""), "italic"),
            _score(frame.score),
        ],
        lead=[("  ", ""), (harmless(frame.frame or "(no frame)"), f"bold {colour}"), ("  ", "")],
    )
    arguments = sorted(frame.arguments, key=lambda argument: argument.spans)
    roles = padded([argument.role for argument in arguments])
    for role, argument in zip(roles, arguments, strict=True):
        screen.write_pieces(
            [(harmless(quoted(text, argument.spans)), ""), _score(argument.score)],
            lead=[("    ", ""), (role, colour), ("  ", "")],
        )


def styled(words: str, style: str = "") -> Text:
    return Text.assemble((harmless(words), style))


def _score(score: float | None) -> tuple[str, str]:
    return "" if score is None else f"  {score:.2f}", "dim"


def padded(names: list[str]) -> list[str]:
    names = [harmless(name) for name in names]
    width = max(map(cell_len, names), default=0)
    return [name + " " * (width - cell_len(name)) for name in names]
