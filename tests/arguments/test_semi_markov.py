"""Each algorithm against a list of every segmentation of short sentences."""

import random
from dataclasses import dataclass

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from framesem_allennlp.arguments.losses import recall_oriented_cost, segmentation_loss
from framesem_allennlp.arguments.segments import (
    NULL,
    GoldSegments,
    Segment,
    best_segments,
    pieces_by_label,
)
from framesem_allennlp.kernels.label_sums import sum_over_labels
from framesem_allennlp.kernels.partition import (
    compiled_log_partition,
    log_partition,
    plain_log_partition,
    segment_marginals,
)
from framesem_allennlp.kernels.score_kernels import mask_absent_labels
from framesem_allennlp.kernels.span_layout import SpanLayout
from framesem_allennlp.kernels.viterbi import compiled_viterbi, plain_viterbi

LABELS = 3


def segmentations(length, max_width, start=0):
    if start == length:
        yield ()
    for end in range(start + 1, min(start + max_width, length) + 1):
        for rest in segmentations(length, max_width, end):
            for label in range(LABELS):
                yield ((start, end, label), *rest)


def arguments_of(segmentation):
    return {segment for segment in segmentation if segment[2] != NULL}


@dataclass
class Case:
    layout: SpanLayout
    scores: torch.Tensor
    options: list
    gold: list

    def totals(self, row, scores):
        """The score of each of the row's segmentations (Eq. 1)."""
        table = scores.tolist()
        return torch.tensor(
            [
                sum(
                    table[self.layout.index(row, start, end)][label] for start, end, label in option
                )
                for option in self.options[row]
            ]
        )

    def gold_segments(self):
        return GoldSegments(
            [[Segment(*each) for each in row_segments] for row_segments in self.gold], self.layout
        )

    def true_costs(self, row, recall_cost):
        """Eq. 10."""
        gold = self.gold[row]
        return torch.tensor(
            [
                recall_cost * len(gold - arguments_of(option)) + len(arguments_of(option) - gold)
                for option in self.options[row]
            ]
        )


@pytest.fixture(params=range(8))
def case(request):
    chance = random.Random(request.param)
    torch.manual_seed(request.param)
    lengths = [chance.randint(1, 5) for _ in range(3)]
    layout = SpanLayout(lengths, chance.randint(1, 5))
    options = [list(segmentations(length, layout.max_width)) for length in lengths]
    gold = [arguments_of(chance.choice(of_row)) for of_row in options]
    return Case(layout, 2 * torch.randn(layout.size, LABELS), options, gold)


@pytest.fixture(params=["compiled", "plain"], autouse=True)
def kernels(request, monkeypatch):
    monkeypatch.setenv("FRAMESEM_KERNELS", request.param)


def test_the_partition_function_sums_every_segmentation(case):
    expected = [case.totals(row, case.scores).logsumexp(0) for row in range(3)]

    assert_close(log_partition(sum_over_labels(case.scores), case.layout), torch.stack(expected))


def test_a_marginal_sums_the_segmentations_that_hold_the_segment(case):
    expected = torch.zeros_like(case.scores).numpy()
    for row, options in enumerate(case.options):
        chances = case.totals(row, case.scores).softmax(0).tolist()
        for option, chance in zip(options, chances, strict=True):
            for start, end, label in option:
                expected[case.layout.index(row, start, end), label] += chance

    assert_close(segment_marginals(case.scores, case.layout).numpy(), expected)


def test_decoding_finds_the_best_segmentation_and_its_marginals(case):
    marginals = segment_marginals(case.scores, case.layout)

    for row, found in enumerate(best_segments(case.scores, case.layout)):
        best = case.options[row][case.totals(row, case.scores).argmax()]
        assert {segment[:3] for segment in found} == arguments_of(best)
        for start, end, label, probability in found:
            expected = marginals[case.layout.index(row, start, end), label].item()
            assert probability == pytest.approx(expected, abs=1e-6)


def test_the_cost_of_the_segments_adds_up_to_that_of_the_segmentation(case):
    gold = case.gold_segments()
    of_label, of_span = recall_oriented_cost(gold, LABELS, 2.5)
    cost = of_label + of_span[:, None]
    cost[gold.labels > NULL, gold.labels[gold.labels > NULL]] = 0

    for row in range(3):
        assert_close(case.totals(row, cost), case.true_costs(row, 2.5))


