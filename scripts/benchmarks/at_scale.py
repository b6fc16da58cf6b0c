"""The part of the benchmark that measures `fast` on a large file and as a server, by the clock."""

import asyncio
import json
import re
import subprocess
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.shipped_models import CORPUS, one_line_texts
from benchmarks.timing import run
from common.support import PROGRAMS

LARGE_LINES = 20_000
ROUNDS = 3
CLIENTS = 32


def measure_at_scale(folder: Path, model: str = "fast") -> dict[str, Any]:
    texts = one_line_texts(CORPUS)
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


def parse(model: str, lines: list[str], path: Path, *options: str) -> tuple[float, float]:
    path.write_text("\n".join(lines), encoding="utf-8")
    return run("framesem", "parse", path, "--model", model, *options)[:2]


def seconds_to_first_answer(model: str) -> float:
    command = ("framesem", "parse", "--model", model, "--text", "Nora handed the ladder to Bob.")
    return min(run(*command)[0] for _ in range(3))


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
