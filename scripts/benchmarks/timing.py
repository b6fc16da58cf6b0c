"""Times the commands that the benchmark runs."""

import subprocess
import sys
import timeit
from pathlib import Path
from typing import Any

from common.support import PROGRAMS

REFERENCE_GFLOPS = 104
"""Of the machine on which the other parsers were timed."""


def matrix_product_gflops(size: int = 2048) -> dict[str, float]:
    """By library. torch's is slow on AMD's processors, which would flatter a scaled figure."""
    import torch

    matrix = torch.randn(size, size)

    def gflops(factor: Any) -> float:
        return 2 * size**3 / min(timeit.repeat(lambda: factor @ factor, number=1, repeat=5)) / 1e9

    return {"torch": gflops(matrix), "numpy": gflops(matrix.numpy())}


def run(program: str, *arguments: str | Path) -> tuple[float, float]:
    """The seconds and the peak megabytes of a command."""
    # A child's peak starts at its parent's size, so a small process in between does the measuring.
    measure = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    print(program, *arguments, file=sys.stderr)
    command = [sys.executable, "-c", measure, PROGRAMS / program, *arguments]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr[-3000:])
    seconds, peak = map(float, result.stdout.split())
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)
