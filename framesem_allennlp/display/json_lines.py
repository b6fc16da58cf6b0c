"""Writes the rows of a search or a summary as JSONL."""

from collections.abc import Iterable, Mapping
from typing import Any, TextIO

import msgspec

from framesem_allennlp.analysis.events import Event
from framesem_allennlp.analysis.summary import Summary
from framesem_allennlp.formats.jsonl import escape_controls


def write_events(events: Iterable[Event], stream: TextIO) -> None:
    _write(map(Event.to_row, events), stream)


def write_summary(summary: Summary, stream: TextIO) -> None:
    _write(summary.rows(), stream)


def _write(rows: Iterable[Mapping[str, Any]], stream: TextIO) -> None:
    encode = msgspec.json.Encoder().encode
    for row in rows:
        stream.write(escape_controls(encode(row).decode()) + "\n")
