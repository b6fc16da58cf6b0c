"""Joins the requests that are waiting into one batch for the next free worker."""

import asyncio
import logging
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from framesem_allennlp.errors import FramesemError, WorkerError
from framesem_allennlp.pipeline.batches import (
    BATCH_CHARACTERS,
    BATCH_RECORDS,
    Batch,
    count_characters,
)
from framesem_allennlp.pipeline.options import ParseOptions, Result
from framesem_allennlp.serving.workers import Worker

if TYPE_CHECKING:
    from framesem_allennlp.pipeline.parser import Parser

logger = logging.getLogger(__name__)


class _Job(NamedTuple):
    options: ParseOptions
    batch: Batch
    answer: asyncio.Future[list[Result]]


class Batcher:
    """It never waits for a batch to fill: batches grow by themselves while workers are busy."""

    def __init__(self, workers: Sequence[Worker]) -> None:
        self._workers = workers
        self._threads = ThreadPoolExecutor(len(workers))
        self._waiting: deque[_Job] = deque()
        self._has_work = asyncio.Event()

    async def parse(self, options: ParseOptions, batch: Batch) -> list[Result]:
        job = _Job(options, batch, asyncio.get_running_loop().create_future())
        self._waiting.append(job)
        self._has_work.set()
        return await job.answer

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
        loop = asyncio.get_running_loop()
        while True:
            await self._has_work.wait()
            if not (jobs := self._take()):
                self._has_work.clear()
                continue
            parts = [(job.options, job.batch) for job in jobs]
            try:
                answers = await loop.run_in_executor(self._threads, _call, worker, parts)
            except Exception as error:
                # Whatever it was, no request is left waiting, and later ones are served.
                logger.error("%s", error, exc_info=not isinstance(error, FramesemError))
                for job in jobs:
                    if not job.answer.done():
                        job.answer.set_exception(WorkerError(str(error)))
            else:
                for job, answer in zip(jobs, answers, strict=True):
                    if not job.answer.done():
                        job.answer.set_result(answer)

    def _take(self) -> list[_Job]:
        jobs = []
        records = characters = 0
        while self._waiting and records < BATCH_RECORDS and characters < BATCH_CHARACTERS:
            job = self._waiting.popleft()
            if not job.answer.cancelled():
                jobs.append(job)
                records += len(job.batch)
                characters += count_characters(job.batch)
        return jobs


def _call(worker: Worker, parts: list[tuple[ParseOptions, Batch]]) -> list[list[Result]]:
    if not worker.is_alive:
        logger.warning("Starting a new worker in place of one that died.")
        worker.restart()
    return worker.call(partial(_parse_all, parts))


def _parse_all(parts: list[tuple[ParseOptions, Batch]], parser: "Parser") -> list[list[Result]]:
    joined: dict[ParseOptions, Batch] = defaultdict(list)
    for options, batch in parts:
        joined[options] += batch
    results = {options: options.results(batch, parser) for options, batch in joined.items()}
    return [list(islice(results[options], len(batch))) for options, batch in parts]
