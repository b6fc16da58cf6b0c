"""Strict JSON, and words for its values in error messages."""

import json
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

MAX_DEPTH = 100

_TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep"
_SURROGATE = re.compile("[\ud800-\udfff]")


class ObjectWithRepeatedKey(dict[str, Any]):
    """An object that gave a key twice. `json` would keep the last value and say nothing."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        [(self.repeated, _)] = Counter(key for key, _ in pairs).most_common(1)


def parse_json(text: str) -> object:
    """Raises `json.JSONDecodeError`, or a `ValueError` for JSON past a limit."""
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise ValueError(f"The JSON {_TOO_DEEP}.") from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise ValueError("The JSON holds a number with too many digits.") from None


def line_of(text: str, path: Sequence[str | int]) -> int:
    """The line, from 1, on which a value of valid JSON starts. `path` has its keys and indices."""
    position = _after_punctuation(text, 0, "")
    for step in path:
        is_object, position = text[position] == "{", _after_punctuation(text, position + 1, "")
        for index in count():
            key: object = index
            if is_object:
                key, end = _DECODER.raw_decode(text, position)
                position = _after_punctuation(text, end, ":")
            if key == step:
                break
            position = _after_punctuation(text, _DECODER.raw_decode(text, position)[1], ",")
    return text.count("\n", 0, position) + 1


def _after_punctuation(text: str, position: int, mark: str) -> int:
    while text[position].isspace() or text[position] == mark:
        position += 1
    return position


def fault_of(value: object, depth: int = 1) -> str | None:
    """Why `value` could not be written back as the JSON it came from, as the end of a sentence."""
    if isinstance(value, str):
        if not value.isascii() and (found := _SURROGATE.search(value)):
            return f"holds half of a surrogate pair, {found[0]!r}. Remove it, or mend the character"
        return None
    if isinstance(value, float) and not math.isfinite(value):
        return "holds NaN or an infinite number, which JSON does not allow. Use null"
    if value is None or isinstance(value, int | float):
        return None
    if depth >= MAX_DEPTH:
        return _TOO_DEEP
    if isinstance(value, ObjectWithRepeatedKey):
        return f"has the key {shown(value.repeated)} twice"
    if isinstance(value, Mapping):
        value = [*value, *value.values()]
    if not isinstance(value, list | tuple):
        return f"holds {shown(value)}, which is not JSON"
    return next(filter(None, (fault_of(item, depth + 1) for item in value)), None)


def shown(value: object) -> str:
    """A value in a few safe characters."""
    if isinstance(value, str):
        return repr(value if len(value) <= 60 else value[:60] + "...")
    if value is None or isinstance(value, int | float):
        return json.dumps(value)[:60]
    if isinstance(value, list | tuple):
        is_flat = not any(isinstance(item, list | tuple) for item in value)
        return f"[{', '.join(map(shown, value))}]" if is_flat and len(value) <= 4 else "a list"
    return "an object" if isinstance(value, Mapping) else f"a Python {type(value).__name__}"


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    return members if len(members) == len(pairs) else ObjectWithRepeatedKey(pairs)


_DECODER = json.JSONDecoder(object_pairs_hook=_object)
