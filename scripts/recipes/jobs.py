"""Runs commands side by side, each after those that it needs, and remembers which have finished."""

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Job:
    name: str
    command: tuple[str, ...]
    needs: tuple["Job", ...] = ()
    kernels: str = ""
    """Its FRAMESEM_KERNELS, whatever the caller's is. Empty is the default arithmetic."""

    @property
    def setting(self) -> list[str]:
        return [f"FRAMESEM_KERNELS={self.kernels}"] if self.kernels else []

    def __str__(self) -> str:
        return shlex.join([*self.setting, *self.command])


def in_order(jobs: Sequence[Job]) -> list[Job]:
    """The jobs and all that they need, each once and after its needs."""
    return list(dict.fromkeys(each for job in jobs for each in [*in_order(job.needs), job]))


def run_jobs(jobs: Sequence[Job], folder: Path, side_by_side: int) -> list[Job]:
    """Returns those that failed, or needed one that did. The others are still run.

    A job leaves NAME.log in the folder, and NAME.done with its command when it has finished.
    """
    waiting, done = [], set()
    for job in in_order(jobs):
        mark = folder / f"{job.name}.done"
        if done.issuperset(job.needs) and mark.exists() and mark.read_text() == _line(job):
            done.add(job)
        else:
            mark.unlink(missing_ok=True)
            waiting.append(job)
    running: dict[Future[bool], Job] = {}
    failed = []
    with ThreadPoolExecutor(side_by_side) as pool:
        while True:
            ready = [job for job in waiting if done.issuperset(job.needs)]
            for job in ready[: side_by_side - len(running)]:
                waiting.remove(job)
                running[pool.submit(_run, job, folder)] = job
            if not running:
                return failed + waiting
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                (done.add if future.result() else failed.append)(running.pop(future))


def _run(job: Job, folder: Path) -> bool:
    log = folder / f"{job.name}.log"
    print(f"Running {job.name}. Its log is {log}.", file=sys.stderr)
    log.parent.mkdir(parents=True, exist_ok=True)
    environment = os.environ | {"FRAMESEM_KERNELS": job.kernels}
    with log.open("wb") as output:
        status = subprocess.run(
            job.command, stdout=output, stderr=subprocess.STDOUT, env=environment
        ).returncode
    if status:
        ending = log.read_text(errors="replace").strip().splitlines()[-3:]
        print(f"{job.name} failed:", *ending, sep="\n  ", file=sys.stderr)
    else:
        (folder / f"{job.name}.done").write_text(_line(job))
    return status == 0


def _line(job: Job) -> str:
    # Without the program's folder, so that a moved checkout goes on too.
    return shlex.join([*job.setting, Path(job.command[0]).name, *job.command[1:]]) + "\n"
