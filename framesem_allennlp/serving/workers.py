"""Parsers in processes of their own. The process that starts them never imports torch.

Each has its own pipe, whose end shows at once that it has died. `ProcessPoolExecutor` shares one,
and waits for ever on a result that a killed worker has half written.
"""

import logging
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from logging.handlers import QueueHandler
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import TYPE_CHECKING, TypeVar

from framesem_allennlp.errors import FramesemError, WorkerError
from framesem_allennlp.pipeline.load_options import LoadOptions
from framesem_allennlp.serving.garbage_collection import tune_garbage_collection

if TYPE_CHECKING:
    from framesem_allennlp.pipeline.parser import Parser

logger = logging.getLogger(__name__)

Answer = TypeVar("Answer")
Task = Callable[["Parser"], Answer]


class Worker:
    """Runs one task at a time. `notices` holds what any of its kind has logged already."""

    def __init__(self, loading: LoadOptions, notices: set[str]) -> None:
        self._load = loading.load
        self._notices = notices
        self._start()

    def call(self, task: Task[Answer]) -> Answer:
        try:
            self._connection.send(task)
            answer, records = self._connection.recv()
        except (EOFError, OSError):
            raise WorkerError(self._describe_death()) from None
        for record in records:
            if record.message not in self._notices:
                self._notices.add(record.message)
                logger.handle(record)
        if isinstance(answer, FramesemError):
            raise answer
        return answer

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def restart(self) -> None:
        self.stop()
        self._connection.close()
        self._start()

    def stop(self) -> None:
        self._process.kill()
        self._process.join()

    def _start(self) -> None:
        # A forked process could inherit locks of torch's threads, and cannot use CUDA.
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(theirs, self._load), daemon=True)
        with theirs:
            self._process.start()

    def _describe_death(self) -> str:
        self._process.join(timeout=5)
        status = self._process.exitcode or 0
        if status >= 0:
            return f"A worker stopped with exit status {status}."
        advice = " If memory ran out, use fewer --workers." if status == -9 else ""
        return f"A worker was ended by {signal.Signals(-status).name}.{advice}"


class WorkerPool:
    def __init__(self, count: int, loading: LoadOptions) -> None:
        notices: set[str] = set()
        self.workers = [Worker(loading, notices) for _ in range(count)]
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        for worker in self.workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(count)

    def map(self, tasks: Iterable[Task[Answer]]) -> Iterator[Answer]:
        """In order, and never more than a few tasks ahead of the reader."""
        pending: deque[Future[Answer]] = deque()
        remaining = iter(tasks)
        while True:
            try:
                task = next(remaining, None)
            except Exception:
                # The input broke off. What was read before that is not lost.
                yield from (future.result() for future in pending)
                raise
            if task is None:
                break
            pending.append(self._threads.submit(self._call, task))
            while pending and (len(pending) > 2 * len(self.workers) or pending[0].done()):
                yield pending.popleft().result()
        yield from (future.result() for future in pending)

    def call_each(self, task: Task[Answer]) -> list[Answer]:
        """Gives every worker the task, so that they all load their model, side by side."""
        return list(self._threads.map(lambda worker: worker.call(task), self.workers))

    def close(self) -> None:
        for worker in self.workers:
            worker.stop()
        self._threads.shutdown(cancel_futures=True)

    def _call(self, task: Task[Answer]) -> Answer:
        worker = self._idle.get()
        try:
            return worker.call(task)
        finally:
            self._idle.put(worker)


def _exit_with_parent() -> None:
    """A parent that is killed stops nobody, and the task in hand could run on for minutes."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(connection: Connection, load: Callable[[], "Parser"]) -> None:
    # Ctrl-C reaches every process of a terminal. The parent decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    tune_garbage_collection()
    records: SimpleQueue[logging.LogRecord] = SimpleQueue()
    ours = logging.getLogger("framesem_allennlp")
    ours.addHandler(QueueHandler(records))
    ours.setLevel(logging.INFO)
    ours.propagate = False
    parser = cache(load)
    # These two mean that the parent has gone.
    with suppress(EOFError, ConnectionError):
        while True:
            task = connection.recv()
            try:
                answer = task(parser())
            except FramesemError as error:
                answer = error
            connection.send((answer, [records.get() for _ in range(records.qsize())]))
