"""Keeps the memory of one batch for the next."""

import ctypes
import platform
from functools import cache

# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_MEGABYTE = 2**20


@cache
def reuse_freed_memory() -> None:
    """Stops glibc from handing each batch's tensors back to the system, for this whole process.

    Faulting their pages in again takes as long as the span LSTM's arithmetic.
    """
    if platform.libc_ver()[0] == "glibc":
        library = ctypes.CDLL(None)
        library.mallopt(_M_MMAP_THRESHOLD, 32 * _MEGABYTE)
        library.mallopt(_M_TRIM_THRESHOLD, 256 * _MEGABYTE)
