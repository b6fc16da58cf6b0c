"""Finds a model by name or path, without loading torch."""

import os
from pathlib import Path

from framesem_allennlp.errors import ArchiveError

_FOLDER = Path(__file__).parent.parent / "pretrained"
SHIPPED = {name: _FOLDER / f"{name}.tar.gz" for name in ("fast", "accurate")}


def find_model(model: str | os.PathLike[str]) -> Path:
    if isinstance(model, str) and model in SHIPPED:
        return SHIPPED[model]
    path = Path(os.path.expanduser(model))
    if not path.exists():
        raise ArchiveError(
            f"There is no model {path}. Give the path of a model.tar.gz, or a shipped model's "
            f"name: {', '.join(SHIPPED)}."
        )
    # A finished run's folder holds its archive.
    return path / "model.tar.gz" if (path / "model.tar.gz").exists() else path
