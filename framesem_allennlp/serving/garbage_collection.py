"""Tunes Python's garbage collector, which a model's many lasting objects would slow down."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


def tune_garbage_collection() -> None:
    """For processes that are wholly ours. It would scan a million objects again and again."""
    gc.set_threshold(50_000, 50)
    # At exit it would scan them all once more.
    atexit.register(gc.freeze)


@contextmanager
def making_lasting_objects() -> Iterator[None]:
    """Pauses the collector, and then counts all objects as old, so that it seldom scans them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        # What a user has frozen must stay so.
        if not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()
