"""Chooses between a compiled kernel and its plain torch twin."""

import logging
import os
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numba
import numpy as np
import torch

logger = logging.getLogger(__name__)

MASKED = -1e9
"""The score of what is not allowed. It is finite, so that no gradient is ever NaN."""

# "nnan" and "ninf" are left out: a diverged model must still show up as a NaN loss.
_compile = partial(
    numba.njit, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "arcp", "nsz"}
)


def kernel(function: Callable[..., Any]) -> Any:
    """Compiles at first use. numba caches beside the source, or else in the user's cache folder."""
    try:
        return _compile(cache=True)(function)
    except RuntimeError:
        _warn_of_no_cache()
        return _compile()(function)


@cache
def _warn_of_no_cache() -> None:
    logger.warning(
        "Neither the package's folder nor your home can be written, so the kernels are compiled "
        "at every start. To keep them, set NUMBA_CACHE_DIR to a writable folder."
    )


def is_compiled_for(tensor: torch.Tensor) -> bool:
    """The kernels take float32 on a CPU. `FRAMESEM_KERNELS=plain` turns them off."""
    return (
        tensor.device.type == "cpu"
        and tensor.dtype == torch.float32
        and os.environ.get("FRAMESEM_KERNELS") != "plain"
    )


def may_approximate() -> bool:
    """With `FRAMESEM_KERNELS=exact`, kernels neither round nor sample, and so equal their twins."""
    return os.environ.get("FRAMESEM_KERNELS") != "exact"


def as_array(tensor: torch.Tensor) -> np.ndarray:
    """The tensor's memory, in the one layout that the kernels are compiled for."""
    return tensor.detach().contiguous().numpy()
