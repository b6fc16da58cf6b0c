"""Each frame of a record as an event: who did what to whom, in which sentence."""

from bisect import bisect_right
from functools import lru_cache
from typing import Any, NamedTuple

from framesem_allennlp.analysis.participants import Participants, participants_of
from framesem_allennlp.annotations import Frame, Record, Span, covered_text
from framesem_allennlp.formats.columns import distinct_names
from framesem_allennlp.lexicon import Lexicon

ROW_KEYS = (
    "record", "sentence", "frame", "lexical_unit", "target", "target_spans", "score",
    "doer", "doer_role", "doer_spans", "undergoer", "undergoer_role", "undergoer_spans",
    "negated", "modal", "passive", "roles",
)  # fmt: skip

# Every row repeats its sentence, so an endless sentence would make the output quadratic.
_CONTEXT = 1000


class Event(NamedTuple):
    number: int
    """Its record's, from 1."""
    record: Record
    frame: Frame
    sentence: Span
    participants: Participants

    def quoted(self, reach: int = _CONTEXT) -> tuple[Span, str, str]:
        """The sentence within `reach` of the target, and the ellipses for before and after it."""
        (first, last), target = self.sentence, self.frame.target
        start, end = max(first, target[0][0] - reach), min(last, target[-1][1] + reach)
        return (start, end), "…" * (start > first), "…" * (end < last)

    def to_row(self) -> dict[str, Any]:
        """Plain values, under ROW_KEYS and then the user's own."""
        number, record, frame, (start, end), (doer, undergoer, negated, modal, passive) = self
        text, before, after = record.text, "", ""
        if end - start > _CONTEXT:
            (start, end), before, after = self.quoted()
        roles = {argument.role: _words(text, argument.spans) for argument in frame.arguments}
        row = {
            "record": number,
            "sentence": before + text[start:end] + after,
            "frame": frame.frame,
            "lexical_unit": frame.lexical_unit,
            "target": _words(text, frame.target),
            "target_spans": [*map(list, frame.target)],
            "score": frame.score,
            "doer": doer and roles[doer.role],
            "doer_role": doer and doer.role,
            "doer_spans": doer and [*map(list, doer.spans)],
            "undergoer": undergoer and roles[undergoer.role],
            "undergoer_role": undergoer and undergoer.role,
            "undergoer_spans": undergoer and [*map(list, undergoer.spans)],
            "negated": negated,
            "modal": modal,
            "passive": passive,
            "roles": roles,
        }
        if record.extra:
            row.update(own_values(record))
        return row


def events_of(number: int, record: Record, lexicon: Lexicon | None = None) -> list[Event]:
    """In the order of the record's frames."""
    text, events = record.text, []
    sentences = record.sentences or ((0, len(text)),)
    for frame in record.frames or ():
        place = bisect_right(sentences, (frame.target[0][0], len(text)))
        sentence = sentences[max(place - 1, 0)]
        found = participants_of(frame, text, sentence[0], lexicon)
        events.append(Event(number, record, frame, sentence, found))
    return events


def own_values(record: Record) -> dict[str, Any]:
    """The user's own keys, named as in a row."""
    return dict(zip(_free_names(tuple(record.extra)), record.extra.values(), strict=True))


def _words(text: str, spans: tuple[Span, ...]) -> str:
    return text[spans[0][0] : spans[0][1]] if len(spans) == 1 else covered_text(text, spans)


@lru_cache(maxsize=64)
def _free_names(keys: tuple[str, ...]) -> list[str]:
    """A user's `score` becomes `input_score`."""
    return distinct_names(keys, reserved=(), exactly=ROW_KEYS)
