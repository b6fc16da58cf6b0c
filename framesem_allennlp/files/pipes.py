"""Input that arrives in its own time, from a pipe or a terminal."""

import io
import os
import stat
import time
from collections.abc import Iterable, Iterator
from queue import Empty, Queue
from threading import Thread
from typing import IO, Any, TypeVar

PATIENCE_SECONDS = 0.2
_READ_AHEAD = 16

_Item = TypeVar("_Item")


class Pipe(io.BufferedReader):
    """Can be closed while the thread of `in_bursts` waits on it, and so holds the buffer's lock."""

    def close(self) -> None:
        self.raw.close()


def is_pipe(stream: IO[Any]) -> bool:
    """True for a terminal or a socket too."""
    try:
        return not stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    except (OSError, ValueError):
        return False


def in_bursts(items: Iterable[_Item]) -> Iterator[Iterator[_Item]]:
    """The items in runs, each of which ends when its reader has been kept waiting for a moment."""
    arrived: Queue[_Item | BaseException] = Queue(_READ_AHEAD)
    end: BaseException | None = None

    def read() -> None:
        try:
            for item in items:
                arrived.put(item)
            arrived.put(StopIteration())
        except BaseException as error:
            arrived.put(error)

    def burst(item: _Item | BaseException) -> Iterator[_Item]:
        nonlocal end
        waited = 0.0
        while not isinstance(item, BaseException):
            yield item
            # A full queue means that the input is ahead, and that only our own thread was slow.
            waited = 0.0 if arrived.full() else waited
            start = time.monotonic()
            try:
                item = arrived.get(timeout=max(PATIENCE_SECONDS - waited, 0))
            except Empty:
                return
            waited += time.monotonic() - start
        end = item

    Thread(target=read, daemon=True).start()
    while end is None:
        yield burst(arrived.get())
    if not isinstance(end, StopIteration):
        raise end
