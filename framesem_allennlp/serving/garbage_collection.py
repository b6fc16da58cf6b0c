"""Tunes Python's garbage collector, for processes that are wholly ours."""

import atexit
import gc


def tune_garbage_collection() -> None:
    """Imports and a model make a million lasting objects, which it would scan again and again."""
    gc.set_threshold(50_000, 50)
    # At exit it would scan them all once more.
    atexit.register(gc.freeze)
