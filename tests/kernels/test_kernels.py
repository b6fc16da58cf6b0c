"""Each compiled kernel against its plain twin, and the twins against torch's own layers."""

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from framesem_allennlp.encoders.bilstm import BiLstm
from framesem_allennlp.encoders.target_lstm import TargetLstm
from framesem_allennlp.kernels import segment_scorer
from framesem_allennlp.kernels.backend import MASKED
from framesem_allennlp.kernels.endpoint_scores import (
    SpanParts,
    compiled_score_endpoints,
    plain_score_endpoints,
)
from framesem_allennlp.kernels.fixed_weights import fixed_weights
from framesem_allennlp.kernels.label_sums import sum_over_labels
from framesem_allennlp.kernels.linear import RepeatedRows, SummedRows, compiled_linear
from framesem_allennlp.kernels.lstm_cell import LstmWeights
from framesem_allennlp.kernels.segment_scorer import (
    Lookup,
    SpanPart,
    compiled_score_segments,
    plain_score_segments,
)
from framesem_allennlp.kernels.sequence_lstm import compiled_packed_lstm, plain_packed_lstm
from framesem_allennlp.kernels.span_layout import SpanLayout
from framesem_allennlp.kernels.span_lstm import SpanLstm

# Whole tiles, half tiles and left-over columns.
SIZES = [1, 7, 32, 64, 101]


@pytest.fixture(autouse=True)
def seeded_and_exact(monkeypatch):
    torch.manual_seed(0)
    monkeypatch.setenv("FRAMESEM_KERNELS", "exact")


def assert_twins(compiled, plain, inputs):
    assert_close(compiled, plain, atol=1e-4, rtol=1e-4)
    weights = torch.randn_like(plain)
    gradients = [torch.autograd.grad(each, inputs, weights) for each in (compiled, plain)]
    assert_close(*gradients, atol=5e-4, rtol=1e-3)


def torch_lstm(weights, inputs):
    """The states of torch's own LSTM with our weights, over one sequence (steps, size)."""
    lstm = torch.nn.LSTM(weights.input.size(1), weights.recurrence.size(1))
    state = [weights.input, weights.recurrence, weights.bias, torch.zeros_like(weights.bias)]
    lstm.load_state_dict(dict(zip(lstm.state_dict(), state, strict=True)))
    return lstm(inputs)[0]


@pytest.mark.parametrize("columns", SIZES)
@pytest.mark.parametrize("rows", [0, 1, 6, 131])
def test_the_linear_layer(rows, columns):
    shapes = [(rows, 37), (columns, 37), (columns,)]
    inputs = [torch.randn(shape, requires_grad=True) for shape in shapes]

    assert_twins(compiled_linear(*inputs), torch.nn.functional.linear(*inputs), inputs)


@pytest.mark.parametrize("hidden", SIZES)
@pytest.mark.parametrize(("lengths", "max_width"), [([1], 20), ([9, 1, 4, 6], 5), ([23, 7], 20)])
def test_the_span_lstm(hidden, lengths, max_width):
    lstm, layout = SpanLstm(5, hidden), SpanLayout(lengths, max_width)
    tokens = torch.randn(len(lengths), max(lengths), 5, requires_grad=True)
    plain = lstm.plain(tokens, layout)

    assert_twins(lstm.compiled(tokens, layout), plain, [tokens, *lstm.parameters()])
    with torch.no_grad():
        assert_close(lstm.compiled(tokens, layout), plain)


def test_a_span_is_a_bilstm_over_its_own_tokens():
    lstm, layout = SpanLstm(5, 6), SpanLayout([3, 5], 4)
    tokens = torch.randn(2, 5, 5)

    spans = lstm(tokens, layout)

    assert len(spans) == (3 + 2 + 1) + (5 + 4 + 3 + 2)
    for span, row, start, end in zip(spans, layout.rows, layout.starts, layout.ends, strict=True):
        span_tokens = tokens[row, start:end]
        ends = [
            torch_lstm(lstm.rightward, span_tokens)[-1],
            torch_lstm(lstm.leftward, span_tokens.flip(0))[-1],
        ]
        assert_close(span, torch.cat(ends))


@pytest.mark.parametrize("hidden", SIZES)
@pytest.mark.parametrize("scale", [1, 100])
@pytest.mark.parametrize("directions", [1, 2])
def test_the_packed_lstm_also_when_saturated(hidden, scale, directions):
    weights = torch.nn.ModuleList(LstmWeights(5, hidden) for _ in range(directions))
    counts = np.array([13, 13, 6, 5, 1, 1])
    inputs = (scale * torch.randn(counts.sum(), 5)).requires_grad_()
    twins = (each(inputs, counts, *weights) for each in (compiled_packed_lstm, plain_packed_lstm))

    assert_twins(*twins, [inputs, *weights.parameters()])


