"""The figures that SEMAFOR's models report beside the usual ones."""

from collections.abc import Container, Sequence
from dataclasses import replace

from framesem_allennlp.annotations import Frame, Sentence, Span
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.stages.metrics import FrameMetrics

_MATCHES = ("exact", "partial")


class LemmaMetrics:
    """Frame accuracy on lemmas that a training target had, and on the others.

    The lexicon lists nearly all of the others too, so they are also scored as if it did not.
    """

    def __init__(self, lexicon: Lexicon, seen: Container[str]) -> None:
        self._seen = seen
        self._groups = {
            group: FrameMetrics(lexicon, [f"frames_{match}" for match in _MATCHES])
            for group in ("seen", "unseen", "withheld")
        }
        self._unseen_share = FrameMetrics(lexicon, ["targets"])

    def add(
        self, gold: Sequence[Sentence], predicted: Sequence[Sentence], withheld: Sequence[Sentence]
    ) -> None:
        unseen = self._only(gold, seen=False)
        self._groups["seen"].add(self._only(gold, seen=True), self._only(predicted, seen=True))
        self._groups["unseen"].add(unseen, self._only(predicted, seen=False))
        self._groups["withheld"].add(unseen, self._only(withheld, seen=False))
        self._unseen_share.add(gold, unseen)

    def get_metric(self, reset: bool) -> dict[str, float]:
        """A group with no target is left out."""
        metrics: dict[str, float] = {}
        for group, measured in self._groups.items():
            if found := measured.get_metric(reset):
                metrics |= {f"{group}_lemma_{x}": found[f"frames_{x}_recall"] for x in _MATCHES}
        if found := self._unseen_share.get_metric(reset):
            metrics["unseen_lemma_share"] = found["targets_recall"]
        return metrics

    def _only(self, sentences: Sequence[Sentence], *, seen: bool) -> list[Sentence]:
        def is_wanted(frame: Frame) -> bool:
            return ((frame.lexical_unit or "") in self._seen) == seen

        return [replace(x, frames=tuple(filter(is_wanted, x.frames or ()))) for x in sentences]


class CandidateRecall:
    """The `arguments_recall` of a model that picks the gold span whenever it is a candidate."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._oracle = FrameMetrics(lexicon, ["arguments"])

    def add(self, gold: Sequence[Sentence], candidates: Sequence[Sequence[Span]]) -> None:
        """`candidates` are those of each target in turn."""
        remaining = iter(candidates)

        def reachable(frame: Frame) -> Frame:
            spans = next(remaining)
            kept = (x for x in frame.arguments if len(x.spans) == 1 and x.spans[0] in spans)
            return replace(frame, arguments=tuple(kept))

        best = [replace(each, frames=tuple(map(reachable, each.frames or ()))) for each in gold]
        self._oracle.add(gold, best)

    def get_metric(self, reset: bool) -> dict[str, float]:
        found = self._oracle.get_metric(reset)
        return {"candidate_recall": found["arguments_recall"]} if found else {}
