"""Writes parses, events and summaries as CSV or TSV whose cells never run as formulas."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TextIO

import msgspec
from more_itertools import chunked

from framesem_allennlp.analysis.events import ROW_KEYS, Event
from framesem_allennlp.analysis.passages import Passage, kept_values, passages
from framesem_allennlp.analysis.summary import Summary
from framesem_allennlp.annotations import Argument, Failure, Frame, Record, Span, covered_text
from framesem_allennlp.display.controls import harmless
from framesem_allennlp.files.spooling import spooled
from framesem_allennlp.formats.columns import distinct_names
from framesem_allennlp.formats.formulas import inert

COLUMNS = (
    "sentence_number",
    "text",
    "frame_number",
    "frame",
    "lexical_unit",
    "target",
    "frame_score",
    "role",
    "argument",
    "core",
    "score",
    "target_spans",
    "argument_spans",
    "outside_lexicon",
    "error",
)
"""They follow `record` and the user's own columns."""

# Every row repeats its sentence, so an endless sentence would make the file quadratic.
_CONTEXT = 1000
_BATCH_ROWS = 256

_Row = dict[str, str]
_Entry = tuple[int, _Row, _Row]
"""A record's number, the user's own cells, and ours."""


def write_parses(
    items: Iterable[Record | Failure],
    stream: TextIO,
    *,
    delimiter: str = ",",
    kept: Sequence[str] | None = None,
    for_excel: bool = False,
) -> None:
    """One row for each argument, frame with no argument, sentence with no frame, and error.

    `kept` names the records' own keys. If they are not known, rows wait in a temporary file until
    all are. `for_excel` adds the byte-order mark without which Excel does not read UTF-8.
    """
    entries = _entries(items)
    if kept is not None:
        _write_entries(_Sheet(stream, delimiter, for_excel), kept, entries)
        return
    keys: dict[str, None] = {}

    def noted() -> Iterator[_Entry]:
        for entry in entries:
            keys.update(dict.fromkeys(entry[1]))
            yield entry

    with spooled(noted()) as waiting:
        _write_entries(_Sheet(stream, delimiter, for_excel), list(keys), waiting)


def write_summary(
    summary: Summary, stream: TextIO, *, delimiter: str = ",", for_excel: bool = False
) -> None:
    """One row for each frame in each group, if there are groups, and else for each filler."""
    sheet = _Sheet(stream, delimiter, for_excel)
    if summary.groups and summary.frames:
        _write_standings(sheet, summary)
        return
    sheet.write(("frame", "frame_count", "texts", "role", "role_count", "filler", "filler_count"))
    for frame in summary.frames:
        fillers: list[tuple[str | int, ...]] = [
            (role.name, role.count, *filler) for role in frame.roles for filler in role.fillers
        ]
        for filler in fillers or [("", "", "", "")]:
            sheet.write(map(str, (frame.name, frame.count, frame.texts, *filler)))


def write_events(
    events: Iterable[Event], stream: TextIO, *, delimiter: str = ",", for_excel: bool = False
) -> None:
    """The rows wait in a temporary file, until all of the records' own keys are known."""
    keys = dict.fromkeys(ROW_KEYS)

    def batches() -> Iterator[list[list[str]]]:
        for rows in chunked(map(Event.to_row, events), _BATCH_ROWS):
            for row in rows:
                keys.update(dict.fromkeys(islice(row, len(ROW_KEYS), None)))
            yield [[_cell(row.get(key)) for key in keys] for row in rows]

    with spooled(batches()) as waiting:
        sheet = _Sheet(stream, delimiter, for_excel)
        sheet.write(keys)
        for cells in chain.from_iterable(waiting):
            sheet.write(cells + [""] * (len(keys) - len(cells)))


class _Sheet:
    def __init__(self, stream: TextIO, delimiter: str, for_excel: bool) -> None:
        if for_excel:
            stream.write("\ufeff")
        self._writer = csv.writer(stream, delimiter=delimiter)
        self._on_terminal = stream.isatty()

    def write(self, cells: Iterable[str]) -> None:
        self._writer.writerow(map(inert, map(harmless, cells) if self._on_terminal else cells))


def _write_standings(sheet: _Sheet, summary: Summary) -> None:
    most = max(len(profile.examples) for frame in summary.frames for _, profile in frame.in_groups)
    for place, row in enumerate(summary.rows()):
        for key in ("doers", "undergoers"):
            row[key] = "; ".join(f"{each['text']} ({each['count']})" for each in row[key])
        sentences = [example["sentence"] for example in row.pop("examples")]
        if place == 0:
            sheet.write([*row, *(f"example_{number + 1}" for number in range(most))])
        sheet.write([*map(_cell, row.values()), *sentences, *[""] * (most - len(sentences))])


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else msgspec.json.encode(value).decode()


def _write_entries(sheet: _Sheet, kept: Sequence[str], entries: Iterable[_Entry]) -> None:
    sheet.write(("record", *distinct_names(kept, reserved=("record", *COLUMNS)), *COLUMNS))
    for number, values, row in entries:
        user_cells = [values.get(key, "") for key in kept]
        sheet.write([str(number), *user_cells, *(row.get(column, "") for column in COLUMNS)])


def _entries(items: Iterable[Record | Failure]) -> Iterator[_Entry]:
    for number, item in enumerate(items, 1):
        values = kept_values(item)
        for row in _rows(item):
            yield number, values, row


def _rows(item: Record | Failure) -> Iterator[_Row]:
    if isinstance(item, Failure):
        yield {"error": item.error if item.line is None else f"Line {item.line}: {item.error}"}
        return
    frame_number = 0
    for number, passage in enumerate(passages(item), 1):
        if not passage.frames:
            yield {"sentence_number": str(number), "text": item.text[passage.start : passage.end]}
        for frame in passage.frames:
            frame_number += 1
            row = {
                "sentence_number": str(number),
                "text": _context(item.text, passage, frame),
                "frame_number": str(frame_number),
                **_frame_cells(item.text, frame),
            }
            if not frame.arguments:
                yield row
            for argument in frame.arguments:
                yield row | _argument_cells(item.text, argument)


def _context(text: str, passage: Passage, frame: Frame) -> str:
    start = max(passage.start, min(frame.target)[0] - _CONTEXT)
    end = min(passage.end, max(frame.target)[1] + _CONTEXT)
    return ("…" if start > passage.start else "") + text[start:end] + "…" * (end < passage.end)


def _frame_cells(text: str, frame: Frame) -> _Row:
    return {
        "frame": frame.frame or "",
        "lexical_unit": frame.lexical_unit or "",
        "target": covered_text(text, frame.target),
        "frame_score": _score(frame.score),
        "target_spans": _spans(frame.target),
        "outside_lexicon": "true" if frame.outside_lexicon else "",
    }


def _argument_cells(text: str, argument: Argument) -> _Row:
    return {
        "role": argument.role,
        "argument": covered_text(text, argument.spans),
        "core": "" if argument.core is None else json.dumps(argument.core),
        "score": _score(argument.score),
        "argument_spans": _spans(argument.spans),
    }


def _score(score: float | None) -> str:
    return "" if score is None else str(round(score, 4))


def _spans(spans: tuple[Span, ...]) -> str:
    # As JSON, because a spreadsheet would read "5-11" as a date.
    return json.dumps(spans)
