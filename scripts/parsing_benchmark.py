"""The part of the benchmark that measures a shipped model, from raw text."""

import asyncio
import json
import re
import subprocess
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import framesem_allennlp
from framesem_allennlp.annotations import Record
from framesem_allennlp.corpora.corpus import read_corpus
from framesem_allennlp.pipeline.models import load_model
from framesem_allennlp.pipeline.order import to_line
from framesem_allennlp.text.alignment import segment, to_sentences, with_frames

from support import PROGRAMS
from timing import run

LARGE_LINES = 20_000
CLIENTS = 32


def measure_parsing(model: str, folder: Path, scale: float) -> dict[str, Any]:
    texts = [" ".join(record.text.split()) for record in read_corpus("data/fndata-1.7@test")]
    large = list(islice(cycle(texts), LARGE_LINES))
    small = large[::10]

    def parse(lines: list[str], *options: str) -> tuple[float, float]:
        (folder / "input.txt").write_text("\n".join(lines), encoding="utf-8")
        return run("framesem", "parse", folder / "input.txt", "--model", model, *options)

    one = ("framesem", "parse", "--model", model, "--text", "Nora handed the ladder to Bob.")
    start_up = min(run(*one)[0] for _ in range(3))
    seconds, megabytes = parse(texts)
    small_seconds, small_megabytes = parse(small)
    large_seconds, large_megabytes = parse(large)
    steady_rate = len(large) / (large_seconds - start_up)
    return {
        "sentences_a_second": len(texts) / seconds,
        "sentences_a_second_scaled": len(texts) / seconds / scale,
        "peak_memory_mb": megabytes,
        "seconds_to_first_answer": start_up,
        "seconds_to_import_torch": min(run("python", "-c", "import torch")[0] for _ in range(3)),
        "ten_times_the_corpus": {
            "time": (large_seconds - start_up) / (small_seconds - start_up),
            "memory": large_megabytes / small_megabytes,
        },
        "ten_times_the_sentence": long_sentence_ratio(model, texts),
        "two_workers": large_seconds / parse(large, "--workers", "2")[0],
        "server": serve(model, small, steady_rate),
        "share_of_time": share_of_time(model, small),
        "core_hours_for_100_million": 1e8 / steady_rate / 3600,
    }


def share_of_time(model: str, texts: list[str]) -> dict[str, float]:
    """The steps of the pipeline, one after another. Tagging is part of the first stage."""
    framesem_allennlp.load(model)("The kernels are loaded before the clock starts.")
    stages = load_model(model).stages()
    seconds, start = {}, time.perf_counter()

    def lap(name: str) -> None:
        nonlocal start
        seconds[name], start = time.perf_counter() - start, time.perf_counter()

    records = [segment(Record(text)) for text in texts]
    by_record = [to_sentences(record) for record in records]
    sentences = [each for own in by_record for each in own]
    lap("tokens")
    for name, stage in stages.items():
        sentences = stage.annotate(sentences)
        lap(name)
    parsed = iter(sentences)
    for record, own in zip(records, by_record, strict=True):
        to_line(with_frames(record, list(islice(parsed, len(own)))))
    lap("output")
    return {name: own / sum(seconds.values()) for name, own in seconds.items()}


def long_sentence_ratio(model: str, texts: list[str]) -> float:
    """Given tokens are one sentence, however many full stops they hold."""
    parser = framesem_allennlp.load(model)
    words = " ".join(texts).split()
    parser({"tokens": words[:500]})

    def seconds(first: int, repeats: int) -> float:
        start = time.perf_counter()
        parser({"tokens": words[first : first + 500] * repeats})
        return time.perf_counter() - start

    firsts = range(500, 2000, 500)
    short = sum(seconds(first, 1) for first in firsts)
    return sum(seconds(first, 10) for first in firsts) / short


def serve(model: str, texts: list[str], parse_rate: float) -> dict[str, float]:
    command = [PROGRAMS / "framesem", "serve", "--port", "0", "--model", model]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.findall(r":(\d+)/", server.stderr.readline())[0])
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
