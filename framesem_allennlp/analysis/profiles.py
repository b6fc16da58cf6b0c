"""How a frame is used in some records: by whom, on whom, and in which sentences."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from framesem_allennlp.analysis.events import Event
from framesem_allennlp.analysis.rankings import Ranking, rank_fillers

# "by the police", "the police" and "police" are one doer.
_LEAD_IN = re.compile(
    r"\A(?:(?:about|against|at|by|for|from|in|of|on|to|with) )?(?:(?:an?|the) )?(?=\S)",
    re.IGNORECASE,
)
_READABLE = range(30, 241)
"""The lengths of the sentences that make the best examples."""
_EXAMPLE_REACH = 240


@dataclass(frozen=True, slots=True)
class Example:
    record: int
    document: str | None
    before: str
    target: str
    after: str

    @property
    def sentence(self) -> str:
        return self.before + self.target + self.after


@dataclass(frozen=True, slots=True)
class Profile:
    count: int
    no_doer: int
    no_undergoer: int
    negated: int
    passive: int
    doers: Ranking
    undergoers: Ranking
    examples: tuple[Example, ...]

    def to_json(self) -> dict[str, Any]:
        def share(count: int) -> float | None:
            return round(count / self.count, 4) if self.count else None

        return {
            "no_doer_share": share(self.no_doer),
            "negated_share": share(self.negated),
            "passive_share": share(self.passive),
            "doers": self.doers.to_json(),
            "undergoers": self.undergoers.to_json(),
            "examples": [
                {
                    "record": x.record,
                    "document": x.document,
                    "sentence": x.sentence,
                    "target": x.target,
                }
                for x in self.examples
            ],
        }


class ProfileTally:
    def __init__(self, examples: int) -> None:
        self._count = self._negated = self._passive = 0
        self._doers: Counter[str] = Counter()
        self._undergoers: Counter[str] = Counter()
        self._room = examples
        self._examples: list[tuple[tuple[bool, bool, float], Example]] = []

    def add(self, event: Event, document: str | None, is_first_in_document: bool) -> None:
        doer, undergoer, negated, _, passive = event.participants
        self._count += 1
        self._negated += negated
        self._passive += passive
        # A second piece is mostly the "who" of "the woman who left".
        if doer is not None:
            self._doers[event.record.text[slice(*doer.spans[0])]] += 1
        if undergoer is not None:
            self._undergoers[event.record.text[slice(*undergoer.spans[0])]] += 1
        if self._room:
            self._consider(event, document, is_first_in_document)

    def profile(self, fillers: int | None) -> Profile:
        return Profile(
            self._count,
            self._count - self._doers.total(),
            self._count - self._undergoers.total(),
            self._negated,
            self._passive,
            rank_fillers(self._doers, fillers, _without_lead_in),
            rank_fillers(self._undergoers, fillers, _without_lead_in),
            tuple(example for _, example in self._examples),
        )

    def _consider(self, event: Event, document: str | None, is_first: bool) -> None:
        """Keeps the likeliest uses, from different documents and of a readable length if it can."""
        score = 1.0 if event.frame.score is None else event.frame.score
        merit = (is_first, event.sentence[1] - event.sentence[0] in _READABLE, score)
        if len(self._examples) == self._room and merit <= self._examples[-1][0]:
            return
        (start, end), opening, closing = event.quoted(_EXAMPLE_REACH)
        text, (first, last) = event.record.text, event.frame.target[0]
        example = Example(
            event.number,
            document,
            opening + text[start:first],
            text[first:last],
            text[last:end] + closing,
        )
        if all(example.sentence != other.sentence for _, other in self._examples):
            self._examples.append((merit, example))
            self._examples.sort(key=lambda entry: entry[0], reverse=True)
            del self._examples[self._room :]


def _without_lead_in(words: str) -> str:
    return _LEAD_IN.sub("", words)
