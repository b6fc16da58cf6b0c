"""Makes a file of a run's resources once, so that its archive never needs the source."""

import logging
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.stages.archive_format import RESOURCES
from framesem_allennlp.stages.trust import untrusted_folder

logger = logging.getLogger(__name__)


def is_finished(run: Path) -> bool:
    """Whether the model is being loaded, so that the training paths in its config stay shut."""
    return untrusted_folder() is not None or (run / "weights.th").exists()


def store_once(path: Path, make: Callable[[Path], object]) -> Path:
    """The path of a file that then exists. In a new run, `make` writes it first."""
    run = path.parent.parent
    if not path.exists():
        if is_finished(run):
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
