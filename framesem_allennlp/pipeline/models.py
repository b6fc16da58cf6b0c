"""Finds models by name or path, and borrows the stages that an archive lacks."""

import os
from pathlib import Path

from framesem_allennlp.archives.loading import load_unpacked, unpacked
from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.models.archived_model import ArchivedModel
from framesem_allennlp.models.stage import Stage

SHIPPED = {"fast": Path(__file__).parent.parent / "pretrained" / "fast.tar.gz"}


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


def load_model(model: str | os.PathLike[str]) -> ArchivedModel:
    path = find_model(model)
    with unpacked(path) as folder:
        return load_unpacked(folder, path)[0]


def borrow_stages(lexicon: Lexicon) -> dict[str, Stage]:
    """The stages of `fast`, held to another model's lexicon. Empty if that is not FrameNet.

    Releases of FrameNet differ a little, so the test is that most of the units agree.
    """
    lender = load_model("fast")
    senses = [
        (u.name, frame.name) for frame in lexicon.frames.values() for u in frame.lexical_units
    ]
    if 2 * sum(frame in lender.lexicon.frames_of(unit) for unit, frame in senses) <= len(senses):
        return {}
    stages = lender.stages()
    for stage in stages.values():
        stage.restrict_to(lexicon)
    return stages