def test_a_diverged_model_gives_nan_and_not_a_number_that_hides_it():
    states = compiled_packed_lstm(torch.full((2, 2), torch.nan), np.ones(2, int), LstmWeights(2, 4))

    assert states.isnan().all()
    assert sum_over_labels(torch.tensor([[1.0, torch.nan, 3.0]])).isnan().all()


def test_padding_does_not_reach_the_bilstm():
    lstm, inputs, lengths = BiLstm(5, 6), torch.randn(3, 7, 5), [4, 1, 7]

    states = lstm(inputs, torch.arange(7) < torch.tensor(lengths)[:, None])

    for row, length in enumerate(lengths):
        sequence, layer = inputs[row, :length], lstm.layers[0]
        rightward = torch_lstm(layer.rightward.weights, sequence)
        leftward = torch_lstm(layer.leftward.weights, sequence.flip(0)).flip(0)
        assert_close(states[row, :length], torch.cat([rightward, leftward], dim=-1))


@pytest.mark.parametrize("layers", [1, 2])
@pytest.mark.parametrize("kernels", ["exact", "plain"])
def test_rows_that_share_a_sentence_are_read_as_if_each_had_its_copy(layers, kernels, monkeypatch):
    monkeypatch.setenv("FRAMESEM_KERNELS", kernels)
    lstm, sentences, per_row = BiLstm(8, 21, layers), torch.randn(3, 9, 5), torch.randn(5, 9, 3)
    numbers = np.array([2, 0, 2, 1, 2])
    mask = torch.arange(9) < torch.tensor([9, 1, 6])[numbers, None]

    with torch.no_grad():
        places = 9 * numbers[:, None] + np.arange(9)
        shared = lstm.read_repeated(sentences.flatten(0, 1), places, per_row, mask)
        copied = lstm(torch.cat([sentences[numbers], per_row], dim=-1), mask)

    assert_close(shared[mask], copied[mask])


def test_rows_that_share_a_part_pass_their_gradient_on():
    shapes = [(2, 5), (3, 4), (6, 9)]
    shared, per_row, weight = inputs = [torch.randn(x, requires_grad=True) for x in shapes]
    places = np.array([1, 0, 1])

    outputs = compiled_linear(RepeatedRows(shared, places, per_row), weight)

    assert_twins(outputs, torch.cat([shared[places], per_row], dim=1) @ weight.T, inputs)


@pytest.mark.parametrize("kernels", ["exact", "plain"])
@pytest.mark.parametrize("size", [7, 101])
def test_rows_that_are_sums_are_multiplied_by_their_terms(size, kernels, monkeypatch):
    monkeypatch.setenv("FRAMESEM_KERNELS", kernels)
    shapes = [(4, 5), (size, 5), (size,)]
    table, weight, bias = inputs = [torch.randn(x, requires_grad=True) for x in shapes]
    ids = np.array([[0, 0, 3], [2, 1, 0]])

    outputs = compiled_linear(SummedRows(table, ids), weight, bias)

    assert_twins(outputs, table[ids].sum(dim=1) @ weight.T + bias, inputs)


@torch.no_grad()
@pytest.mark.parametrize("hidden", [3, 21])
def test_an_lstm_that_adds_up_its_own_inputs_reads_their_sums(hidden):
    weights, table = [LstmWeights(5, hidden), LstmWeights(5, hidden)], torch.randn(4, 5)
    counts, ids = np.array([3, 2, 2, 1]), torch.randint(4, (8, 3)).numpy()

    states = compiled_packed_lstm(SummedRows(table, ids), counts, *weights)

    assert_close(states, plain_packed_lstm(table[ids].sum(dim=1), counts, *weights))


@torch.no_grad()
def test_weights_are_packed_once_only_while_they_are_fixed():
    lstm, inputs, mask = BiLstm(5, 6), torch.randn(2, 3, 5), torch.ones(2, 3, dtype=torch.bool)
    before, kept = lstm(inputs, mask), {}
    with fixed_weights(kept):
        assert lstm(inputs, mask).equal(before)
    count = len(kept)

    lstm.layers[0].leftward.weights.input.neg_()

    assert not lstm(inputs, mask).allclose(before)
    with fixed_weights(kept):
        assert lstm(inputs, mask).equal(before)
    assert len(kept) == count


