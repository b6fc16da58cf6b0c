"""Compiles a function with numba, and keeps the result for later runs."""

import hashlib
import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

logger = logging.getLogger(__name__)

# "nnan" and "ninf" are left out: a diverged model must still show up as a NaN loss.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Callable[..., Any]) -> Any:
    """Compiles at first use. numba caches beside the source, or else in the user's cache folder."""
    compiled = numba.njit(function, nogil=True, error_model="numpy", fastmath=_FAST_MATH)
    try:
        # This is what `cache=True` does, with numba's own class.
        compiled._cache = _FolderCache(function)
    except RuntimeError:
        _warn_of_no_cache()
    return compiled


class _FolderCache(FunctionCache):
    """A cache that an edit to any module in the function's folder makes stale.

    A compiled kernel holds a copy of all that it calls, but numba checks only the kernel's file.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        digest = _digest_of_modules(Path(function.__code__.co_filename).parent)
        # The digest is in the files' names, since numba unpickles an index before it checks the
        # stamp, and a stale index may name a class that is gone.
        name = f"{self._impl.filename_base}.{digest}"
        self._cache_file = IndexDataCacheFile(self.cache_path, name, digest)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba's own method first imports all that it could compile, which only a miss needs.
        rtsys.initialize(target_context)
        compiled = None
        with self._guard_against_spurious_io_errors():
            compiled = self._load_overload(sig, target_context)
        if compiled is None:
            _report_compiling()
        return compiled


@cache
def _digest_of_modules(folder: Path) -> str:
    sources = (path.read_bytes() for path in sorted(folder.glob("[!.]*.py")))
    return hashlib.sha256(b"\0".join(sources)).hexdigest()[:12]


@cache
def _report_compiling() -> None:
    logger.info("Compiling the kernels for this processor. Later runs will start sooner.")


@cache
def _warn_of_no_cache() -> None:
    logger.warning(
        "Neither the package's folder nor your home can be written, so the kernels are compiled "
        "at every start. To keep them, set NUMBA_CACHE_DIR to a writable folder."
    )
