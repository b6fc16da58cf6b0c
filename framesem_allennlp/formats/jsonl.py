"""JSONL files, which hold one record on each line."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO, TextIO

from framesem_allennlp.annotations import (
    Failure,
    Record,
)
from framesem_allennlp.files.json_lines import json_lines
from framesem_allennlp.files.json_values import (
    parse_json,
)
from framesem_allennlp.formats.interface import Input, Output
from framesem_allennlp.formats.records import (
    record_or_failure,
)

# JSON allows these raw, but terminals obey them, some reorder a line, `str.splitlines` breaks on
# some, and UTF-8 cannot hold half of a surrogate pair.
_CONTROLS = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False)


def read_jsonl(given: Input) -> Iterator[Record | Failure]:
    return read_records(given.stream, given.name)


def read_records(stream: BinaryIO, name: str) -> Iterator[Record | Failure]:
    """One item for each line that is not blank, or for each member of an array."""
    for number, line in json_lines(stream, name):
        if isinstance(line, Failure):
            yield line
        else:
            yield record_from_line(line, number)


def record_from_line(line: str, number: int) -> Record | Failure:
    try:
        value = parse_json(line)
    except json.JSONDecodeError as error:
        return Failure(
            f"The line is not JSON: {error.msg.removesuffix(' at')} at column {error.colno}. "
            'Write one whole object on each line, such as {"text": "We left."}.',
            number,
        )
    except ValueError as error:
        return Failure(str(error), number)
    if _is_semafor_json(value):
        from framesem_allennlp.formats.semafor_json import record_from_semafor

        return record_from_semafor(value, number)
    return record_or_failure(value, number)


def _is_semafor_json(value: object) -> bool:
    """In our own records, a target is a list."""
    frames = value.get("frames") if isinstance(value, dict) else None
    first = frames[0] if isinstance(frames, list) and frames else None
    return (
        isinstance(first, dict)
        and "annotationSets" in first
        and isinstance(first.get("target"), dict)
    )


def record_to_line(record: Record | Failure) -> str:
    """One line of JSON, without a line end."""
    return escape_controls(_ENCODER.encode(record.to_json()))


def escape_controls(line: str) -> str:
    if line.isascii() and "\x7f" not in line:
        return line
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", line)


def write_records(records: Iterable[Record | Failure], output: TextIO) -> None:
    for record in records:
        output.write(record_to_line(record) + "\n")


def write_jsonl(items: Iterable[Record | Failure | str], output: Output) -> None:
    """A string is a record that is a line already."""
    for item in items:
        output.stream.write((item if isinstance(item, str) else record_to_line(item)) + "\n")
        if not output.into_file:
            output.stream.flush()
