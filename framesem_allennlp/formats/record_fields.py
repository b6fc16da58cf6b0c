"""Checks the type of a record's JSON values. An error names the place of the value."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from framesem_allennlp.annotations import (
    Span,
)
from framesem_allennlp.errors import RecordError
from framesem_allennlp.files.json_values import (
    ObjectWithRepeatedKey,
    fault_of,
    shown,
)

_LISTS = (list, tuple)


def as_ordered_spans(value: object, place: str, text: str) -> tuple[Span, ...] | None:
    if value is None:
        return None
    spans = as_spans(value, place, text)
    for index, (before, span) in enumerate(pairwise(spans), start=1):
        if span[0] < before[1]:
            raise RecordError(
                f"{place}[{index}], {shown(span)}, starts before the end of {shown(before)}. "
                "These spans must be in order and must not overlap."
            )
    return spans


def as_spans(value: object, place: str, text: str) -> tuple[Span, ...]:
    spans = []
    for index, item in enumerate(as_list(value, place)):
        # `type`, since `isinstance` takes true and false for integers.
        if not (
            isinstance(item, _LISTS)
            and len(item) == 2
            and type(item[0]) is int
            and type(item[1]) is int
        ):
            raise RecordError(
                f"{place}[{index}] must be a span of two whole numbers, not {shown(item)}. "
                "A list of spans looks like [[3, 7]]."
            )
        start, end = item
        if 0 <= start < end <= len(text):
            spans.append((start, end))
        elif not (0 <= start <= len(text) and 0 <= end <= len(text)):
            raise RecordError(
                f"{place}: the span {shown(item)} is outside the text, "
                f"which has {len(text)} characters."
            )
        else:
            raise RecordError(
                f"{place}: the span {shown(item)} is {'empty' if start == end else 'reversed'}. "
                "A span is [start, end], and the end is not included."
            )
    return tuple(spans)


def as_object(value: object, place: str, example: str) -> Mapping[str, Any]:
    if type(value) is dict:
        return value
    if not isinstance(value, Mapping):
        raise RecordError(f"{place} must be an object such as {example}, not {shown(value)}.")
    if isinstance(value, ObjectWithRepeatedKey):
        raise RecordError(f"{place} has the key {shown(value.repeated)} twice. Keep one.")
    return value


def extra_keys(fields: Mapping[str, Any], known: frozenset[str], place: str) -> dict[str, Any]:
    if known.issuperset(fields):
        return {}
    extra = {key: item for key, item in fields.items() if key not in known}
    for key, item in extra.items():
        if fault := fault_of(key) or fault_of(item):
            raise RecordError(f"The key {shown(place + str(key))} {fault}.")
    return extra


def as_list(value: object, place: str) -> Sequence[object]:
    if not isinstance(value, _LISTS):
        raise RecordError(f"{place} must be a list, not {shown(value)}.")
    return value


def as_string(value: object, place: str) -> str:
    if not isinstance(value, str):
        raise RecordError(f"{place} must be a string, not {shown(value)}.")
    if fault := fault_of(value):
        raise RecordError(f"{place} {fault}.")
    return value


def _name(value: object, owner: str, key: str | int) -> str:
    if type(value) is str and value and value.isascii():
        return value
    place = f"{owner}[{key}]" if isinstance(key, int) else f"{owner}.{key}"
    if value == "":
        raise RecordError(f"{place} is empty. Fill it in or leave it out.")
    return as_string(value, place)


def as_strings(value: object, place: str) -> tuple[str, ...] | None:
    if value is None:
        return None
    items = enumerate(as_list(value, place))
    return tuple([_name(item, place, index) for index, item in items])


def optional_name(fields: Mapping[str, Any], key: str, place: str) -> str | None:
    return None if fields.get(key) is None else _name(fields[key], place, key)


def optional_flag(fields: Mapping[str, Any], key: str, place: str) -> bool | None:
    value = fields.get(key)
    if value is not None and not isinstance(value, bool):
        raise RecordError(f"{place}.{key} must be true or false, not {shown(value)}.")
    return value


def optional_score(fields: Mapping[str, Any], place: str) -> float | None:
    value = fields.get("score")
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or fault_of(value):
        raise RecordError(f"{place}.score must be a finite number, not {shown(value)}.")
    return value
