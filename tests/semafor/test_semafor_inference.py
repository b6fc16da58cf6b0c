"""SEMAFOR's sums and decoders, each against enumeration."""

import random
from itertools import combinations, product

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from framesem_allennlp.errors import FramesemError
from framesem_allennlp.kernels.hashed_weights import HashedWeights, LabelHashes
from framesem_allennlp.semafor.hashing import ABSENT
from framesem_allennlp.semafor.latent_sum import add_terms
from framesem_allennlp.semafor.role_assignment import (
    Option,
    best_for_each_role,
    best_without_overlap,
)


def random_options(seed):
    chance = random.Random(seed)
    spans = list(combinations(range(chance.randint(2, 8)), 2))
    # Whole numbers make ties.
    draw = chance.uniform if seed % 2 else chance.randint
    return [
        Option(role, *span, draw(-1, 3))
        for role in range(chance.randint(1, 4))
        for span in chance.sample(spans, chance.randint(0, min(5, len(spans))))
    ]


def assignments(options):
    roles = {each.role for each in options}
    for choice in product(*([None, *(x for x in options if x.role == role)] for role in roles)):
        yield [each for each in choice if each]


def overlaps(chosen):
    return any(x.start < y.end and y.start < x.end for x, y in combinations(chosen, 2))


def total(chosen):
    return sum(each.gain for each in chosen)


@pytest.mark.parametrize("decode", [best_for_each_role, best_without_overlap])
def test_a_decoder_finds_the_best_of_all_assignments(decode):
    for seed in range(300):
        options = random_options(seed)
        allowed = [
            sorted(each)
            for each in assignments(options)
            if decode is best_for_each_role or not overlaps(each)
        ]

        chosen = decode(options)

        assert sorted(chosen) in allowed, seed
        assert total(chosen) == pytest.approx(max(map(total, allowed))), seed


def test_joint_decoding_gives_up_the_best_span_for_two_lesser_ones():
    whole, left, right = Option(0, 0, 4, 3), Option(0, 0, 2, 2), Option(1, 2, 4, 2)

    assert sorted(best_for_each_role([whole, left, right])) == [whole, right]
    assert best_without_overlap([whole, left, right]) == [left, right]


@pytest.mark.parametrize(("count", "warns"), [(8, False), (32, True)])
def test_too_many_competing_roles_end_the_exact_search_with_a_warning(count, warns, caplog):
    options = [Option(role, x, x + 1, 99 - role) for role in range(count) for x in range(count)]

    chosen = best_without_overlap(options)

    assert sorted(each.role for each in chosen) == list(range(count)) and not overlaps(chosen)
    assert ("may not be the best set" in caplog.text) == warns


@pytest.mark.parametrize("scale", [1, 1000])
def test_the_latent_sum_and_its_gradient_are_those_of_listing_the_terms(scale):
    torch.manual_seed(0)
    totals, terms = ((scale * torch.randn(size)).requires_grad_() for size in (6, 20))
    places, weights = torch.randint(5, (20,)), torch.randn(6)
    expected = torch.stack(
        [torch.cat([totals[x, None], terms[places == x]]).logsumexp(0) for x in range(6)]
    )

    found = add_terms(totals, terms, places)

    assert_close(found, expected)
    gradients = [torch.autograd.grad(x @ weights, [totals, terms]) for x in (found, expected)]
    assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("kernels", ["compiled", "plain"])
def test_hashed_weights_add_one_weight_for_each_feature_and_view(kernels, monkeypatch):
    monkeypatch.setenv("FRAMESEM_KERNELS", kernels)
    chance = np.random.default_rng(0)
    features = chance.integers(2**30, size=(5, 4), dtype=np.int32)
    features[1, 2:] = ABSENT
    groups = [chance.integers(2**30, size=(2, count), dtype=np.int32) for count in (3, 1)]
    weights = HashedWeights(5)
    vector = torch.nn.init.normal_(weights.vector, generator=torch.Generator().manual_seed(0))
    expected = torch.zeros(5, 3)
    for row, group in enumerate([0, 0, 1, 1, 1]):
        for feature, ((_, label), key) in product(features[row], np.ndenumerate(groups[group])):
            if feature != ABSENT:
                expected[row, label] += vector[(int(feature) + int(key)) % 32]

    found = weights(features, LabelHashes.of(groups, np.array([2, 3])))

    assert_close(found, expected)
    assert_close(*(torch.autograd.grad(x.exp().sum().log(), vector) for x in (found, expected)))


def test_a_table_larger_than_the_hashes_is_refused():
    with pytest.raises(FramesemError, match="from 1 to 30, not 40"):
        HashedWeights(40)
