"""Shows parses as wrapped text, in colour on a terminal."""

import os
from collections.abc import Callable, Iterable
from typing import TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.style import Style
from rich.text import Text

from framesem_allennlp.analysis.passages import Passage, kept_values, passages, quoted
from framesem_allennlp.annotations import Failure, Frame, Record
from framesem_allennlp.display.controls import harmless

# The terminal's own palette, which its theme keeps readable. Red is left for errors.
_COLOURS = ("cyan", "yellow", "green", "magenta", "bright_blue")
_FILE_WIDTH = 100


def write_parses(items: Iterable[Record | Failure], stream: TextIO) -> None:
    screen = Screen(stream)
    # A blank line is no text, but an empty cell of a table is worth showing.
    shown = (x for x in items if isinstance(x, Failure) or x.text.strip() or x.extra)
    for number, item in enumerate(shown):
        if number:
            screen.blank()
        values = [f"{key}: {value}" for key, value in kept_values(item).items() if value]
        if values:
            screen.write(styled("  ".join(values), "dim"))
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
        lead = lead or Text()
        if lead.cell_len > self.width * 2 // 3:
            self.write(lead)
            lead = Text(" " * 6)
        for line in body.wrap(self._console, self.width - lead.cell_len):
            line = lead + line
            line.rstrip()
            # Rich would end the program itself on a closed pipe, so it only renders.
            with self._console.capture() as rendered:
                self._console.print(line, soft_wrap=True)
            self._stream.write(rendered.get())
            lead = Text(" " * lead.cell_len)

    def painter(self, style: str) -> Callable[[str], str]:
        """For output of many lines, which `write` would take too long to wrap."""
        return Style.parse(style).render if self._console.color_system else str

    def blank(self) -> None:
        self._stream.write("\n")


def _write_passage(screen: Screen, text: str, passage: Passage) -> None:
    colours = [_COLOURS[index % len(_COLOURS)] for index in range(len(passage.frames))]
    targets = sorted(
        (span, colour)
        for frame, colour in zip(passage.frames, colours, strict=True)
        for span in frame.target
    )
    sentence = Text()
    position = passage.start
    for (start, end), colour in targets:
        start = max(start, position)
        sentence.append(harmless(text[position:start]))
        sentence.append(harmless(text[start:end]), f"bold underline {colour}")
        position = max(end, position)
    sentence.append(harmless(text[position : passage.end]))
    screen.write(sentence)
    if not passage.frames:
        screen.write(styled("  (no frames)", "dim"))
    for frame, colour in zip(passage.frames, colours, strict=True):
        _write_frame(screen, text, frame, colour)


def _write_frame(screen: Screen, text: str, frame: Frame, colour: str) -> None:
    notes = [frame.lexical_unit, "outside the lexicon" if frame.outside_lexicon else None]
    notes += ["unlisted sense"] * frame.unlisted_sense
    note = ", ".join(filter(None, notes))
    screen.write(
        Text.assemble(
            styled(quoted(text, frame.target), "bold"),
            styled(f" ({note})" if note else "", "italic"),
            _score(frame.score),
        ),
        lead=Text.assemble("  ", styled(frame.frame or "(no frame)", f"bold {colour}"), "  "),
    )
    arguments = sorted(frame.arguments, key=lambda argument: argument.spans)
    roles = padded([argument.role for argument in arguments])
    for role, argument in zip(roles, arguments, strict=True):
        screen.write(
            Text.assemble(harmless(quoted(text, argument.spans)), _score(argument.score)),
            lead=Text.assemble("    ", (role, colour), "  "),
        )


def styled(words: str, style: str = "") -> Text:
    return Text.assemble((harmless(words), style))


def _score(score: float | None) -> Text:
    return styled("" if score is None else f"  {score:.2f}", "dim")


def padded(names: list[str]) -> list[str]:
    names = [harmless(name) for name in names]
    width = max(map(cell_len, names), default=0)
    return [name + " " * (width - cell_len(name)) for name in names]
