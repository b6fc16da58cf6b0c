"""Lets a worker put a long task aside between two batches, and take it up again later.

Each such task has a thread, only to keep its place. No two ever run at once, so the model need
not be safe for threads.
"""

import threading
import time
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from framesem_allennlp.errors import WorkerError
from framesem_allennlp.serving.workers import Task
from framesem_allennlp.stages.batching import between_batches

if TYPE_CHECKING:
    from framesem_allennlp.pipeline.parser import Parser

TURN_SECONDS = 0.1

_unfinished: dict[int, "_PausingTask"] = {}
"""The tasks that this process has put aside."""


def take_turn(key: int, task: Task[Any] | None, parser: "Parser") -> Any:
    """Starts a task, or goes on with the one of that key. Gives None until it has an answer."""
    pausing = _unfinished.pop(key, None) if task is None else _PausingTask(task, parser)
    if pausing is None:
        raise WorkerError("The worker that had begun this text has died.")
    answer = pausing.resume()
    if answer is None:
        _unfinished[key] = pausing
    return answer


def abandon(key: int, parser: "Parser") -> None:
    if pausing := _unfinished.pop(key, None):
        pausing.abandon()


class _Abandoned(BaseException):
    """Unwinds a task past every `except Exception`."""


class _PausingTask:
    def __init__(self, task: Task[Any], parser: "Parser") -> None:
        self._may_go_on: SimpleQueue[bool] = SimpleQueue()
        self._outcomes: SimpleQueue[Any] = SimpleQueue()
        self._turn_ends = 0.0
        self._thread = threading.Thread(target=self._run, args=(task, parser), daemon=True)
        self._thread.start()

    def resume(self) -> Any:
        self._may_go_on.put(True)
        outcome = self._outcomes.get()
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    def abandon(self) -> None:
        self._may_go_on.put(False)
        self._thread.join()

    def _run(self, task: Task[Any], parser: "Parser") -> None:
        try:
            self._wait_for_turn()
            with between_batches(self._pause):
                answer = task(parser)
        except BaseException as error:
            answer = error
        self._outcomes.put(answer)

    def _pause(self) -> None:
        if time.monotonic() >= self._turn_ends:
            self._outcomes.put(None)
            self._wait_for_turn()

    def _wait_for_turn(self) -> None:
        if not self._may_go_on.get():
            raise _Abandoned
        self._turn_ends = time.monotonic() + TURN_SECONDS
