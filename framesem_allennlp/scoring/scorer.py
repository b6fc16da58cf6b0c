"""Running totals of every metric. docs/metrics.md gives the rules."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from framesem_allennlp.annotations import Frame
from framesem_allennlp.errors import FramesemError, suggest
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.scoring.matching import Match, Matcher

F1_NAMES = (
    "arguments",
    "arguments_strict",
    "spans",
    "full_exact",
    "full_partial",
    "frames_exact",
    "frames_partial",
    "targets",
    "end_to_end",
    "end_to_end_framed",
)
ACCURACY_NAMES = ("frame_accuracy", "frame_accuracy_ambiguous")
NAMES = (*F1_NAMES, *ACCURACY_NAMES)
MEASURES = ("precision", "recall", "f1")


class Tally(NamedTuple):
    """The credit earned, and the weight of the gold and of the predicted items."""

    credit: float
    gold: float
    predicted: float

    @classmethod
    def of(cls, matches: Iterable[Match]) -> "Tally":
        credit = gold = predicted = 0.0
        for match in matches:
            credit += match.credit
            if match.gold:
                gold += match.gold.weight
            if match.predicted:
                predicted += match.predicted.weight
        return cls(credit, gold, predicted)

    @property
    def precision(self) -> float:
        return ratio(self.credit, self.predicted)

    @property
    def recall(self) -> float:
        return ratio(self.credit, self.gold)

    @property
    def f1(self) -> float:
        return ratio(2 * self.credit, self.gold + self.predicted)


class Scorer:
    """Adds up the named metrics, sentence by sentence.

    `frame_accuracy` brings `frame_accuracy_ambiguous` with it. Names of frames and roles are not
    checked here: a role that the lexicon lacks weighs as a non-core one.
    """

    def __init__(self, lexicon: Lexicon, names: Sequence[str] = NAMES) -> None:
        for name in names:
            if name not in NAMES:
                raise FramesemError(f"There is no metric {name!r}." + suggest(name, NAMES))
        wanted = {*names, *(ACCURACY_NAMES if "frame_accuracy" in names else ())}
        self.names = tuple(name for name in NAMES if name in wanted)
        self._matcher = Matcher(lexicon)
        self.counts: dict[str, float] = {}
        """Fixed keys in a fixed order. The sum of two scorers' counts scores all their input."""
        self.reset()

    def add(self, gold: Sequence[Frame], predicted: Sequence[Frame]) -> None:
        """Scores one sentence. Both sides' spans count characters, or both count tokens."""
        for name in self.names:
            credit, gold_weight, predicted_weight = Tally.of(
                self._matcher.match(name, gold, predicted)
            )
            self.counts[f"{name}_credit"] += credit
            self.counts[f"{name}_gold"] += gold_weight
            self.counts[f"{name}_predicted"] += predicted_weight

    def tally(self, name: str, counts: Mapping[str, float] | None = None) -> Tally:
        counts = self.counts if counts is None else counts
        return Tally(*(counts[f"{name}_{field}"] for field in Tally._fields))

    def metrics(self, counts: Mapping[str, float] | None = None) -> dict[str, float]:
        """Fractions, from this scorer's counts or from a sum of several. 0 over 0 is 0."""
        metrics = {}
        for name in self.names:
            tally = self.tally(name, counts)
            if name in ACCURACY_NAMES:
                metrics[name] = tally.recall
            else:
                metrics |= {f"{name}_{measure}": getattr(tally, measure) for measure in MEASURES}
        return metrics

    def reset(self) -> None:
        self.counts = {f"{name}_{field}": 0.0 for name in self.names for field in Tally._fields}


def split_metric(metric: str) -> tuple[str, str]:
    """`spans_recall` gives `("spans", "recall")`. A bare name means its F1, or the accuracy."""
    known = {name: (name, "f1") for name in F1_NAMES}
    known |= {name: (name, "recall") for name in ACCURACY_NAMES}
    known |= {f"{name}_{measure}": (name, measure) for name in F1_NAMES for measure in MEASURES}
    if metric not in known:
        raise FramesemError(
            f"There is no metric {metric!r}."
            + (suggest(metric, known) or f" The metrics are {', '.join(NAMES)}.")
        )
    return known[metric]


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
