"""The softmax-margin loss (Eq. 8 to 11). Log loss is the same loss with no cost."""

from typing import NamedTuple

import numpy as np
import torch

from framesem_allennlp.arguments.segments import FORBIDDEN, NULL, GoldSegments
from framesem_allennlp.kernels.backend import MASKED, full_precision, on_device
from framesem_allennlp.kernels.label_sums import sum_over_labels
from framesem_allennlp.kernels.partition import log_partition
from framesem_allennlp.kernels.rows import take
from framesem_allennlp.kernels.span_layout import SpanLayout


class Cost(NamedTuple):
    """A segment costs the sum of its label's part and its span's, unless it is a gold argument."""

    of_label: torch.Tensor
    """(labels,)"""
    of_span: torch.Tensor
    """(spans,)"""


def recall_oriented_cost(gold: GoldSegments, label_count: int, recall_cost: float) -> Cost:
    """Eq. 11.

    A wrong role is one false positive, and a wrong segment takes the blame for each gold argument
    that begins inside it.
    """
    false_positives = (torch.arange(label_count) != NULL).float()
    return Cost(false_positives, recall_cost * torch.from_numpy(gold.arguments_begun).float())


def segmentation_loss(
    scores: torch.Tensor, layout: SpanLayout, gold: GoldSegments, cost: Cost | None = None
) -> torch.Tensor:
    """Eq. 8 for each row, from scores of the shape (spans, labels).

    The gaps between arguments can be split into NULL segments in many ways (footnote 4). All are
    right, so the numerator sums over them.
    """
    scores = full_precision(scores)
    right = np.flatnonzero(gold.labels != FORBIDDEN)
    of_right = take(scores.flatten(), right * scores.size(1) + gold.labels[right])
    gold_scores = scores.new_full((layout.size,), MASKED)
    gold_scores.index_copy_(0, on_device(right, scores.device), of_right)
    numerator = log_partition(gold_scores, layout)
    return log_partition(_summed_with_cost(scores, gold, cost), layout) - numerator


def _summed_with_cost(scores: torch.Tensor, gold: GoldSegments, cost: Cost | None) -> torch.Tensor:
    """(spans, labels) to (spans,). A span's part is the same for all labels, so it comes last."""
    if cost is None:
        return sum_over_labels(scores)
    of_label, of_span = (part.to(scores, non_blocking=True) for part in cost)
    arguments = np.flatnonzero(gold.labels > NULL)
    spans, labels = (on_device(x, scores.device) for x in (arguments, gold.labels[arguments]))
    waived = of_label[labels] + of_span[spans]
    augmented = (scores + of_label).index_put_((spans, labels), -waived, accumulate=True)
    return sum_over_labels(augmented) + of_span
