"""One side of a comparison, in a process of its own. `timing.take_turns` gives it its turns.

It also runs on the released commit, so it keeps to the interface that both have.
"""

import gc
import io
import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any

BATCHES_A_TURN = 25


class Turns:
    """The first turn is not timed, so that it can load a model and compile its kernels."""

    def __init__(self, clock: str) -> None:
        self._now = getattr(time, clock)
        self._reports = os.fdopen(os.dup(1), "w", buffering=1)
        os.dup2(2, 1)
        self._start: float | None = None
        self._wait()

    def end(self, work: int) -> None:
        report = (0, 0) if self._start is None else (work, self._now() - self._start)
        print(*report, file=self._reports)
        self._wait()
        self._start = self._now()

    def _wait(self) -> None:
        if not sys.stdin.readline():
            sys.exit("The benchmark has stopped.")


def parse(turns: Turns, path: str, model: str, as_text: bool = False, **options: Any) -> None:
    import framesem_allennlp

    parser = framesem_allennlp.load(model, **options)

    def write(records: list[dict[str, Any]]) -> None:
        output = io.StringIO()
        if as_text:
            from framesem_allennlp.display.terminal import write_parses

            write_parses(parser.pipe(records), output)
        else:
            for each in parser.pipe(records):
                print(json.dumps(each.to_json(), ensure_ascii=False), file=output)

    _for_each_turn(turns, path, write)


def parse_with_spacy(turns: Turns, path: str, model: str) -> None:
    import spacy

    pipeline = spacy.load(model)
    _for_each_turn(turns, path, lambda records: list(pipeline.pipe(x["text"] for x in records)))


def train(turns: Turns, config: str, folder: str, overrides: dict[str, Any]) -> None:
    """AllenNLP's own loop, without validation. The work is the targets of the last epoch."""
    from allennlp.commands.train import train_model
    from allennlp.common import Params
    from allennlp.training import TrainerCallback

    import framesem_allennlp.plugin  # noqa: F401

    @TrainerCallback.register("turns")
    class TakingTurns(TrainerCallback):
        targets = 0

        def on_batch(self, trainer, inputs, outputs, metrics, epoch, number, **rest):
            if epoch == overrides["trainer.num_epochs"] - 1:
                sentences = (each for batch in inputs for each in batch["sentences"])
                self.targets += sum(x.frame is not None for y in sentences for x in y.frames)
                if number % BATCHES_A_TURN == 1:
                    turns.end(self.targets)
                    self.targets = 0

    params = Params.from_file(config, {"validation_data_path": None, **overrides})
    params.params["trainer"]["callbacks"].append({"type": "turns"})
    train_model(params, folder)


def _for_each_turn(turns: Turns, path: str, work: Callable[[list[dict[str, Any]]], object]) -> None:
    """Each line of the file has the amount of work in one turn, and its records."""
    with open(path, encoding="utf-8") as lines:
        for line in lines:
            amount, records = json.loads(line)
            work(records)
            turns.end(amount)


if __name__ == "__main__":
    # As the commands of both commits do. spaCy gains from it too.
    gc.set_threshold(50_000, 50)
    task = json.loads(sys.argv[1])
    tasks = {each.__name__: each for each in (parse, parse_with_spacy, train)}
    tasks[task.pop("task")](Turns(task.pop("clock", "process_time")), **task)
