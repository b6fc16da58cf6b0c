"""Runs the application, and stops it so that every request is answered and no worker is left."""

import asyncio
import socket
from functools import partial
from operator import attrgetter

import uvicorn

from framesem_allennlp.formats.records import record_or_failure
from framesem_allennlp.pipeline.options import ParseOptions
from framesem_allennlp.serving.api import EXAMPLE
from framesem_allennlp.serving.app import make_app
from framesem_allennlp.serving.batcher import Batcher
from framesem_allennlp.serving.workers import WorkerPool

# Both have passed within the ten seconds after which Docker kills a process.
FINISH_SECONDS = 5
_SEND_SECONDS = 2


class Server(uvicorn.Server):
    def __init__(self, pool: WorkerPool, queue_size: int) -> None:
        self._pool = pool
        self._batcher = Batcher(pool.workers)
        # The first parse loads the tokenizer and the kernels. No request should wait for that.
        warm_up = partial(ParseOptions().parse_batch, [record_or_failure(EXAMPLE)])
        (example,), *_ = pool.call_each(warm_up)
        assert not isinstance(example, str)
        lexicon = pool.workers[0].call(attrgetter("lexicon"))
        app = make_app(self._batcher, lexicon, example, queue_size)
        patience = FINISH_SECONDS + _SEND_SECONDS
        super().__init__(
            uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=patience)
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().call_later(FINISH_SECONDS, self._batcher.stop)
        await super().shutdown(sockets)
        # uvicorn now raises the signal again, and SIGTERM leaves no time to tidy up.
        self._pool.close()
