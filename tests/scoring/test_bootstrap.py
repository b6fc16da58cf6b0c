from math import comb

import pytest

from framesem_allennlp.errors import FramesemError
from framesem_allennlp.scoring.bootstrap import PairedBootstrap
from framesem_allennlp.scoring.scorer import Tally

RIGHT, WRONG, LEFT_OUT = Tally(1, 1, 1), Tally(0, 1, 1), Tally(0, 0, 0)


def compare(pairs, *, samples=500, seed=0):
    bootstrap = PairedBootstrap("f1")
    for a, b in pairs:
        bootstrap.add(a, b)
    return bootstrap.compare(samples=samples, seed=seed)


def test_against_the_binomial_distribution():
    # B wins 4 sentences of 40, so its wins in a sample are binomial. The difference lies as far
    # from 4 as 4 does from 0 when there are none, or 8 and more.
    pairs = [(WRONG, RIGHT)] * 4 + [(RIGHT, RIGHT)] * 20 + [(WRONG, WRONG)] * 16
    exact = sum(comb(40, wins) * 0.1**wins * 0.9 ** (40 - wins) for wins in (0, *range(8, 41)))
    result = compare([*pairs, (LEFT_OUT, LEFT_OUT)], samples=10_000)
    assert (result.a, result.b, result.sentences) == (0.5, 0.6, 40)
    assert result.difference == pytest.approx(0.1)
    assert result.p_value == pytest.approx(exact, abs=0.008)
    assert result.interval == pytest.approx((1 / 40, 8 / 40))


def test_equal_systems_do_not_differ():
    result = compare([(RIGHT, RIGHT), (WRONG, WRONG)] * 5)
    assert (result.difference, result.interval, result.p_value) == (0, (0, 0), 1)


def test_the_p_value_is_never_zero():
    assert compare([(WRONG, RIGHT)] * 50, samples=99).p_value == 0.01


def test_the_seed_fixes_the_result_and_the_parse_options_files_only_its_sign():
    pairs = [(WRONG, RIGHT)] * 7 + [(RIGHT, WRONG)] * 4
    result = compare(pairs)
    swapped = compare([(b, a) for a, b in pairs])
    assert result == compare(pairs)
    assert result.p_value == swapped.p_value != compare(pairs, seed=1).p_value
    assert swapped.interval == pytest.approx((-result.interval[1], -result.interval[0]))


def test_one_sentence_is_too_few():
    with pytest.raises(FramesemError, match="at least two sentences"):
        compare([(WRONG, RIGHT), (LEFT_OUT, LEFT_OUT)])
