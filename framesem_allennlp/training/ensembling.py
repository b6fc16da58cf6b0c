"""Joins several seeds of one stage into one archive."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.pipeline.ensemble import Ensemble
from framesem_allennlp.stages.archive_format import MEMBERS
from framesem_allennlp.training.joining import Part, open_parts, write_joined


def write_ensemble(
    paths: Sequence[Path], output: Path, *, half: bool = False, trusted: bool = False
) -> str:
    """Returns the stage."""
    with open_parts(paths, trusted=trusted) as parts:
        for part in parts:
            if isinstance(part.stage, Ensemble):
                raise ArchiveError(f"{part.path} is an ensemble already. Give its members.")
        for pair in combinations(parts, 2):
            if mismatch := _mismatch(*pair):
                raise ArchiveError(f"{pair[0].path} and {pair[1].path} {mismatch}")
        config = {
            "type": "framesem_ensemble",
            "resources": parts[0].config["resources"],
            "members": [part.config for part in parts],
        }
        placed = {f"{MEMBERS}/{number}": part for number, part in enumerate(parts)}
        write_joined(output, config, placed, half=half)
        return parts[0].stage.stage


def _mismatch(one: Part, other: Part) -> str | None:
    if type(one.stage) is not type(other.stage):
        return (
            f"hold different models ({one.config['type']} and {other.config['type']}). "
            "An ensemble is several seeds of one. `framesem bundle` joins different stages."
        )
    theirs = other.stage.score_space()
    for name, value in one.stage.score_space().items():
        if value != theirs[name]:
            return f"differ in their {name}, so their scores cannot be added."
    weights = one.stage.state_dict(), other.stage.state_dict()
    if weights[0].keys() == weights[1].keys() and all(
        tensor.equal(weights[1][name]) for name, tensor in weights[0].items()
    ):
        return "have the same weights. Train each member with its own `seed`."
    return None
