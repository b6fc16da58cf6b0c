"""The part of the benchmark that sets a GPU against one core of the same machine."""

import subprocess
import sys
from pathlib import Path
from shutil import which
from typing import Any

from benchmarks.segrnn import TARGETS, training_task
from benchmarks.shipped_models import as_sentences, in_groups, one_line_texts
from benchmarks.timing import take_turns
from common.support import ROOT

RELEASE = "data/fndata-1.5"
DEVICES = {"cpu": -1, "cuda": 0}
# Processor time would leave out what the GPU does.
BY_THE_CLOCK = {"clock": "perf_counter"}


def measure_gpu(folder: Path) -> dict[str, Any]:
    if not which("nvidia-smi"):
        sys.exit("The part `gpu` needs an NVIDIA GPU.")
    query = ["nvidia-smi", "--id=0", "--query-gpu=name", "--format=csv,noheader"]
    name = subprocess.run(query, capture_output=True, text=True, check=True).stdout.strip()
    rates = {
        "baseline": _training("baseline", folder),
        "scaffold": _training("scaffold", folder),
        "fast": _parsing(folder),
    }
    return {"gpu": name} | {
        task: {"a_second": rate, "speed_against_one_core": rate["cuda"] / rate["cpu"]}
        for task, rate in rates.items()
    }


def _training(config: str, folder: Path) -> dict[str, float]:
    jobs = {}
    for device, number in DEVICES.items():
        tree, task = training_task(ROOT, config, folder / f"{config}-{device}", TARGETS, 1)
        task["overrides"]["trainer.cuda_device"] = number
        jobs[device] = tree, task | BY_THE_CLOCK
    return take_turns(jobs)


def _parsing(folder: Path) -> dict[str, float]:
    groups = in_groups(one_line_texts(f"{RELEASE}@test"), 256, RELEASE)
    task = {"task": "parse", "model": "fast", "path": as_sentences(groups, folder)} | BY_THE_CLOCK
    return take_turns({device: (ROOT, task | {"device": device}) for device in DEVICES})
