"""One metric, split by frame, role, span length or kind of error. The rows add up to the metric."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from operator import itemgetter
from typing import Any

from framesem_allennlp.annotations import Frame, Record, covered_text
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.scoring import error_kinds
from framesem_allennlp.scoring.items import Item, Pieces
from framesem_allennlp.scoring.matching import Match, Matcher
from framesem_allennlp.scoring.scorer import ratio

NO_FRAME = "(no frame)"
NO_ROLE = "(target)"
LENGTHS = {1: "1", 2: "2", 3: "3", 4: "4-5", 6: "6-10", 11: "11-20", 21: "21+"}
"""The name of each bin of lengths in tokens, by its least length."""


@dataclass(slots=True)
class Row:
    """Partial credit can join items of two rows, so each side has its own sum of credit."""

    gold: float = 0.0
    predicted: float = 0.0
    gold_credit: float = 0.0
    predicted_credit: float = 0.0

    @property
    def precision(self) -> float:
        return ratio(self.predicted_credit, self.predicted)

    @property
    def recall(self) -> float:
        return ratio(self.gold_credit, self.gold)

    @property
    def f1(self) -> float:
        return ratio(2 * self.precision * self.recall, self.precision + self.recall)

    def to_json(self) -> dict[str, float]:
        return {**asdict(self), "precision": self.precision, "recall": self.recall, "f1": self.f1}


class Breakdown:
    def __init__(self, lexicon: Lexicon, name: str, *, by: str) -> None:
        """`name` is a metric's, without `_f1`. `by` is frame, role, length or error."""
        if by not in ("frame", "role", "length", "error"):
            raise ValueError(f"There is no breakdown by {by!r}.")
        self.name = name
        self.by = by
        self.total = Row()
        self._matcher = Matcher(lexicon)
        self._rows: dict[str, Row] = defaultdict(Row)

    def add(self, record: Record, gold: Sequence[Frame], predicted: Sequence[Frame]) -> None:
        """Adds one sentence of `record`, with spans in its characters."""
        frames_matter = self.name != "end_to_end"
        gold_side, predicted_side = (
            error_kinds.OtherSide(record.text, frames, is_gold=is_gold, frames_matter=frames_matter)
            for frames, is_gold in ((gold, True), (predicted, False))
        )
        for match in self._matcher.match(self.name, gold, predicted):
            if match.gold:
                label = self._label(record, match, match.gold, predicted_side)
                for row in (self._rows[label], self.total):
                    row.gold += match.gold.weight
                    row.gold_credit += match.credit
            if match.predicted:
                label = self._label(record, match, match.predicted, gold_side)
                for row in (self._rows[label], self.total):
                    row.predicted += match.predicted.weight
                    row.predicted_credit += match.credit

    def rows(self) -> dict[str, Row]:
        """Lengths and errors in their fixed order. Frames and roles by gold weight, most first."""
        order: Sequence[str]
        if self.by == "length":
            order = list(LENGTHS.values())
        elif self.by == "error":
            order = error_kinds.KINDS
        else:
            rows = self._rows
            order = sorted(rows, key=lambda name: (-rows[name].gold, -rows[name].predicted, name))
        return {label: self._rows[label] for label in order if label in self._rows}

    def to_json(self) -> dict[str, Any]:
        return {
            "metric": self.name,
            "by": self.by,
            "rows": [{"name": label, **row.to_json()} for label, row in self.rows().items()],
            "total": self.total.to_json(),
        }

    def _label(self, record: Record, match: Match, item: Item, other: error_kinds.OtherSide) -> str:
        if self.by == "frame":
            return item.frame or NO_FRAME
        if self.by == "role":
            return item.role or NO_ROLE
        if self.by == "length":
            length = max(_count_tokens(record, item.pieces), 1)
            return LENGTHS[max(least for least in LENGTHS if least <= length)]
        if not (match.gold and match.predicted):
            return other.explain(item)
        if self.name.endswith("_partial") and match.gold.frame != match.predicted.frame:
            return error_kinds.RELATED_FRAME
        return error_kinds.CORRECT


def _count_tokens(record: Record, pieces: Pieces) -> int:
    """The gold tokens that the pieces touch, or their words if the gold has no tokens."""
    tokens = record.token_spans
    if tokens is None:
        return len(covered_text(record.text, pieces).split())
    return sum(
        bisect_left(tokens, end, key=itemgetter(0)) - bisect_right(tokens, start, key=itemgetter(1))
        for start, end in pieces
    )
