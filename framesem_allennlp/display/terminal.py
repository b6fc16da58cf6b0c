"""Shows parses and summaries as wrapped text, in colour on a terminal."""

import os
from collections.abc import Iterable, Iterator
from typing import TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from framesem_allennlp.analysis.passages import Passage, kept_values, passages, quoted
from framesem_allennlp.analysis.summary import Ranking, Summary, counted
from framesem_allennlp.annotations import Failure, Frame, Record
from framesem_allennlp.display.controls import harmless

# The terminal's own palette, which its theme keeps readable. Red is left for errors.
_COLOURS = ("cyan", "yellow", "green", "magenta", "bright_blue")
_FILE_WIDTH = 100
_CHART_WIDTH = 30
_FILLER_WIDTH = 60


def write_parses(items: Iterable[Record | Failure], stream: TextIO) -> None:
    screen = Screen(stream)
    # A blank line is no text, but an empty cell of a table is worth showing.
    shown = (x for x in items if isinstance(x, Failure) or x.text.strip() or x.extra)
    for number, item in enumerate(shown):
        if number:
            screen.blank()
        values = [f"{key}: {value}" for key, value in kept_values(item).items() if value]
        if values:
            screen.write(_text("  ".join(values), "dim"))
        if isinstance(item, Failure):
            place = "" if item.line is None else f" on line {item.line}"
            screen.write(Text.assemble((f"Error{place}: ", "bold red"), harmless(item.error)))
        elif not item.text.strip():
            screen.write(_text("(empty text)", "dim"))
        else:
            for index, passage in enumerate(passages(item)):
                if index:
                    screen.blank()
                _write_passage(screen, item.text, passage)
        stream.flush()


def write_summary(summary: Summary, stream: TextIO) -> None:
    screen = Screen(stream)
    screen.write(_text(summary.headline()))
    if not summary.frames:
        return
    screen.blank()
    most = summary.frames[0].count
    digits = len(f"{most:,}")
    names = _padded([frame.name for frame in summary.frames])
    room = max(min(_CHART_WIDTH, screen.width - cell_len(names[0]) - digits - 4), 1)
    for name, frame in zip(names, summary.frames, strict=True):
        bar = "■" * max(round(room * frame.count / most), 1)
        screen.write(Text.assemble(f"{name}  {frame.count:>{digits},}  ", (bar, "cyan")))
    for frame in summary.frames:
        screen.blank()
        often = f"  {counted(frame.count, 'time')} in {counted(frame.texts, 'text')}"
        screen.write(Text.assemble(_text(frame.name, "bold cyan"), (often, "dim")))
        rows = [("(evoked by)", frame.count, frame.targets)]
        rows += [(role.name, role.count, role.fillers) for role in frame.roles]
        for name, (_, count, fillers) in zip(_padded([row[0] for row in rows]), rows, strict=True):
            lead = Text.assemble("  ", (name, "cyan"), f"  {count:>{digits},}  ")
            screen.write(Text(", ").join(_fillers(fillers)), lead=lead)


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
        screen.write(_text("  (no frames)", "dim"))
    for frame, colour in zip(passage.frames, colours, strict=True):
        _write_frame(screen, text, frame, colour)


def _write_frame(screen: Screen, text: str, frame: Frame, colour: str) -> None:
    notes = [frame.lexical_unit, "outside the lexicon" if frame.outside_lexicon else None]
    note = ", ".join(filter(None, notes))
    screen.write(
        Text.assemble(
            _text(quoted(text, frame.target), "bold"),
            _text(f" ({note})" if note else "", "italic"),
            _score(frame.score),
        ),
        lead=Text.assemble("  ", _text(frame.frame or "(no frame)", f"bold {colour}"), "  "),
    )
    arguments = sorted(frame.arguments, key=lambda argument: argument.spans)
    roles = _padded([argument.role for argument in arguments])
    for role, argument in zip(roles, arguments, strict=True):
        screen.write(
            Text.assemble(harmless(quoted(text, argument.spans)), _score(argument.score)),
            lead=Text.assemble("    ", (role, colour), "  "),
        )


def _fillers(fillers: Ranking) -> Iterator[Text]:
    for words, count in fillers:
        text = _text(words)
        text.truncate(_FILLER_WIDTH, overflow="ellipsis")
        yield Text.assemble(text, (f" ({count:,})", "dim"))


def _text(words: str, style: str = "") -> Text:
    return Text.assemble((harmless(words), style))


def _score(score: float | None) -> Text:
    return _text("" if score is None else f"  {score:.2f}", "dim")


def _padded(names: list[str]) -> list[str]:
    names = [harmless(name) for name in names]
    width = max(map(cell_len, names), default=0)
    return [name + " " * (width - cell_len(name)) for name in names]
