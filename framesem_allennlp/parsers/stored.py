"""A parser's files in the archive."""

from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from framesem_allennlp.archives.format import RESOURCES
from framesem_allennlp.errors import ArchiveError


def store_once(path: Path, make: Callable[[], bytes]) -> bytes:
    """The content of a file in a run's resources. In a new run, `make` gives it first."""
    run = path.parent.parent
    if not path.exists():
        if (run / "weights.th").exists():
            raise ArchiveError(f"It lacks the file {RESOURCES}/{path.name}.")
        path.parent.mkdir(parents=True, exist_ok=True)
        # Of several workers, one makes it. An interrupted run leaves no half of a file.
        with FileLock(run / f".{path.name}.lock"):
            if not path.exists():
                unfinished = run / f".{path.name}"
                unfinished.write_bytes(make())
                unfinished.replace(path)
    return path.read_bytes()
