"""The paired bootstrap over sentences (Berg-Kirkpatrick, Burkett and Klein, 2012), two-sided."""

from array import array
from dataclasses import dataclass

import numpy as np

from framesem_allennlp.errors import FramesemError
from framesem_allennlp.scoring.scorer import Tally

CONFIDENCE = 0.95
# Sums of the same weights in another order differ in their last bits. Those are still ties.
_TIE = 1e-12


@dataclass(frozen=True, slots=True)
class Comparison:
    a: float
    b: float
    difference: float
    """B minus A."""
    interval: tuple[float, float]
    confidence: float
    p_value: float
    sentences: int
    samples: int
    seed: int


class PairedBootstrap:
    """Keeps six numbers for each sentence that the metric counts."""

    def __init__(self, measure: str) -> None:
        self._measure = measure
        self._tallies = array("d")

    def add(self, a: Tally, b: Tally) -> None:
        if any(a) or any(b):
            self._tallies.extend((*a, *b))

    def compare(self, *, samples: int, seed: int) -> Comparison:
        # Shape: (sentences, the three totals of A and then of B)
        tallies = np.array(self._tallies).reshape(-1, 2 * len(Tally._fields))
        sentences = len(tallies)
        if sentences < 2:
            raise FramesemError(
                f"The bootstrap needs at least two sentences, but this metric counts {sentences}."
            )
        a, b = self._scores(tallies.sum(axis=0))
        generator = np.random.default_rng(seed)
        differences = np.empty(samples)
        for sample in range(samples):
            draws = np.bincount(generator.integers(sentences, size=sentences), minlength=sentences)
            sampled_a, sampled_b = self._scores(draws @ tallies)
            differences[sample] = sampled_b - sampled_a
        # Samples centre on the observed difference. Moved to zero, they are the null distribution.
        extreme = int(np.count_nonzero(np.abs(differences - (b - a)) >= abs(b - a) - _TIE))
        low, high = np.quantile(differences, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).tolist()
        return Comparison(
            a=a,
            b=b,
            difference=b - a,
            interval=(low, high),
            confidence=CONFIDENCE,
            p_value=(extreme + 1) / (samples + 1),
            sentences=sentences,
            samples=samples,
            seed=seed,
        )

    def _scores(self, totals: np.ndarray) -> tuple[float, float]:
        a, b = (getattr(Tally(*half), self._measure) for half in totals.reshape(2, -1).tolist())
        return a, b
