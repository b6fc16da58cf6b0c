"""SEMAFOR's JSON: one sentence a line, whose spans count its tokens."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from framesem_allennlp.annotations import Failure, Frame, Record, Sentence, Span, join_adjacent
from framesem_allennlp.formats.interface import Output
from framesem_allennlp.formats.records import record_or_failure
from framesem_allennlp.formats.words import arguments_of, named_sentences, record_of


def record_from_semafor(value: Any, line: int) -> Record | Failure:
    try:
        words = tuple(value["tokens"])
        frames = tuple(_frame(frame, len(words)) for frame in value["frames"])
        record = record_of(Sentence(words, frames), 0, line)
    except (KeyError, TypeError, ValueError) as error:
        cause = f"It lacks the key {error}" if isinstance(error, KeyError) else error
        return Failure(f"The line looks like SEMAFOR's JSON, but cannot be read. {cause}.", line)
    extra = {key: item for key, item in value.items() if key not in ("tokens", "frames", "text")}
    return record_or_failure(replace(record, extra=extra).to_json(), line)


def _frame(value: dict[str, Any], length: int) -> Frame:
    """Of several analyses, that of the best rank. SEMAFOR's scores are not probabilities."""
    best = min(value["annotationSets"], key=lambda analysis: analysis["rank"], default=None)
    roles = best["frameElements"] if best else ()
    return Frame(
        target=join_adjacent(_spans(value["target"], length)),
        frame=value["target"]["name"],
        arguments=arguments_of((x["name"], span) for x in roles for span in _spans(x, length)),
    )


def _spans(value: dict[str, Any], length: int) -> list[Span]:
    spans = [(span["start"], span["end"]) for span in value["spans"]]
    for start, end in spans:
        if not 0 <= start < end <= length:
            raise ValueError(f"The span from {start} to {end} is not within the {length} tokens")
    return spans


def write_semafor_json(items: Iterable[Record | Failure], output: Output) -> None:
    for sentence in named_sentences(items, output.losses, held=("score",)):
        words = sentence.tokens
        frames = [
            {
                "target": _named_spans(frame.frame, frame.target, words),
                "annotationSets": [
                    {
                        "rank": 0,
                        "score": float(frame.score or 0),
                        "frameElements": [
                            _named_spans(argument.role, argument.spans, words)
                            for argument in frame.arguments
                        ],
                    }
                ],
            }
            for frame in sentence.frames or ()
        ]
        output.stream.write(
            json.dumps({"frames": frames, "tokens": words}, separators=(",", ":")) + "\n"
        )


def _named_spans(name: str | None, spans: Iterable[Span], words: Sequence[str]) -> dict[str, Any]:
    return {
        "name": name,
        "spans": [
            {"start": start, "end": end, "text": " ".join(words[start:end])} for start, end in spans
        ],
    }
