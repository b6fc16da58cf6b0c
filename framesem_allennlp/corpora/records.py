"""JSONL records, with every check that needs no tokenizer and no lexicon."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, BinaryIO, TextIO

from framesem_allennlp.annotations import (
    ROOT,
    Argument,
    Dependencies,
    Failure,
    Frame,
    Record,
    Span,
    covered_text,
)
from framesem_allennlp.corpora.json_values import (
    ObjectWithRepeatedKey,
    fault_of,
    parse_json,
    shown,
)
from framesem_allennlp.corpora.lines import read_lines
from framesem_allennlp.errors import RecordError
from framesem_allennlp.syntax.dependency_tree import find_cycle

MAX_TEXT_CHARACTERS = 1_000_000

_RECORD_KEYS = frozenset(
    {"text", "sentences", "tokens", "token_spans", "pos_tags", "dependencies", "phrases", "frames"}
)
_FRAME_KEYS = frozenset(
    {"frame", "lexical_unit", "target", "text", "score", "outside_lexicon", "arguments"}
)
_ARGUMENT_KEYS = frozenset({"role", "spans", "text", "core", "score"})
# JSON allows these raw, but terminals obey them, some reorder a line, `str.splitlines` breaks on
# some, and UTF-8 cannot hold half of a surrogate pair.
_CONTROLS = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def read_records(stream: BinaryIO, name: str) -> Iterator[Record | Failure]:
    """One item for each line that is not blank."""
    for number, line in read_lines(stream, name):
        if isinstance(line, Failure):
            yield line
        elif line.strip():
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
    return record_or_failure(value, number)


def record_or_failure(value: object, line: int | None = None) -> Record | Failure:
    """Like `record_from_json`, but a bad record gives a `Failure` that keeps its `id`."""
    try:
        return record_from_json(value, line)
    except RecordError as error:
        if not isinstance(value, Mapping):
            return Failure(str(error), line)
        extra = {
            key: item
            for key, item in value.items()
            if key not in {*_RECORD_KEYS, "line", "error"}
            and not (key == "sentence" and isinstance(item, str))
            and not (fault_of(key) or fault_of(item))
        }
        if _is_failure(value) and (value["line"] is None or type(value["line"]) is int):
            line = value["line"]
        return Failure(str(error), line, extra)


def record_from_json(value: object, line: int | None = None) -> Record:
    """The record in a decoded JSON value. A key whose value is null counts as not given."""
    fields = dict(_object(value, "A record", '{"text": "We left."}'))
    if _is_failure(fields):
        raise RecordError(fields["error"])
    if fields.get("text") is None and isinstance(fields.get("sentence"), str):
        fields["text"] = fields.pop("sentence")
    extra = _extra(fields, _RECORD_KEYS, "")
    tokens = _strings(fields.get("tokens"), "tokens")
    text = _text(fields, tokens)

    token_spans = _ordered_spans(fields.get("token_spans"), "token_spans", text)
    if token_spans is not None:
        tokens = _tokens_under(token_spans, text, tokens)
    elif tokens is not None:
        token_spans = _align(tokens, text)
    sentences = _ordered_spans(fields.get("sentences"), "sentences", text)
    if sentences is not None and token_spans is not None:
        _check_tokens_in_sentences(token_spans, sentences)
    pos_tags = _strings(fields.get("pos_tags"), "pos_tags")
    if pos_tags is not None and len(pos_tags) != len(tokens or ()):
        raise RecordError(
            f"There are {len(pos_tags)} pos_tags and {len(tokens or ())} tokens. "
            "Give one tag for each token."
        )
    frames = None
    if fields.get("frames") is not None:
        frames = tuple(
            _frame(item, f"frames[{index}]", text)
            for index, item in enumerate(_list(fields["frames"], "frames"))
        )
    dependencies = _dependencies(fields.get("dependencies"), tokens)
    phrases = _strings(fields.get("phrases"), "phrases")
    return Record(
        text, sentences, tokens, token_spans, frames, pos_tags, extra, line, dependencies, phrases
    )


def record_to_line(record: Record | Failure) -> str:
    """One line of JSON, without a line end."""
    line = json.dumps(record.to_json(), ensure_ascii=False, allow_nan=False)
    if line.isascii() and "\x7f" not in line:
        return line
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", line)


def write_records(records: Iterable[Record | Failure], output: TextIO) -> None:
    for record in records:
        output.write(record_to_line(record) + "\n")


def _is_failure(fields: Mapping[str, Any]) -> bool:
    """Whether this is an error record from an earlier run."""
    return (
        isinstance(fields.get("error"), str)
        and not fault_of(fields["error"])
        and "line" in fields
        and fields.keys().isdisjoint({"text", "tokens"})
        and not isinstance(fields.get("sentence"), str)
    )


def _text(fields: Mapping[str, Any], tokens: tuple[str, ...] | None) -> str:
    if fields.get("text") is None and tokens is not None:
        text = " ".join(tokens)
    elif key := next((key for key in ("text", "sentence") if key in fields), None):
        text = _string(fields[key], key)
    else:
        keys = ", ".join(map(shown, list(fields)[:10])) or "none"
        raise RecordError(f"The record needs 'text' or 'tokens'. Its keys are: {keys}.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise RecordError(
            f"The text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}. "
            "Split it into several records."
        )
    return text


def _tokens_under(
    spans: tuple[Span, ...], text: str, given: tuple[str, ...] | None
) -> tuple[str, ...]:
    if not (spans or given) and any(map(str.isalnum, text)):
        raise RecordError(
            "token_spans is empty, but the text has words. Leave it out to find them."
        )
    tokens = tuple(text[start:end] for start, end in spans)
    if given is None or given == tokens:
        return tokens
    if len(given) != len(spans):
        raise RecordError(
            f"There are {len(given)} tokens and {len(spans)} token_spans. "
            "Give one span for each token."
        )
    index = next(index for index, token in enumerate(tokens) if token != given[index])
    raise RecordError(
        f"tokens[{index}] is {shown(given[index])}, but the text at its span "
        f"{shown(spans[index])} is {shown(tokens[index])}. "
        "Spans count Unicode code points, and the end is not included."
    )


def _align(tokens: tuple[str, ...], text: str) -> tuple[Span, ...]:
    """Only space may be passed over, or a short token could match inside a missing word."""
    advice = "Mend the tokens, or give token_spans, or leave out the text."
    spans, end = [], 0
    for index, token in enumerate(tokens):
        start = text.find(token, end)
        if start < 0 or text[end:start].strip():
            raise RecordError(
                f"tokens[{index}] is {shown(token)}, but the text at character {end} goes on with "
                f"{shown(text[end:].lstrip())}. {advice}"
            )
        end = start + len(token)
        spans.append((start, end))
    if rest := text[end:].strip():
        raise RecordError(f"The text goes on after the last token, with {shown(rest)}. {advice}")
    return tuple(spans)


def _check_tokens_in_sentences(token_spans: tuple[Span, ...], sentences: tuple[Span, ...]) -> None:
    remaining = iter(sentences)
    sentence: Span | None = next(remaining, None)
    for index, (start, end) in enumerate(token_spans):
        while sentence is not None and sentence[1] < end:
            sentence = next(remaining, None)
        if sentence is None or start < sentence[0]:
            raise RecordError(
                f"tokens[{index}], at [{start}, {end}], is not inside one of the sentences. "
                "Sentence spans count characters, and together they must hold every token."
            )


def _dependencies(value: object, tokens: tuple[str, ...] | None) -> Dependencies | None:
    if value is None:
        return None
    example = '{"heads": [1, -1], "labels": ["nsubj", "ROOT"]}'
    fields = _object(value, "dependencies", example)
    if fields.keys() != {"heads", "labels"}:
        raise RecordError(f"dependencies must have exactly the keys of {example}.")
    if tokens is None:
        raise RecordError("A record with `dependencies` needs the `tokens` that were parsed.")
    heads = []
    for index, head in enumerate(_list(fields["heads"], "dependencies.heads")):
        if type(head) is not int or not ROOT <= head < len(tokens):
            raise RecordError(
                f"dependencies.heads[{index}] is {shown(head)}. Give the place of one of the "
                f"{len(tokens)} tokens, counted from 0, or -1 for a root."
            )
        heads.append(head)
    labels = _strings(fields["labels"], "dependencies.labels") or ()
    if not len(heads) == len(labels) == len(tokens):
        raise RecordError(
            f"dependencies has {len(heads)} heads and {len(labels)} labels, and there are "
            f"{len(tokens)} tokens. Give the parse of exactly these tokens."
        )
    if cycle := find_cycle(heads):
        raise RecordError(
            f"dependencies.heads form a cycle, through token {min(cycle)}. Tokens count from 0, "
            "and every one must lead to a root, whose head is -1."
        )
    return Dependencies(tuple(heads), labels)


def _frame(value: object, place: str, text: str) -> Frame:
    fields = _object(value, place, '{"target": [[3, 7]]}')
    target = _pieces(fields, "target", place, text)
    arguments: dict[str, list[Argument]] = {}
    if fields.get("arguments") is not None:
        for index, item in enumerate(_list(fields["arguments"], f"{place}.arguments")):
            argument = _argument(item, f"{place}.arguments[{index}]", text)
            arguments.setdefault(argument.role, []).append(argument)
    return Frame(
        target=target,
        frame=_optional_name(fields, "frame", place),
        lexical_unit=_optional_name(fields, "lexical_unit", place),
        arguments=tuple(_merged(same_role, text) for same_role in arguments.values()),
        text=covered_text(text, target),
        score=_score(fields, place),
        outside_lexicon=bool(_flag(fields, "outside_lexicon", place)),
        extra=_extra(fields, _FRAME_KEYS, f"{place}."),
    )


def _argument(value: object, place: str, text: str) -> Argument:
    fields = _object(value, place, '{"role": "Theme", "spans": [[0, 2]]}')
    role = _optional_name(fields, "role", place)
    if role is None:
        raise RecordError(f"{place} needs a 'role'.")
    spans = _pieces(fields, "spans", place, text)
    return Argument(
        role=role,
        spans=spans,
        text=covered_text(text, spans),
        core=_flag(fields, "core", place),
        score=_score(fields, place),
        extra=_extra(fields, _ARGUMENT_KEYS, f"{place}."),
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


def _pieces(fields: Mapping[str, Any], key: str, place: str, text: str) -> tuple[Span, ...]:
    spans = () if fields.get(key) is None else _spans(fields[key], f"{place}.{key}", text)
    if not spans:
        raise RecordError(f"{place} needs {key!r}: one or more spans, such as [[3, 7]].")
    return spans


def _ordered_spans(value: object, place: str, text: str) -> tuple[Span, ...] | None:
    if value is None:
        return None
    spans = _spans(value, place, text)
    for index, (before, span) in enumerate(pairwise(spans), start=1):
        if span[0] < before[1]:
            raise RecordError(
                f"{place}[{index}], {shown(span)}, starts before the end of {shown(before)}. "
                "These spans must be in order and must not overlap."
            )
    return spans


def _spans(value: object, place: str, text: str) -> tuple[Span, ...]:
    spans = []
    for index, item in enumerate(_list(value, place)):
        # `type`, since `isinstance` takes true and false for integers.
        if not (
            isinstance(item, list | tuple)
            and len(item) == 2
            and type(item[0]) is int
            and type(item[1]) is int
        ):
            raise RecordError(
                f"{place}[{index}] must be a span of two whole numbers, not {shown(item)}. "
                "A list of spans looks like [[3, 7]]."
            )
        start, end = item
        if not (0 <= start <= len(text) and 0 <= end <= len(text)):
            raise RecordError(
                f"{place}: the span {shown(item)} is outside the text, "
                f"which has {len(text)} characters."
            )
        if start >= end:
            raise RecordError(
                f"{place}: the span {shown(item)} is {'empty' if start == end else 'reversed'}. "
                "A span is [start, end], and the end is not included."
            )
        spans.append((start, end))
    return tuple(spans)


def _object(value: object, place: str, example: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise RecordError(f"{place} must be an object such as {example}, not {shown(value)}.")
    if isinstance(value, ObjectWithRepeatedKey):
        raise RecordError(f"{place} has the key {shown(value.repeated)} twice. Keep one.")
    return value


def _extra(fields: Mapping[str, Any], known: frozenset[str], place: str) -> dict[str, Any]:
    extra = {key: item for key, item in fields.items() if key not in known}
    for key, item in extra.items():
        if fault := fault_of(key) or fault_of(item):
            raise RecordError(f"The key {shown(place + str(key))} {fault}.")
    return extra


def _list(value: object, place: str) -> Sequence[object]:
    if not isinstance(value, list | tuple):
        raise RecordError(f"{place} must be a list, not {shown(value)}.")
    return value


def _string(value: object, place: str) -> str:
    if not isinstance(value, str):
        raise RecordError(f"{place} must be a string, not {shown(value)}.")
    if fault := fault_of(value):
        raise RecordError(f"{place} {fault}.")
    return value


def _name(value: object, place: str) -> str:
    if value == "":
        raise RecordError(f"{place} is empty. Fill it in or leave it out.")
    return _string(value, place)


def _strings(value: object, place: str) -> tuple[str, ...] | None:
    if value is None:
        return None
    return tuple(_name(item, f"{place}[{index}]") for index, item in enumerate(_list(value, place)))


def _optional_name(fields: Mapping[str, Any], key: str, place: str) -> str | None:
    return None if fields.get(key) is None else _name(fields[key], f"{place}.{key}")


def _flag(fields: Mapping[str, Any], key: str, place: str) -> bool | None:
    value = fields.get(key)
    if value is not None and not isinstance(value, bool):
        raise RecordError(f"{place}.{key} must be true or false, not {shown(value)}.")
    return value


def _score(fields: Mapping[str, Any], place: str) -> float | None:
    value = fields.get("score")
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or fault_of(value):
        raise RecordError(f"{place}.score must be a finite number, not {shown(value)}.")
    return value
