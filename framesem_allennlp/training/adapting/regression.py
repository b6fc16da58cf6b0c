"""The logistic regression that fits lessons, while the rest of the model is frozen."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch.nn.utils.rnn import pad_sequence

from framesem_allennlp.kernels.backend import MASKED
from framesem_allennlp.training.adapting.examples import Example

_ITERATIONS = 40

Bearing = list[tuple[int, int]]
"""Each lesson that bears on a choice, with the option whose score it moves."""


class Choice(NamedTuple):
    """One softmax, on one example."""

    example: Example
    features: torch.Tensor
    odds: torch.Tensor
    """(options,): the scores before these lessons."""
    wanted: torch.Tensor
    """(options,): the probabilities to learn."""
    lessons: Bearing


def solve(
    choices: Sequence[Choice], on_all: Bearing, shape: torch.Size, penalty: float
) -> torch.Tensor:
    """The lessons' weights that have the least loss, by L-BFGS. `on_all` bear on every choice."""
    if not choices:
        return torch.zeros(shape)
    # Shapes: (choices, features), and then (choices, options)
    features = torch.stack([each.features for each in choices])
    odds = pad_sequence([each.odds for each in choices], batch_first=True, padding_value=MASKED)
    wanted = pad_sequence([each.wanted for each in choices], batch_first=True)
    wanted *= torch.tensor([each.example.weight for each in choices]).unsqueeze(1)
    uses = [(row, *use) for row, each in enumerate(choices) for use in each.lessons]
    rows, ids, options = torch.tensor(uses, dtype=torch.long).reshape(-1, 3).T
    all_ids, all_options = torch.tensor(on_all, dtype=torch.long).reshape(-1, 2).T
    used, places = torch.cat([ids, all_ids]).unique(return_inverse=True)
    of_uses = features[rows]
    weights = torch.zeros(len(used), shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS(
        [weights], max_iter=_ITERATIONS, history_size=8, line_search_fn="strong_wolfe"
    )

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        own, shared = weights.index_select(0, places).split([len(ids), len(all_ids)])
        scores = odds.index_put((rows, options), (of_uses * own).sum(dim=1), accumulate=True)
        scores = scores.index_add(1, all_options, features @ shared.T)
        total = penalty / 2 * weights.square().sum() - (wanted * scores.log_softmax(dim=1)).sum()
        total.backward()
        return total

    if len(used):
        optimizer.step(loss)
    return torch.zeros(shape).index_copy(0, used, weights.detach())
