"""The path biLSTM against torch's own LSTM, run on each path alone."""

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from framesem_allennlp.arguments.path_lstm import PathLstm


def last_state(weights, steps):
    names = "weight_ih_l0", "weight_hh_l0", "bias_ih_l0", "bias_hh_l0"
    values = weights.input, weights.recurrence, weights.bias, torch.zeros_like(weights.bias)
    parameters = dict(zip(names, values, strict=True))
    return torch.func.functional_call(torch.nn.LSTM(3, 5), parameters, (steps,))[0][-1]


@pytest.mark.parametrize("kernels", ["exact", "plain"])
@pytest.mark.parametrize(
    "paths",
    [[[0]], [[2, 0], [2, 0, 3, 1], [2], [2, 0, 3], [4], [4, 5], [2, 6]]],
    ids=["one node", "two trees"],
)
def test_states_and_gradients_are_those_of_each_path_alone(paths, kernels, monkeypatch):
    monkeypatch.setenv("FRAMESEM_KERNELS", kernels)
    torch.manual_seed(1)
    lstm, nodes = PathLstm(3, 5), torch.randn(len(paths), 3, requires_grad=True)
    pull = torch.randn(len(paths), 10)

    found = lstm(nodes, np.array([[-1, *path][-2] for path in paths]))

    outward = torch.stack([last_state(lstm.outward, nodes[path]) for path in paths])
    inward = torch.stack([last_state(lstm.inward, nodes[path[::-1]]) for path in paths])
    expected = torch.cat([outward, inward], dim=-1)
    assert_close(found, expected)
    assert_close(
        *(
            torch.autograd.grad(each, [nodes, *lstm.parameters()], pull)
            for each in (found, expected)
        )
    )
