"""The parts of the benchmark that measure the shipped models, from raw text."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from typing import Any

from more_itertools import chunked

from framesem_allennlp.formats.corpus import read_corpus

from benchmarks.timing import released, run, take_turns
from common.support import ROOT

CORPUS = "data/fndata-1.7@test"
START_UP_ROUNDS = 5
_STOPS = re.compile(r"[.!?]+(?!\w)")

Turn = tuple[int, list[dict[str, Any]]]
"""An amount of work, and the records that it stands for."""


def measure_fast(folder: Path, model: str = "fast") -> dict[str, Any]:
    texts = one_line_texts(CORPUS)
    groups = in_groups(texts, 256)
    ours = {"task": "parse", "model": model, "path": as_sentences(groups, folder)}
    unbroken = [" ".join(_STOPS.sub("", " ".join(group)).split()) for group in groups]
    no_stops = write_turns([(len(x), [{"text": x}]) for x in unbroken], folder / "no-stops.jsonl")
    rates = take_turns(
        {
            "checkout": (ROOT, ours),
            "released": (released(folder), ours | {"model": "fast"}),
            "spacy": (ROOT, ours | {"task": "parse_with_spacy", "model": "en_core_web_sm"}),
            "one_frame": (ROOT, ours | {"frames": "Commerce_buy"}),
            "as_text": (ROOT, ours | {"as_text": True}),
            "no_full_stops": (ROOT, ours | {"path": no_stops}),
        }
    )
    # That one counts characters.
    rates["no_full_stops"] *= len(texts) / sum(map(len, texts))
    return {
        "sentences": len(texts),
        "sentences_a_second": rates,
        "speed_against_released": rates["checkout"] / rates["released"],
        "speed_against_spacy": rates["checkout"] / rates["spacy"],
        "speed_of_one_frame": rates["one_frame"] / rates["checkout"],
        "time_as_text": rates["checkout"] / rates["as_text"],
        "time_with_no_full_stops": rates["checkout"] / rates["no_full_stops"],
        **_whole_commands(texts, folder, model, "fast", START_UP_ROUNDS),
    }


def measure_accurate(folder: Path, model: str = "accurate") -> dict[str, Any]:
    texts = one_line_texts(CORPUS)[::4]
    ours = {"task": "parse", "model": model, "path": as_sentences(in_groups(texts, 64), folder)}
    rates = take_turns(
        {"checkout": (ROOT, ours), "released": (released(folder), ours | {"model": "accurate"})}
    )
    return {
        "sentences": len(texts),
        "sentences_a_second": rates,
        "speed_against_released": rates["checkout"] / rates["released"],
        **_whole_commands(texts[:256], folder, model, "accurate", rounds=1),
    }


def one_line_texts(corpus: str) -> list[str]:
    return [" ".join(record.text.split()) for record in read_corpus(corpus) if record.text.strip()]


def write_turns(turns: Iterable[Turn], path: Path) -> Path:
    path.write_text("".join(json.dumps(turn) + "\n" for turn in turns), encoding="utf-8")
    return path


def in_groups(texts: list[str], size: int, release: str = "data/fndata-1.7") -> list[list[str]]:
    """The first turn is not timed. Its sentences are others, so no cache knows the timed ones."""
    return [one_line_texts(f"{release}@dev")[:32], *chunked(texts, size)]


def as_sentences(groups: list[list[str]], folder: Path) -> Path:
    turns = [(len(group), [{"text": text} for text in group]) for group in groups]
    return write_turns(turns, folder / "sentences.jsonl")


def _whole_commands(
    texts: list[str], folder: Path, model: str, released_model: str, rounds: int
) -> dict[str, Any]:
    """The memory for a file, and the time to the first parse. The kernels are compiled by now."""
    path = folder / "input.txt"
    path.write_text("\n".join(texts), encoding="utf-8")
    sides = {"checkout": (ROOT, model), "released": (released(folder), released_model)}

    def parse(side: str, *arguments: str | Path) -> Any:
        tree, name = sides[side]
        return run("framesem", "parse", "--model", name, *arguments, tree=tree)

    memory = {side: parse(side, path).megabytes for side in sides}
    first = ("--text", "Nora handed the ladder to Bob.")
    usages = [
        {"import_torch": run("python", "-c", "import torch")} | {x: parse(x, *first) for x in sides}
        for _ in range(rounds)
    ]
    seconds = {name: median(each[name].processor_seconds for each in usages) for name in usages[0]}
    return {
        "peak_memory_mb": memory,
        "seconds_to_first_parse": seconds,
        "time_against_import_torch": {x: seconds[x] / seconds["import_torch"] for x in sides},
    }
