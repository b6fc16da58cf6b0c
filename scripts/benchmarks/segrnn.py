"""The parts of the benchmark that measure the SegRNN, on FrameNet 1.5."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from more_itertools import chunked

from framesem_allennlp.formats.corpus import read_corpus

from benchmarks.shipped_models import write_turns
from benchmarks.timing import released, take_turns
from common.support import ROOT

TARGETS, VARIANT_TARGETS = 6400, 1600


def measure_segrnn(folder: Path) -> dict[str, Any]:
    trees = {"checkout": ROOT, "released": released(folder)}
    training = take_turns(
        {
            side: training_task(tree, "baseline", folder / side, TARGETS, 1)
            for side, tree in trees.items()
        }
    )
    # The first turn is not timed.
    groups = [_annotated("dev")[:32], *chunked(_annotated("test") + _annotated("train")[::2], 256)]
    turns = [(sum(len(record["frames"]) for record in group), group) for group in groups]
    # Both decode with the same weights.
    task = {"task": "parse", "model": folder / "released/model.tar.gz"}
    task["path"] = write_turns(turns, folder / "frames-given.jsonl")
    decoding = take_turns({side: (tree, task) for side, tree in trees.items()})
    return {
        name: {
            "targets_a_second": rates,
            "speed_against_released": rates["checkout"] / rates["released"],
        }
        for name, rates in {"training": training, "decoding": decoding}.items()
    }


def measure_variants(folder: Path) -> dict[str, Any]:
    """The second epoch is timed, in which the parses are in the cache."""
    configs = ["baseline", "scaffold", "dependency"]
    if find_spec("benepar"):
        configs.append("phrase")
    else:
        print("phrase.jsonnet is left out, since benepar is not installed.", file=sys.stderr)
    rates = take_turns({x: training_task(ROOT, x, folder / x, VARIANT_TARGETS, 2) for x in configs})
    return {
        "targets": VARIANT_TARGETS,
        "speed_against_baseline": {name: rates[name] / rates["baseline"] for name in configs[1:]},
    }


def training_task(
    tree: Path, config: str, folder: Path, targets: int, epochs: int
) -> tuple[Path, dict[str, Any]]:
    overrides = {"dataset_reader.max_instances": targets, "trainer.num_epochs": epochs}
    path = tree / f"training_config/{config}.jsonnet"
    return tree, {"task": "train", "config": path, "folder": folder, "overrides": overrides}


def _annotated(split: str) -> list[dict[str, Any]]:
    return [x.to_json() for x in read_corpus(f"data/fndata-1.5@{split}") if x.frames]
