"""A record from its JSON value, with every check that needs no tokenizer and no lexicon."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from framesem_allennlp.annotations import (
    ROOT,
    Dependencies,
    Failure,
    Record,
    Span,
)
from framesem_allennlp.errors import RecordError
from framesem_allennlp.files.json_values import (
    fault_of,
    shown,
)
from framesem_allennlp.formats.record_fields import (
    as_list,
    as_object,
    as_ordered_spans,
    as_string,
    as_strings,
    extra_keys,
)
from framesem_allennlp.formats.record_frames import frame_from_json
from framesem_allennlp.trees.dependency_tree import find_cycle

MAX_TEXT_CHARACTERS = 1_000_000

RECORD_KEYS = frozenset(
    {"text", "sentences", "tokens", "token_spans", "pos_tags", "dependencies", "phrases", "frames"}
)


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
            if key not in {*RECORD_KEYS, "line", "error"}
            and not (key == "sentence" and isinstance(item, str))
            and not (fault_of(key) or fault_of(item))
        }
        if is_error_record(value) and (value["line"] is None or type(value["line"]) is int):
            line = value["line"]
        return Failure(str(error), line, extra)


def record_from_json(value: object, line: int | None = None) -> Record:
    """The record in a decoded JSON value. A key whose value is null counts as not given."""
    fields = dict(as_object(value, "A record", '{"text": "We left."}'))
    if is_error_record(fields):
        raise RecordError(fields["error"])
    if fields.get("text") is None and isinstance(fields.get("sentence"), str):
        fields["text"] = fields.pop("sentence")
    extra = extra_keys(fields, RECORD_KEYS, "")
    tokens = as_strings(fields.get("tokens"), "tokens")
    text = _text(fields, tokens)

    token_spans = as_ordered_spans(fields.get("token_spans"), "token_spans", text)
    if token_spans is not None:
        tokens = _tokens_under(token_spans, text, tokens)
    elif tokens is not None:
        token_spans = _align(tokens, text)
    sentences = as_ordered_spans(fields.get("sentences"), "sentences", text)
    if sentences is not None and token_spans is not None:
        _check_tokens_in_sentences(token_spans, sentences)
    pos_tags = as_strings(fields.get("pos_tags"), "pos_tags")
    if pos_tags is not None and len(pos_tags) != len(tokens or ()):
        raise RecordError(
            f"There are {len(pos_tags)} pos_tags and {len(tokens or ())} tokens. "
            "Give one tag for each token."
        )
    frames = None
    if fields.get("frames") is not None:
        frames = tuple(
            frame_from_json(item, f"frames[{index}]", text)
            for index, item in enumerate(as_list(fields["frames"], "frames"))
        )
    dependencies = _dependencies(fields.get("dependencies"), tokens)
    phrases = as_strings(fields.get("phrases"), "phrases")
    return Record(
        text, sentences, tokens, token_spans, frames, pos_tags, extra, line, dependencies, phrases
    )


def with_keys(item: Record | Failure, keys: Mapping[str, Any]) -> Record | Failure:
    """A different value that the record has under one of these keys is kept as `input_NAME`."""
    extra = dict(keys)
    for key, value in item.extra.items():
        free = key
        while extra.get(free, value) != value or (free != key and free in item.extra):
            free = f"input_{free}"
        extra[free] = value
    return replace(item, extra=extra)


def is_error_record(fields: Mapping[str, Any]) -> bool:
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
        text = as_string(fields[key], key)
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
    fields = as_object(value, "dependencies", example)
    if fields.keys() != {"heads", "labels"}:
        raise RecordError(f"dependencies must have exactly the keys of {example}.")
    if tokens is None:
        raise RecordError("A record with `dependencies` needs the `tokens` that were parsed.")
    heads = []
    for index, head in enumerate(as_list(fields["heads"], "dependencies.heads")):
        if type(head) is not int or not ROOT <= head < len(tokens):
            raise RecordError(
                f"dependencies.heads[{index}] is {shown(head)}. Give the place of one of the "
                f"{len(tokens)} tokens, counted from 0, or -1 for a root."
            )
        heads.append(head)
    labels = as_strings(fields["labels"], "dependencies.labels") or ()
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