@pytest.mark.parametrize("recall_cost", [None, 2.0])
def test_the_loss_is_equation_8(case, recall_cost):
    gold = case.gold_segments()
    cost = recall_cost and recall_oriented_cost(gold, LABELS, recall_cost)

    for row, loss in enumerate(segmentation_loss(case.scores, case.layout, gold, cost)):
        totals = case.totals(row, case.scores)
        is_right = case.true_costs(row, 1.0) == 0
        margins = case.true_costs(row, recall_cost) if recall_cost else 0
        assert_close(loss, (totals + margins).logsumexp(0) - totals[is_right].logsumexp(0))


def test_a_row_alone_gives_what_it_gives_in_a_batch(case):
    together = log_partition(case.scores[:, 0], case.layout)
    decoded = best_segments(case.scores, case.layout)

    for row, length in enumerate(case.layout.lengths):
        alone = SpanLayout([length], case.layout.max_width)
        scores = case.scores[case.layout.rows == row]
        assert_close(log_partition(scores[:, 0], alone)[0], together[row])
        assert [x[:3] for x in best_segments(scores, alone)[0]] == [x[:3] for x in decoded[row]]


@pytest.mark.parametrize("seed", range(3))
def test_the_twins_agree_on_long_sentences(seed):
    torch.manual_seed(seed)
    layout = SpanLayout([70, 1, 33, 20, 21], 20)
    scores = torch.randn(layout.size, requires_grad=True)
    weights = torch.randn(5)

    compiled, plain = compiled_log_partition(scores, layout), plain_log_partition(scores, layout)

    assert_close(compiled, plain)
    gradients = [torch.autograd.grad(each, scores, weights) for each in (compiled, plain)]
    assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("scale", [1, 30])
def test_the_decoders_agree_on_long_sentences_with_any_number_of_labels(scale):
    torch.manual_seed(scale)
    layout, counts = SpanLayout([70, 1, 33, 20, 21], 20), np.array([3, 40, 16, 17, 1])
    scores = mask_absent_labels(scale * torch.randn(layout.size, 40), layout, counts)

    compiled, plain = compiled_viterbi(scores, layout), plain_viterbi(scores.double(), layout)

    assert compiled.places.tolist() == plain.places.tolist()
    assert_close(compiled.probabilities.copy(), plain.probabilities, check_dtype=False)


@pytest.mark.parametrize("scale", [10_000.0, -10_000.0])
@pytest.mark.parametrize("gold", [[], [Segment(0, 1, 1)]])
@pytest.mark.parametrize("length", [1, 30])
def test_extreme_scores_give_a_finite_loss_and_gradient(scale, gold, length):
    torch.manual_seed(0)
    layout = SpanLayout([length], 20)
    scores = (scale * torch.randn(layout.size, LABELS).sign()).requires_grad_()
    segments = GoldSegments([gold], layout)

    loss = segmentation_loss(scores, layout, segments, recall_oriented_cost(segments, LABELS, 2))
    loss.sum().backward()

    assert 0 <= loss.item() < 1e6
    assert scores.grad.isfinite().all()


def test_a_wide_argument_is_cut_and_an_overlapping_one_is_left_out():
    layout = SpanLayout([8], 3)

    gold = GoldSegments([[Segment(1, 8, 2), Segment(0, 2, 1)]], layout)

    allowed = {
        (start, end): label
        for start, end, label in zip(layout.starts, layout.ends, gold.labels, strict=True)
        if label >= NULL
    }
    assert allowed == {(0, 1): NULL, (1, 4): 2, (4, 7): 2, (7, 8): 2}


@pytest.mark.parametrize(
    ("threshold", "expected"),
    [(0.0, [(0, 1), (2, 4), (6, 7)]), (0.7, [(0, 1), (6, 7)]), (0.95, [(0, 1)])],
)
def test_adjacent_segments_are_joined_and_unlikely_extra_pieces_dropped(threshold, expected):
    role = [Segment(0, 1, 1, 0.9), Segment(2, 3, 1, 0.8), Segment(3, 4, 1, 0.6)]
    other = Segment(4, 6, 2, 0.1)

    pieces = pieces_by_label([*role, other, Segment(6, 7, 1, 0.7)], extra_piece_threshold=threshold)

    assert [piece[:2] for piece in pieces[1]] == expected
    assert pieces[2] == [other]
