"""Shares the workers among requests: short ones are joined in a batch, and long ones take turns."""

import asyncio
import logging
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from framesem_allennlp.errors import FramesemError, WorkerError
from framesem_allennlp.pipeline.batches import (
    BATCH_CHARACTERS,
    BATCH_RECORDS,
    Batch,
    count_characters,
)
from framesem_allennlp.pipeline.options import ParseOptions, Result
from framesem_allennlp.serving.turns import abandon, take_turn
from framesem_allennlp.serving.workers import Answer, Task, Worker

if TYPE_CHECKING:
    from framesem_allennlp.pipeline.parser import Parser

logger = logging.getLogger(__name__)

# A job of more characters than this is long.
LONG_CHARACTERS = 5_000
# A worker's memory grows with the long jobs that it has begun, so those beyond this must wait.
BEGUN_CHARACTERS = 2_500_000
STOPPING = "The server is stopping."


@dataclass(eq=False)
class _Job:
    options: ParseOptions
    batch: Batch
    characters: int
    answer: asyncio.Future[list[Result]]
    has_had_turn: bool = False

    def succeed(self, results: list[Result]) -> None:
        if not self.answer.done():
            self.answer.set_result(results)


class Batcher:
    """It never waits for a batch to fill: batches grow by themselves while workers are busy."""

    def __init__(self, workers: Sequence[Worker]) -> None:
        self._workers = workers
        self._threads = ThreadPoolExecutor(len(workers))
        self._unanswered: set[_Job] = set()
        self._waiting: list[_Job] = []
        self._has_work = asyncio.Event()
        self._is_stopping = False

    async def parse(self, options: ParseOptions, batch: Batch) -> list[Result]:
        """If this is cancelled, the work stops at the end of its turn."""
        if self._is_stopping:
            raise WorkerError(STOPPING)
        answer = asyncio.get_running_loop().create_future()
        job = _Job(options, batch, count_characters(batch), answer)
        self._unanswered.add(job)
        self._waiting.append(job)
        self._has_work.set()
        try:
            return await answer
        finally:
            self._unanswered.remove(job)
            if job in self._waiting:
                self._waiting.remove(job)

    def stop(self) -> None:
        """Fails the jobs in hand, and all later ones."""
        self._is_stopping = True
        _fail(self._unanswered, STOPPING)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        feeders = [asyncio.create_task(self._feed(worker)) for worker in self._workers]
        try:
            yield
        finally:
            for feeder in feeders:
                feeder.cancel()
            self._threads.shutdown(wait=False)

    async def _feed(self, worker: Worker) -> None:
        """Each round is one batch of short jobs, and then one turn of a long job."""
        begun: deque[_Job] = deque()
        while True:
            if not begun and not self._waiting:
                self._has_work.clear()
                await self._has_work.wait()
            if jobs := self._take_short():
                with _failing_together(jobs):
                    parts = [(job.options, job.batch) for job in jobs]
                    answers = await self._call(worker, partial(_parse_all, parts))
                    for job, answer in zip(jobs, answers, strict=True):
                        job.succeed(answer)
            if long := self._take_long(begun):
                with _failing_together([long]):
                    await self._give_turn(worker, long, begun)

    def _take_short(self) -> list[_Job]:
        jobs = []
        records = characters = 0
        for job in list(self._waiting):
            if records >= BATCH_RECORDS or characters >= BATCH_CHARACTERS:
                break
            if job.characters <= LONG_CHARACTERS:
                self._waiting.remove(job)
                jobs.append(job)
                records += len(job.batch)
                characters += job.characters
        return jobs

    def _take_long(self, begun: deque[_Job]) -> _Job | None:
        """Adds a waiting job to the end of the worker's round, and takes the one at its front."""
        room = BEGUN_CHARACTERS - sum(job.characters for job in begun)
        for job in self._waiting:
            if job.characters > LONG_CHARACTERS and (job.characters <= room or not begun):
                self._waiting.remove(job)
                begun.append(job)
                break
        return begun.popleft() if begun else None

    async def _give_turn(self, worker: Worker, job: _Job, begun: deque[_Job]) -> None:
        if job.answer.done():
            await self._call(worker, partial(abandon, id(job)))
            return
        task = None if job.has_had_turn else partial(job.options.parse_batch, job.batch)
        job.has_had_turn = True
        results = await self._call(worker, partial(take_turn, id(job), task))
        if results is None:
            begun.append(job)
        else:
            job.succeed(results)

    async def _call(self, worker: Worker, task: Task[Answer]) -> Answer:
        return await asyncio.get_running_loop().run_in_executor(self._threads, _call, worker, task)


@contextmanager
def _failing_together(jobs: list[_Job]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Whatever it was, no request is left waiting, and later ones are served.
        logger.error("%s", error, exc_info=not isinstance(error, FramesemError))
        _fail(jobs, str(error))


def _fail(jobs: Iterable[_Job], cause: str) -> None:
    for job in jobs:
        if not job.answer.done():
            job.answer.set_exception(WorkerError(cause))


def _call(worker: Worker, task: Task[Answer]) -> Answer:
    if not worker.is_alive:
        logger.warning("Starting a new worker in place of one that died.")
        worker.restart()
    return worker.call(task)


def _parse_all(parts: list[tuple[ParseOptions, Batch]], parser: "Parser") -> list[list[Result]]:
    joined: dict[ParseOptions, Batch] = defaultdict(list)
    for options, batch in parts:
        joined[options] += batch
    results = {options: options.results(batch, parser) for options, batch in joined.items()}
    return [list(islice(results[options], len(batch))) for options, batch in parts]
