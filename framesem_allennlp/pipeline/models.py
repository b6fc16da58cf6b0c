"""Loads models, and borrows the stages that an archive lacks."""

import os

import torch

from framesem_allennlp.errors import FramesemError
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.pipeline.loading import load_unpacked, unpacked
from framesem_allennlp.pipeline.shipped import find_model
from framesem_allennlp.stages.archived_model import ArchivedModel
from framesem_allennlp.stages.stage import Stage


def load_model(
    model: str | os.PathLike[str], device: str = "cpu", *, trust_archive: bool = False
) -> ArchivedModel:
    path = find_model(model)
    check_device(device)
    with unpacked(path, trusted=trust_archive) as folder:
        return load_unpacked(folder, path, trusted=trust_archive)[0].to(device)


def check_device(device: str) -> None:
    if device == "cpu":
        return
    gpus = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    if not gpus or device not in ("cuda", *gpus):
        raise FramesemError(
            f"There is no device {device!r}. "
            f"This machine and this build of torch have: {', '.join(['cpu', *gpus])}."
        )


def borrow_stages(lexicon: Lexicon, device: torch.device) -> dict[str, Stage]:
    """The stages of `fast`, held to another model's lexicon. Empty if that is not FrameNet.

    Releases of FrameNet differ a little, so the test is that most of the units agree.
    """
    lender = load_model("fast").to(device)
    senses = [
        (u.name, frame.name) for frame in lexicon.frames.values() for u in frame.lexical_units
    ]
    if 2 * sum(frame in lender.lexicon.frames_of(unit) for unit, frame in senses) <= len(senses):
        return {}
    lender.prepare_for_parsing()
    stages = lender.stages()
    for stage in stages.values():
        stage.restrict_to(lexicon)
    return stages
