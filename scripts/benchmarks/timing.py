"""Times commands and contestants, with the code of this checkout or of the released commit."""

import json
import os
import platform
import re
import subprocess
import sys
import tarfile
import time
from collections.abc import Mapping
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple, NoReturn

from common.support import PROGRAMS, ROOT

RELEASE = "e3ae2bc"
_CONTESTANT = Path(__file__).with_name("contestant.py")


class Usage(NamedTuple):
    seconds: float
    """By the clock."""
    megabytes: float
    """At the peak. A child's starts at its parent's size, so the caller must not import torch."""
    processor_seconds: float


def released(folder: Path) -> Path:
    """The tree of the released commit, which is put into `folder` the first time."""
    tree = folder / RELEASE
    if not tree.exists():
        archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASE], stdout=subprocess.PIPE)
        if archive.returncode:
            sys.exit(f"The benchmark needs a clone whose history has the commit {RELEASE}.")
        with tarfile.open(fileobj=BytesIO(archive.stdout)) as tar:
            tar.extractall(tree, filter="data")
    return tree


def run(program: str, *arguments: str | Path, tree: Path = ROOT) -> Usage:
    print(program, *arguments, file=sys.stderr)
    with TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            [PROGRAMS / program, *arguments], stdout=subprocess.DEVNULL, stderr=log, env=_in(tree)
        )
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            _fail(program, log)
    megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Usage(time.perf_counter() - start, megabytes, used.ru_utime + used.ru_stime)


def take_turns(jobs: Mapping[str, tuple[Path, dict[str, Any]]]) -> dict[str, float]:
    """Each job's work in a second. A job is a tree, and a task of contestant.py.

    The time is the processor's, unless the task names another `clock`.
    Only one runs at a time, and for about a second, so that all meet the same state of the machine.
    """
    print("Taking turns:", ", ".join(jobs), file=sys.stderr)
    work, seconds = dict.fromkeys(jobs, 0), dict.fromkeys(jobs, 0.0)
    with ExitStack() as stack:
        running = {}
        for name, (tree, task) in jobs.items():
            log = stack.enter_context(TemporaryFile("w+"))
            command = [PROGRAMS / "python", "-P", _CONTESTANT, json.dumps(task, default=str)]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            process = subprocess.Popen(command, **pipes, env=_in(tree), text=True, bufsize=1)
            running[name] = stack.enter_context(process), log
        while running:
            for name, (process, log) in list(running.items()):
                print(file=process.stdin)
                if report := process.stdout.readline().split():
                    work[name] += int(report[0])
                    seconds[name] += float(report[1])
                elif process.wait():
                    _fail(name, log)
                else:
                    del running[name]
    return {name: work[name] / seconds[name] for name in jobs}


def processor_name() -> str:
    """A virtual machine may give only the maker's line, so the family and the model follow."""
    info = Path("/proc/cpuinfo")
    fields = dict(re.findall(r"(?m)^(.+?)\s*: (.*)$", info.read_text() if info.exists() else ""))
    if "model name" not in fields:
        return platform.processor() or platform.machine()
    vnni = "with" if "avx512_vnni" in fields.get("flags", "") else "without"
    numbers = f"family {fields.get('cpu family')}, model {fields.get('model')}"
    return f"{fields['model name']} ({numbers}), {vnni} AVX-512 VNNI"


def _in(tree: Path) -> dict[str, str]:
    """The environment in which the package is imported from that tree.

    Its bytecode is kept, as that of an installed package is.
    """
    return {**os.environ, "PYTHONPATH": str(tree), "PYTHONDONTWRITEBYTECODE": ""}


def _fail(name: str, log: IO[str]) -> NoReturn:
    log.seek(0)
    sys.exit(f"{name} failed:\n{log.read()[-3000:]}")
