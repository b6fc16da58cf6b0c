"""What kernels do unless FRAMESEM_KERNELS=exact: round factors, and sample spans."""

import numpy as np
import pytest
import torch

from framesem_allennlp.kernels.lanes import HAS_VNNI
from framesem_allennlp.kernels.linear import RepeatedRows, compiled_linear
from framesem_allennlp.kernels.matrix_product import pack
from framesem_allennlp.kernels.rounding import round_columns, round_rows
from framesem_allennlp.kernels.score_kernels import sample_spans
from framesem_allennlp.kernels.span_layout import SpanLayout
from framesem_allennlp.kernels.span_lstm import SpanLstm

LENGTHS = [1, 2, 7, 32, 33, 134]


@pytest.fixture(autouse=True)
def seeded_and_approximate(monkeypatch):
    torch.manual_seed(0)
    monkeypatch.delenv("FRAMESEM_KERNELS", raising=False)


def of_all_sizes(rows, length):
    """Rows from 1e-12 to 1e12."""
    return torch.randn(rows, length) * torch.logspace(-12, 12, rows)[:, None]


def assert_near_product(result, left, right):
    left, right = left.detach().double(), right.detach().double()
    lengths = left.norm(dim=1, keepdim=True) * right.norm(dim=0)
    assert ((result - left @ right).abs() <= 1e-4 * lengths).all()


@pytest.mark.parametrize("length", LENGTHS)
@pytest.mark.parametrize("by_column", [False, True])
def test_a_rounded_vector_is_within_half_a_step_of_the_vector(length, by_column):
    vectors = of_all_sizes(19, length).numpy()

    words = round_columns(vectors.T.copy()).T.copy() if by_column else round_rows(vectors)

    pairs, steps = words.view(np.int16).reshape(19, -1, 2)[:, :-1], words[:, -1:]
    integers = pairs.transpose(0, 2, 1).reshape(19, -1)
    assert np.abs(integers[:, :length] - vectors / steps).max() < 0.51
    assert not integers[:, length:].any()
    assert np.linalg.norm(integers, axis=1) == pytest.approx(32767, abs=6)


@pytest.mark.parametrize("length", LENGTHS)
@pytest.mark.parametrize("columns", [1, 32, 101])
@pytest.mark.parametrize("make", [torch.randn, of_all_sizes])
def test_a_product_and_its_gradients_err_by_a_small_share_of_the_factors(length, columns, make):
    inputs = make(131, length).requires_grad_()
    weight, gradient = torch.randn(columns, length, requires_grad=True), torch.randn(131, columns)

    outputs = compiled_linear(inputs, weight)
    outputs.backward(gradient)

    assert_near_product(outputs, inputs, weight.T)
    assert_near_product(inputs.grad, gradient, weight)
    assert_near_product(weight.grad, gradient.T, inputs)


def test_rows_with_a_shared_part_err_as_little():
    shared, per_row, weight = torch.randn(4, 33), torch.randn(50, 7), torch.randn(70, 40)
    places = np.arange(50) % 4

    outputs = compiled_linear(RepeatedRows(shared, places, per_row), weight)

    assert_near_product(outputs, torch.cat([shared[places], per_row], dim=1), weight.T)


@pytest.mark.parametrize("vector", [torch.ones(4096), -torch.ones(4096), torch.eye(9)[4]])
def test_the_greatest_sums_do_not_overflow(vector):
    assert_near_product(compiled_linear(vector[None], vector[None]), vector[None], vector[:, None])


def test_zeros_give_the_bias_and_a_row_that_diverged_shows():
    inputs, bias = torch.zeros(3, 5), torch.randn(4)
    inputs[1, 2], inputs[2, 4] = torch.nan, torch.inf

    outputs = compiled_linear(inputs, torch.randn(4, 5), bias)

    assert outputs[0].equal(bias)
    assert not outputs[1:].isfinite().any()


def test_a_row_does_not_depend_on_its_batch():
    inputs, weight = of_all_sizes(13, 37), torch.randn(70, 37)

    alone = torch.cat([compiled_linear(row[None], weight) for row in inputs])

    assert compiled_linear(inputs, weight).equal(alone)


@pytest.mark.parametrize("hidden", [7, 32])
def test_errors_do_not_grow_over_the_steps_of_an_lstm(hidden):
    lstm, layout = SpanLstm(24, hidden), SpanLayout([40, 3, 17], 40)
    tokens = torch.randn(3, 40, 24, requires_grad=True)
    gradient, inputs = torch.randn(layout.size, 2 * hidden), [tokens, *lstm.parameters()]

    twins = [
        [spans, *torch.autograd.grad(spans, inputs, gradient)]
        for spans in (lstm.compiled(tokens, layout), lstm.plain(tokens, layout))
    ]

    for near, exact in zip(*twins, strict=True):
        assert (near - exact).norm() < 5e-4 * exact.norm()


def test_only_processors_that_gain_by_it_round(monkeypatch):
    assert pack(torch.ones(2, 3)).dtype == (np.int32 if HAS_VNNI else np.float32)

    monkeypatch.setenv("FRAMESEM_KERNELS", "exact")
    assert pack(torch.ones(2, 3)).dtype == np.float32


def test_a_few_small_gradients_stand_for_the_many_and_the_total_is_kept(monkeypatch):
    # As early in training: one gold segment, against thousands that are each unlikely.
    gradient = torch.rand(5000, 4) / 10_000
    gradient[7, 2] = -gradient.sum()

    spans, shares = sample_spans(gradient, 1e-2)

    assert len(spans) == pytest.approx(100, abs=2)
    assert shares[spans == 7].tolist() == gradient[7:8].tolist()
    assert shares.sum() == pytest.approx(gradient.sum().item(), abs=0.006)
    assert shares[spans > 2500].sum() == pytest.approx(gradient[2501:].sum().item(), abs=0.011)

    monkeypatch.setenv("FRAMESEM_KERNELS", "exact")
    assert np.array_equal(sample_spans(gradient, 1e-2)[1], gradient)


def test_spans_with_no_gradient_are_passed_over_but_a_nan_is_not():
    gradient = torch.zeros(3, 2)
    assert sample_spans(gradient, 1e-3)[0].tolist() == []

    gradient[0, 0], gradient[2, 1] = 1, torch.nan
    assert sample_spans(gradient, 1e-3)[0].tolist() == [0, 2]
