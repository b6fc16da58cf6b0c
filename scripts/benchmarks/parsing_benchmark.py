"""The part of the benchmark that measures a shipped model, from raw text."""

import asyncio
import json
import re
import subprocess
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

import framesem_allennlp.plugin
from framesem_allennlp.annotations import Record, Sentence
from framesem_allennlp.formats.corpus import read_corpus
from framesem_allennlp.pipeline.models import load_model
from framesem_allennlp.pipeline.options import to_line
from framesem_allennlp.pipeline.parser import Parser
from framesem_allennlp.text.alignment import segment, to_sentences, with_frames

from benchmarks.timing import run
from common.support import PROGRAMS

LARGE_LINES = 20_000
ROUNDS = 3
CLIENTS = 32


def measure_parsing(model: str, folder: Path, scale: float) -> dict[str, Any]:
    records = list(read_corpus("data/fndata-1.7@test"))
    texts = one_line_texts(records)
    start_up = seconds_to_first_answer(model)
    import_torch = min(run("python", "-c", "import torch")[0] for _ in range(3))
    seconds, megabytes = parse(model, texts, folder / "input.txt")
    tokenized = [json.dumps({"tokens": record.tokens}) for record in records]
    seconds_from_tokens, _ = parse(model, tokenized, folder / "input.jsonl")
    return {
        "sentences_a_second": len(texts) / seconds,
        "sentences_a_second_scaled": len(texts) / seconds / scale,
        "tokenized_sentences_a_second_scaled": len(texts) / seconds_from_tokens / scale,
        "peak_memory_mb": megabytes,
        "seconds_to_first_answer": start_up,
        "times_import_torch": start_up / import_torch,
        "ten_times_the_sentence": long_sentence_ratio(model, texts),
        "share_of_time": share_of_time(model, texts[::4]),
        "core_hours_for_100_million": 1e8 * (seconds - start_up) / len(texts) / 3600,
    }


def measure_at_scale(model: str, folder: Path) -> dict[str, Any]:
    texts = one_line_texts(read_corpus("data/fndata-1.7@test"))
    large = list(islice(cycle(texts), LARGE_LINES))
    small, path = large[::10], folder / "input.txt"
    start_up = seconds_to_first_answer(model)
    runs = [(small,), (large,), (small,), (large, "--workers", "2")]
    # The runs take turns, and each has its median, since a machine's speed drifts.
    rounds = [[parse(model, lines, path, *rest) for lines, *rest in runs] for _ in range(ROUNDS)]
    # Shapes: (rounds, runs)
    seconds, megabytes = np.moveaxis(rounds, -1, 0)
    small_seconds, large_seconds = np.median(seconds[:, ::2]), np.median(seconds[:, 1])
    return {
        "ten_times_the_corpus": {
            "time": (large_seconds - start_up) / (small_seconds - start_up),
            "memory": np.median(megabytes[:, 1]) / np.median(megabytes[:, ::2]),
        },
        "two_workers": large_seconds / np.median(seconds[:, 3]),
        "server": serve(model, small, len(large) / (large_seconds - start_up)),
    }


def one_line_texts(records: Iterable[Record]) -> list[str]:
    return [" ".join(record.text.split()) for record in records]


def parse(model: str, lines: list[str], path: Path, *options: str) -> tuple[float, float]:
    path.write_text("\n".join(lines), encoding="utf-8")
    return run("framesem", "parse", path, "--model", model, *options)


def seconds_to_first_answer(model: str) -> float:
    command = ("framesem", "parse", "--model", model, "--text", "Nora handed the ladder to Bob.")
    return min(run(*command)[0] for _ in range(3))


def share_of_time(name: str, texts: list[str]) -> dict[str, float]:
    """The steps of the pipeline, one after another. Tagging is part of the first stage."""
    model = load_model(name)
    Parser(model)("The kernels are loaded before the clock starts.")
    seconds, start = Counter(), time.perf_counter()

    def lap(step: str) -> None:
        nonlocal start
        seconds[step] += time.perf_counter() - start
        start = time.perf_counter()

    def run_stages(sentences: list[Sentence]) -> list[Sentence]:
        lap("encoder")
        for step, stage in model.stages().items():
            sentences = stage.annotate(sentences)
            lap(step)
        return sentences

    records = [segment(Record(text)) for text in texts]
    by_record = [to_sentences(record) for record in records]
    lap("tokens")
    parsed = iter(model.run_stages(run_stages, [each for group in by_record for each in group]))
    for record, group in zip(records, by_record, strict=True):
        to_line(with_frames(record, list(islice(parsed, len(group)))))
    lap("output")
    return {step: spent / seconds.total() for step, spent in seconds.items()}


def long_sentence_ratio(model: str, texts: list[str]) -> float:
    """Given tokens are one sentence, however many full stops they hold."""
    parser = framesem_allennlp.load(model)
    words = " ".join(texts).split()
    parser({"tokens": words[:500]})

    def seconds(first: int, repeats: int) -> float:
        start = time.perf_counter()
        parser({"tokens": words[first : first + 500] * repeats})
        return time.perf_counter() - start

    firsts = (500, 1000)
    short = sum(seconds(first, 1) for first in firsts)
    return sum(seconds(first, 10) for first in firsts) / short


def serve(model: str, texts: list[str], parse_rate: float) -> dict[str, float]:
    command = [PROGRAMS / "framesem", "serve", "--port", "0", "--model", model]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            announcement = next(line for line in server.stderr if "Serving at" in line)
            port = int(re.findall(r":(\d+)/", announcement)[0])
            start = time.perf_counter()
            right = asyncio.run(ask_all(port, texts))
            rate = len(texts) / (time.perf_counter() - start)
        finally:
            server.terminate()
    return {"lost_or_crossed": len(texts) - right, "share_of_parse_speed": rate / parse_rate}


async def ask_all(port: int, texts: list[str]) -> int:
    records = ({"id": number, "text": text} for number, text in enumerate(texts))
    return sum(await asyncio.gather(*(ask(port, records) for _ in range(CLIENTS))))


async def ask(port: int, records: Iterator[dict[str, Any]]) -> int:
    """Counts the right answers. A client library would take as much processor as the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    right = 0
    for record in records:
        body = json.dumps(record).encode()
        writer.write(
            b"POST /parse HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
        )
        head = await reader.readuntil(b"\r\n\r\n")
        answer = json.loads(await reader.readexactly(int(re.findall(rb"length: (\d+)", head)[0])))
        right += "frames" in answer and record.items() <= answer.items()
    writer.close()
    return right
