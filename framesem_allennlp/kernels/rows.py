"""Takes chosen rows of a tensor, so that work is done on those alone."""

from typing import Any

import numpy as np
import torch

from framesem_allennlp.kernels.backend import as_array, is_compiled_for, on_device
from framesem_allennlp.kernels.compiler import kernel
from framesem_allennlp.kernels.row_copies import add_to_rows, take_sums


def take(vectors: torch.Tensor, places: np.ndarray) -> torch.Tensor:
    """`vectors[places]`, with a much faster backward pass."""
    return vectors.index_select(0, on_device(places.astype(np.int64, copy=False), vectors.device))


def sum_rows(table: torch.Tensor, ids: np.ndarray) -> torch.Tensor:
    """`table[ids].sum(dim=1)`, from (choices, size) and (rows, terms) to (rows, size)."""
    if not is_compiled_for(table):
        return take(table, ids.ravel()).view(*ids.shape, -1).sum(dim=1)
    return _RowSums.apply(table, np.ascontiguousarray(ids, dtype=np.int64))


class _RowSums(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, table: torch.Tensor, ids: np.ndarray) -> torch.Tensor:
        context.ids, context.shape = ids, table.shape
        sums = table.new_empty(len(ids), table.size(1))
        take_sums(sums.numpy(), as_array(table), ids)
        return sums

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        to_table = gradient.new_zeros(context.shape)
        _share_out(to_table.numpy(), context.ids, as_array(gradient))
        return to_table, None


@kernel
def _share_out(to_table: np.ndarray, ids: np.ndarray, gradient: np.ndarray) -> None:
    for row in range(len(ids)):
        for term in range(ids.shape[1]):
            add_to_rows(to_table, ids[row : row + 1, term], gradient[row:])
