"""Makes a file of a run's resources once, so that its archive never needs the source."""

import logging
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.stages.archive_format import RESOURCES

logger = logging.getLogger(__name__)


def store_once(path: Path, make: Callable[[Path], object]) -> Path:
    """The path of a file that then exists. In a new run, `make` writes it first."""
    run = path.parent.parent
    if not path.exists():
        if (run / "weights.th").exists():
            raise ArchiveError(f"It lacks the file {RESOURCES}/{path.name}.")
        path.parent.mkdir(parents=True, exist_ok=True)
        # Of several workers, one makes it. An interrupted run leaves no half of a file.
        with FileLock(run / f".{path.name}.lock"):
            if not path.exists():
                logger.info("Making %s", path)
                unfinished = run / f".{path.name}"
                make(unfinished)
                unfinished.replace(path)
    return path