@pytest.mark.parametrize("labels", SIZES)
@pytest.mark.parametrize("shift", [0, -300])
def test_the_sum_over_labels(labels, shift):
    scores = 20 * torch.randn(9, labels) + shift
    scores[::2, 3:] = MASKED
    scores.requires_grad_()

    assert_twins(sum_over_labels(scores), scores.logsumexp(dim=-1), [scores])


def test_the_target_lstm_reads_one_token_on_each_side_within_the_sentence():
    lstm, tokens = TargetLstm(5, 6), torch.randn(2, 8, 5)
    extents = np.array([[0, 1], [2, 5], [3, 4]])

    states = lstm(tokens, np.array([0, 0, 1]), extents, np.array([8, 8, 4]))

    windows = [tokens[0, 0:2], tokens[0, 1:6], tokens[1, 2:4]]
    assert_close(states, torch.stack([torch_lstm(lstm.lstm.weights, x)[-1] for x in windows]))


@pytest.mark.parametrize("hidden", SIZES)
@pytest.mark.parametrize("lookups", [0, 2])
def test_the_segment_scorer(hidden, lookups, monkeypatch):
    # The plain twin's blocks then have from one span to all of them.
    monkeypatch.setattr(segment_scorer, "_CPU_BLOCK_FLOATS", 1800)
    layout, counts = SpanLayout([4, 1, 26], 3), np.array([2, 19, 1])
    shapes = [
        (layout.size + 2, 40),
        (hidden, 40),
        (3, 19, hidden),
        (hidden,),
        (4, hidden),
        (7, hidden),
    ]
    inputs = [(0.3 * torch.randn(shape)).requires_grad_() for shape in shapes[: 4 + lookups]]
    ids = np.arange(layout.size)
    spans = SpanPart(*inputs[:2], [Lookup(table, ids % len(table)) for table in inputs[4:]])

    compiled = compiled_score_segments(spans, *inputs[2:4], layout, counts)

    assert_twins(compiled, plain_score_segments(spans, *inputs[2:4], layout, counts), inputs)
    assert (compiled > -1e6).sum(dim=1).tolist() == counts[layout.rows].tolist()


def test_the_plain_segment_scorer_neither_builds_nor_keeps_spans_by_labels_by_hidden(monkeypatch):
    monkeypatch.setattr(segment_scorer, "_CPU_BLOCK_FLOATS", 20_000)
    layout, counts = SpanLayout([20, 20], 10), np.array([30, 30])
    shapes = [(layout.size, 8), (40, 8), (2, 30, 40), (40,)]
    vectors, projection, *rest = [torch.randn(x, requires_grad=True) for x in shapes]
    whole_bytes = 4 * layout.size * 30 * 40

    with torch.profiler.profile(profile_memory=True) as profile:
        plain_score_segments(SpanPart(vectors, projection), *rest, layout, counts).sum().backward()

    events = sorted(profile.events(), key=lambda event: event.time_range.end)
    in_use = np.cumsum([event.self_cpu_memory_usage for event in events])
    assert 4 * 20_000 < in_use.max() < whole_bytes / 2


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("share", [1, 0.02])
def test_the_endpoint_scorer(size, share):
    layout, counts = SpanLayout([4, 1, 26], 3), np.array([2, 70, 1])
    table, roles = inputs = [
        torch.randn(x, requires_grad=True) for x in [(66, size), (3, 70, size)]
    ]
    spans = SpanParts(table, layout)
    kept = torch.rand(layout.size, 70) < share

    twins = (compiled_score_endpoints, plain_score_endpoints)

    assert_twins(*(kept * score(spans, roles, layout, counts) for score in twins), inputs)


def test_gradients_are_right_when_most_spans_have_none():
    lstm, layout, counts = SpanLstm(5, 20), SpanLayout([9, 30, 4], 8), np.array([3, 3, 2])
    shapes = [(3, 30, 5), (24, 40), (3, 3, 24), (24,)]
    tokens, projection, *rest = inputs = [torch.randn(x, requires_grad=True) for x in shapes]
    kept = torch.rand(layout.size, 3) < 0.02
    # The last row has no gradient at all.
    kept[layout.row_offsets[2] :] = False

    twins = [
        kept * score(SpanPart(encode(tokens, layout), projection), *rest, layout, counts)
        for encode, score in [
            (lstm.compiled, compiled_score_segments),
            (lstm.plain, plain_score_segments),
        ]
    ]

    assert_twins(*twins, [*inputs, *lstm.parameters()])
