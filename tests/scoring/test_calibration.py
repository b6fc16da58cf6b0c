import random

import pytest

from framesem_allennlp.annotations import Argument, Frame, Sentence
from framesem_allennlp.scoring.calibration import (
    Calibration,
    argument_outcomes,
    calibration_error,
    frame_outcomes,
)


def test_fitting_recovers_the_line_and_removes_the_error():
    chance, truth = random.Random(0), Calibration(0.5, -0.4)
    scores = [chance.random() for _ in range(20_000)]
    outcomes = [(score, chance.random() < truth(score)) for score in scores]

    fitted = Calibration.fit(outcomes)

    assert (fitted.slope, fitted.intercept) == pytest.approx((0.5, -0.4), abs=0.04)
    assert calibration_error(outcomes) > 0.1
    assert calibration_error([(fitted(score), right) for score, right in outcomes]) < 0.02


@pytest.mark.parametrize("outcomes", [[], [(1.0, True)] * 50, [(0.9, False), (0.1, True)]])
def test_degenerate_outcomes_keep_scores_finite_and_in_order(outcomes):
    fitted = Calibration.fit(outcomes)

    assert 0 <= fitted(0.0) < fitted(0.5) < fitted(1.0) <= 1


def test_the_error_weighs_each_bin_by_its_count():
    outcomes = [(0.95, True), (0.95, True), (0.95, False), (0.25, False)]

    assert calibration_error(outcomes) == pytest.approx((3 * (0.95 - 2 / 3) + 0.25) / 4)


def test_outcomes_need_the_right_target_frame_role_and_span():
    donor, theme = Argument("Donor", ((0, 1),), score=0.7), Argument("Theme", ((2, 3),), score=0.6)
    gold = [Sentence(("a",) * 4, (Frame(((1, 2),), "Giving", arguments=(donor,)),))]
    guesses = (
        Frame(((1, 2),), "Giving", arguments=(donor, theme), score=0.9),
        Frame(((1, 2),), "Motion", arguments=(theme,), score=0.8),
        Frame(((1, 2),), score=0.5),
        Frame(((3, 4),), score=0.4),
    )
    predicted = [Sentence(gold[0].tokens, guesses)]

    assert list(frame_outcomes(gold, predicted)) == [
        (0.9, True),
        (0.8, False),
        (0.5, True),
        (0.4, False),
    ]
    assert list(argument_outcomes(gold, predicted)) == [(0.7, True), (0.6, False)]
