"""A record's frames and their arguments, from their JSON values."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from framesem_allennlp.annotations import (
    Argument,
    Frame,
    Record,
    covered_text,
)
from framesem_allennlp.errors import RecordError
from framesem_allennlp.formats.record_fields import (
    as_list,
    as_object,
    as_spans,
    as_string,
    extra_keys,
    optional_flag,
    optional_name,
    optional_score,
)
from framesem_allennlp.text.quotations import Pieces, find_quoted

_FRAME_KEYS = frozenset(
    {"frame", "lexical_unit", "target", "text", "score", "outside_lexicon", "arguments"}
)
_ARGUMENT_KEYS = frozenset({"role", "spans", "text", "core", "score"})


def frame_from_json(value: object, place: str, text: str) -> Frame:
    fields = as_object(value, place, '{"target": [[3, 7]]}')
    target = _pieces(fields, "target", place, text, None)
    arguments: dict[str, list[Argument]] = {}
    if fields.get("arguments") is not None:
        for index, item in enumerate(as_list(fields["arguments"], f"{place}.arguments")):
            argument = _argument(item, f"{place}.arguments[{index}]", text, target)
            arguments.setdefault(argument.role, []).append(argument)
    # Release 0.1.0 left this key to the user, so any value that we never write stays theirs.
    is_unlisted = fields.get("unlisted_sense") is True
    known = _FRAME_KEYS | {"unlisted_sense"} if is_unlisted else _FRAME_KEYS
    return Frame(
        target=target,
        frame=optional_name(fields, "frame", place),
        lexical_unit=optional_name(fields, "lexical_unit", place),
        arguments=tuple(_merged(same_role, text) for same_role in arguments.values()),
        text=covered_text(text, target),
        score=optional_score(fields, place),
        outside_lexicon=bool(optional_flag(fields, "outside_lexicon", place)),
        unlisted_sense=is_unlisted,
        extra=extra_keys(fields, known, f"{place}."),
    )


def _argument(value: object, place: str, text: str, target: Pieces) -> Argument:
    fields = as_object(value, place, '{"role": "Theme", "spans": [[0, 2]]}')
    role = optional_name(fields, "role", place)
    if role is None:
        raise RecordError(f"{place} needs a 'role'.")
    spans = _pieces(fields, "spans", place, text, target)
    return Argument(
        role=role,
        spans=spans,
        text=covered_text(text, spans),
        core=optional_flag(fields, "core", place),
        score=optional_score(fields, place),
        extra=extra_keys(fields, _ARGUMENT_KEYS, f"{place}."),
    )


def _merged(same_role: list[Argument], text: str) -> Argument:
    """Repeated pieces stay, because the official score counts them."""
    if len(same_role) == 1:
        return same_role[0]
    spans = tuple(span for argument in same_role for span in argument.spans)
    scores = [argument.score for argument in same_role if argument.score is not None]
    return replace(
        same_role[0],
        spans=spans,
        text=covered_text(text, spans),
        score=min(scores, default=None),
        extra={key: item for argument in same_role for key, item in argument.extra.items()},
    )


def _pieces(
    fields: Mapping[str, Any], key: str, place: str, text: str, target: Pieces | None
) -> Pieces:
    """The spans under `key`, or else those of the words. An argument is given its `target`."""
    given = fields.get(key)
    if given is None and fields.get("text") is not None:
        given, key = as_string(fields["text"], f"{place}.text"), "text"
    if isinstance(given, str):
        is_near = target and partial(_in_same_sentence, text, target)
        what = f"{place}.{key}"
        return find_quoted(text, given, what, may_be_split=not target, is_likelier=is_near or None)
    spans = () if given is None else as_spans(given, f"{place}.{key}", text)
    if not spans:
        raise RecordError(
            f"{place} needs {key!r}: one or more spans, such as [[3, 7]]. Or give its words as "
            "'text'."
        )
    return spans


def _in_same_sentence(text: str, one: Pieces, other: Pieces) -> bool:
    places = min(one)[0], min(other)[0]
    return not any(min(places) < start <= max(places) for start in _sentence_starts(text))


@lru_cache(maxsize=1)
def _sentence_starts(text: str) -> list[int]:
    # Reading stored parses, which have their spans, should not wait for the tokenizer.
    from framesem_allennlp.text.alignment import segment

    return [start for start, _ in segment(Record(text)).sentences or ()]
