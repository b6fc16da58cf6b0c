"""Chooses between a compiled kernel and its plain torch twin."""

import os

import numba
import numpy as np
import torch

MASKED = -1e9
"""The score of what is not allowed. It is finite, so that no gradient is ever NaN."""

# "nnan" and "ninf" are left out: a diverged model must still show up as a NaN loss.
kernel = numba.njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "arcp", "nsz"}
)


def is_compiled_for(tensor: torch.Tensor) -> bool:
    """The kernels take float32 on a CPU. `FRAMESEM_KERNELS=plain` turns them off."""
    return (
        tensor.device.type == "cpu"
        and tensor.dtype == torch.float32
        and os.environ.get("FRAMESEM_KERNELS") != "plain"
    )


def as_array(tensor: torch.Tensor) -> np.ndarray:
    """The tensor's memory, in the one layout that the kernels are compiled for."""
    return tensor.detach().contiguous().numpy()
