"""The softmax-margin loss (Eq. 8 to 11). Log loss is the same loss with no cost."""

import numpy as np
import torch

from framesem_allennlp.arguments.segments import FORBIDDEN, NULL, GoldSegments
from framesem_allennlp.kernels.backend import masked
from framesem_allennlp.kernels.label_sums import sum_over_labels
from framesem_allennlp.kernels.partition import log_partition
from framesem_allennlp.kernels.span_layout import SpanLayout


def recall_oriented_cost(gold: GoldSegments, label_count: int, recall_cost: float) -> torch.Tensor:
    """Eq. 11, with the shape (spans, labels).

    A wrong role is one false positive, and a wrong segment takes the blame for each gold argument
    that begins inside it.
    """
    false_positives = (torch.arange(label_count) != NULL).float()
    false_negatives = torch.from_numpy(gold.arguments_begun).float().unsqueeze(-1)
    cost = false_positives + recall_cost * false_negatives
    arguments = np.flatnonzero(gold.labels > NULL)
    cost[arguments, gold.labels[arguments]] = 0.0
    return cost


def segmentation_loss(
    scores: torch.Tensor, layout: SpanLayout, gold: GoldSegments, cost: torch.Tensor | None = None
) -> torch.Tensor:
    """Eq. 8 for each row, from scores and costs of the shape (spans, labels).

    The gaps between arguments can be split into NULL segments in many ways (footnote 4). All are
    right, so the numerator sums over them.
    """
    labels = torch.from_numpy(gold.labels).to(scores.device)
    # Shape: (spans,)
    gold_scores = scores.gather(1, labels.clamp(min=NULL).unsqueeze(-1)).squeeze(-1)
    numerator = log_partition(masked(gold_scores, gold.labels == FORBIDDEN), layout)
    augmented = scores if cost is None else scores + cost.to(scores)
    return log_partition(sum_over_labels(augmented), layout) - numerator
