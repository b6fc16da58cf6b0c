"""Chooses between a compiled kernel and its plain torch twin, and has what the two share."""

import os

import numpy as np
import torch

MASKED = -1e9
"""The score of what is not allowed. It is finite, so that no gradient is ever NaN."""


def on_device(array: np.ndarray, device: torch.device) -> torch.Tensor:
    """The array as a tensor. A blocking copy would wait for all the work that a GPU has queued."""
    return torch.from_numpy(array).to(device, non_blocking=True)


def full_precision(scores: torch.Tensor) -> torch.Tensor:
    """Mixed precision gives scores in 16 bits, which hold neither MASKED nor a sum of many."""
    return scores.to(torch.promote_types(scores.dtype, torch.float32))


def masked(scores: torch.Tensor, forbidden: np.ndarray) -> torch.Tensor:
    """The scores in `full_precision`, with MASKED wherever `forbidden` is true."""
    return full_precision(scores).masked_fill(on_device(forbidden, scores.device), MASKED)


def is_compiled_for(tensor: torch.Tensor) -> bool:
    """The kernels take float32 on a CPU. `FRAMESEM_KERNELS=plain` turns them off."""
    return (
        tensor.is_cpu
        and tensor.dtype == torch.float32
        and os.environ.get("FRAMESEM_KERNELS") != "plain"
    )


def for_chart(scores: torch.Tensor) -> torch.Tensor:
    """Scores on the CPU. A chart takes a small step for each token, which a GPU is slow at."""
    return full_precision(scores).cpu()


def may_approximate() -> bool:
    """With `FRAMESEM_KERNELS=exact`, kernels neither round nor sample, and so equal their twins."""
    return os.environ.get("FRAMESEM_KERNELS") != "exact"


def as_array(tensor: torch.Tensor) -> np.ndarray:
    """The tensor's memory, in the one layout that the kernels are compiled for."""
    return tensor.contiguous().numpy(force=True)
