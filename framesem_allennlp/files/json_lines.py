"""The JSON texts of a file: one on each line, or the members of one array."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from framesem_allennlp.annotations import Failure
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.files.json_values import parse_json
from framesem_allennlp.files.lines import format_suffix, read_lines, sound_lines

MAX_JSON_BYTES = 512 * 2**20
"""Of one line, or of an array. The parse of a text that is at its limit takes about 40 MB."""

_BETWEEN_MEMBERS = re.compile(r"[\s,]*")

_Line = tuple[int, str | Failure]


def json_lines(stream: BinaryIO, name: str) -> Iterator[_Line]:
    """Each text that is not blank, with the number of the line on which it starts."""
    numbered = read_lines(stream, name, MAX_JSON_BYTES)
    lines = (entry for entry in numbered if isinstance(entry[1], Failure) or entry[1].strip())
    head = list(islice(lines, 1))
    start = head[0][1].strip() if head and isinstance(head[0][1], str) else ""
    promises_lines = format_suffix(Path(name)) in (".jsonl", ".ndjson")
    if start == "[" or (not promises_lines and (start == "{" or start.startswith("["))):
        head += islice(lines, 1)
        # A whole list with more after it is the first line of JSONL, though a bad one.
        if len(head) == 1 or not _is_json(start):
            yield from _members(chain(head, lines), name)
            return
    yield from chain(head, lines)


def _is_json(text: str) -> bool:
    try:
        parse_json(text)
    except ValueError:
        return False
    return True


def _members(lines: Iterable[_Line], name: str) -> Iterator[_Line]:
    """The members of an array, or one indented object."""
    numbers, texts, size = [], [], 0
    for number, line in sound_lines(lines, name):
        numbers.append(number)
        texts.append(line)
        if (size := size + len(line)) > MAX_JSON_BYTES:
            raise CorpusError(f"{name} is a JSON array of over 512 MB. Save it as JSONL.")
    whole = "\n".join(texts)
    try:
        value = parse_json(whole)
    except json.JSONDecodeError as error:
        raise CorpusError(
            f"{name}, line {numbers[error.lineno - 1]}: {error.msg.removesuffix(' at')} at column "
            f"{error.colno}. The file must be one JSON array of records, or hold one whole record "
            "on each line."
        ) from None
    except ValueError as error:
        raise CorpusError(f"{name}: {error}") from None
    if not isinstance(value, list):
        yield numbers[0], whole
        return
    decoder, row, start, end = json.JSONDecoder(), 0, 0, whole.index("[") + 1
    for _ in range(len(value)):
        following = _BETWEEN_MEMBERS.match(whole, end).end()  # type: ignore[union-attr]
        row += whole.count("\n", start, following)
        start, end = following, decoder.raw_decode(whole, following)[1]
        yield numbers[row], whole[start:end]
