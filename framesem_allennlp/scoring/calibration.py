"""How well scores serve as probabilities, and Platt scaling to make them serve better."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from framesem_allennlp.annotations import Frame, Sentence

Outcome = tuple[float, bool]
"""A prediction's score, and whether it was right."""

_CERTAIN = 1 - 1e-6
_NEWTON_STEPS = 50
_BINS = 10


@dataclass(frozen=True)
class Calibration:
    """A straight line in log odds. It keeps the order of scores, and so changes no decision."""

    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, probability: float) -> float:
        return (1 + math.tanh((self.slope * _log_odds(probability) + self.intercept) / 2)) / 2

    @classmethod
    def fit(cls, outcomes: Sequence[Outcome]) -> "Calibration":
        """Logistic regression. A unit penalty keeps it finite when every prediction is right."""
        inputs = np.array([(_log_odds(score), 1.0) for score, _ in outcomes]).reshape(-1, 2)
        right = np.array([is_right for _, is_right in outcomes])
        weights = np.zeros(2)
        for _ in range(_NEWTON_STEPS):
            chances = (1 + np.tanh(inputs @ weights / 2)) / 2
            curvature = (inputs.T * chances * (1 - chances)) @ inputs + np.eye(2)
            weights -= np.linalg.solve(curvature, inputs.T @ (chances - right) + weights)
        # Too few predictions, or too poor, may give a line that would reverse their order.
        return cls(*weights.round(4).tolist()) if weights[0] > 0 else cls()


def calibration_error(outcomes: Sequence[Outcome]) -> float:
    """The expected calibration error: the mean gap between score and accuracy, in ten bins."""
    gaps = [0.0] * _BINS
    for score, is_right in outcomes:
        gaps[min(int(score * _BINS), _BINS - 1)] += score - is_right
    return sum(map(abs, gaps)) / max(len(outcomes), 1)


def frame_outcomes(gold: Iterable[Sentence], predicted: Iterable[Sentence]) -> Iterator[Outcome]:
    """A frame is right if its target is, and its name if it has one."""
    for right, guess in _paired(gold, predicted):
        if guess.score is not None:
            yield guess.score, right is not None


def argument_outcomes(gold: Iterable[Sentence], predicted: Iterable[Sentence]) -> Iterator[Outcome]:
    """An argument's score assumes its frame, so only the arguments of right frames count."""
    for right, guess in _paired(gold, predicted):
        if right is not None:
            known = {(argument.role, *sorted(argument.spans)) for argument in right.arguments}
            for argument in guess.arguments:
                yield argument.score or 0.0, (argument.role, *argument.spans) in known


def _paired(
    gold: Iterable[Sentence], predicted: Iterable[Sentence]
) -> Iterator[tuple[Frame | None, Frame]]:
    for right, guess in zip(gold, predicted, strict=True):
        for frame in guess.frames or ():
            matches = (
                each
                for each in right.frames or ()
                if each.target == frame.target and frame.frame in (None, each.frame)
            )
            yield next(matches, None), frame


def _log_odds(probability: float) -> float:
    if not 1 - _CERTAIN < probability < _CERTAIN:
        probability = min(max(probability, 1 - _CERTAIN), _CERTAIN)
    return math.log(probability / (1 - probability))
