"""Joins different stages into one archive."""

from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.pipeline.loading import model_type
from framesem_allennlp.stages.archive_format import STAGES_FOLDER
from framesem_allennlp.stages.stage import ARGUMENTS, STAGES, TARGETS
from framesem_allennlp.training.calibrating import calibrate
from framesem_allennlp.training.joining import Part, open_parts, write_joined
from framesem_allennlp.training.repacking import repack


def write_bundle(
    paths: Sequence[Path],
    output: Path,
    *,
    half: bool = False,
    calibrate_on: str | None = None,
    trusted: bool = False,
) -> list[str]:
    """Returns the stages, in order. `calibrate_on` is a corpus that no stage was trained on."""
    if len(paths) == 1 and model_type(paths[0], trusted=trusted) == "framesem_joint":
        repack(paths[0], output, half=half, calibrate_on=calibrate_on, trusted=trusted)
        return list(STAGES)
    with open_parts(paths, trusted=trusted) as found:
        parts = _by_stage(found)
        if calibrate_on is not None:
            stages = {name: part.stage for name, part in parts.items()}
            calibrate(stages, found[0].reader_config, calibrate_on, trusted=trusted)
        config = {
            "type": "framesem_bundle",
            "stages": {name: part.config for name, part in parts.items()},
            "calibration": {name: astuple(part.stage.calibration) for name, part in parts.items()},
        }
        placed = {f"{STAGES_FOLDER}/{name}": part for name, part in parts.items()}
        write_joined(output, config, placed, half=half)
    return list(parts)


def _by_stage(found: Sequence[Part]) -> dict[str, Part]:
    parts: dict[str, Part] = {}
    for part in sorted(found, key=lambda part: STAGES.index(part.stage.stage)):
        name = part.stage.stage
        if name in parts:
            raise ArchiveError(
                f"{parts[name].path} and {part.path} both find {name}. Give one archive for each "
                "stage, or first join these with `framesem ensemble`."
            )
        parts[name] = part
    if list(parts) == [TARGETS, ARGUMENTS]:
        raise ArchiveError("These archives find targets and arguments. Add one that finds frames.")
    return parts
