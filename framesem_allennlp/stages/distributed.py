"""Lets AllenNLP's `distributed` setting work as it is, without `find_unused_parameters`."""

import torch
from allennlp.common.util import is_distributed


def reaching_all_parameters(loss: torch.Tensor, model: torch.nn.Module) -> torch.Tensor:
    """The same loss. Processes exchange every gradient, though a batch may not use every weight."""
    if not (model.training and is_distributed()):
        return loss
    return loss + 0 * sum(each.flatten()[:1].sum() for each in model.parameters())
