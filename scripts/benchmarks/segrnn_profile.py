"""The part of the benchmark that says where the SegRNN's time goes."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from time import perf_counter

import torch
from allennlp.common import Params
from allennlp.data import DataLoader, DatasetReader
from allennlp.training.optimizers import Optimizer

import framesem_allennlp.plugin  # noqa: F401
from framesem_allennlp.formats.corpus import read_corpus
from framesem_allennlp.pipeline.models import load_model
from framesem_allennlp.pipeline.options import ParseOptions
from framesem_allennlp.pipeline.parser import Parser

BATCHES, RECORDS = 60, 500
# By the start of an operation's name in torch's profiler.
STEPS = {
    "_Recurrence": "recurrences",
    "_LinearFunction": "projections",
    "_CompiledScores": "segment_scores",
    "_CompiledSums": "dynamic_programs",
    "_CompiledLogPartition": "dynamic_programs",
    "aten::_fused_adam": "adam",
    "aten::": "other_tensor_operations",
}


def segrnn_share_of_time(folder: Path) -> dict[str, dict[str, float]]:
    """`folder` has the run `baseline` and the records `gold.jsonl`."""
    config = Params.from_file(folder / "baseline/config.json")
    model = load_model(folder / "baseline")
    parser = Parser(model)

    def decode() -> None:
        ParseOptions(as_lines=True).parse_batch(
            islice(read_corpus(folder / "gold.jsonl"), RECORDS), parser
        )

    shares = {"decoding": dict(profile(decode))}

    reader = DatasetReader.from_params(config["dataset_reader"])
    loader = DataLoader.from_params(
        config["data_loader"], reader=reader, data_path=config["train_data_path"]
    )
    batches = list(islice(loader, BATCHES))
    parameters = list(model.train().named_parameters())
    optimizer = Optimizer.from_params(config["trainer"]["optimizer"], model_parameters=parameters)

    def train() -> None:
        for batch in batches:
            optimizer.zero_grad()
            model(**batch)["loss"].backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), config["trainer"]["grad_norm"])
            optimizer.step()

    return shares | {"training": dict(profile(train))}


def profile(work: Callable[[], None]) -> Iterator[tuple[str, float]]:
    """Python has whatever time the operations leave of a run with no profiler."""
    work()
    start = perf_counter()
    work()
    total = perf_counter() - start
    with torch.profiler.profile() as profiler:
        work()
    seconds = Counter(dict.fromkeys(STEPS.values(), 0.0))
    for event in profiler.key_averages():
        if step := next((x for name, x in STEPS.items() if event.key.startswith(name)), None):
            seconds[step] += event.self_cpu_time_total / 1e6
    seconds["python"] = total - seconds.total()
    return ((step, spent / total) for step, spent in seconds.items())
