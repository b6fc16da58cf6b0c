"""Moves a model's files and weights to a larger lexicon, each row by its name."""

import shutil
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.encoders.label_knowledge import Label, frame_labels, role_labels
from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.framenet.lexicon_files import write_lexicon
from framesem_allennlp.lexical.lesson_names import LessonNames
from framesem_allennlp.lexical.patterns import target_pattern
from framesem_allennlp.lexical.target_index import TargetIndex
from framesem_allennlp.lexical.vectors import WordVectors
from framesem_allennlp.lexicon import FrameEntry, Lexicon, split_unit_name
from framesem_allennlp.stages.archive_format import RESOURCES, write_manifest
from framesem_allennlp.stages.resources import LESSONS
from framesem_allennlp.training.adapting.examples import Example
from framesem_allennlp.training.adapting.relatives import Relatives

_FRAME_BIASES = "parts.frames.sense_to_frames.bias"
_NEVER = -20.0  # In log odds


class Inventory(NamedTuple):
    """All that the rows of a model's tables stand for."""

    lexicon: Lexicon
    lessons: LessonNames

    def row_names(self) -> dict[str, Sequence[Hashable]]:
        """By the weight's name. A number stands for a row that belongs to no label."""
        frames, roles = frame_labels(self.lexicon), role_labels(self.lexicon)
        units = sorted(
            {x.name for each in self.lexicon.frames.values() for x in each.lexical_units}
        )
        return {
            "labels.learned.frames.weight": [0, *frames],
            "labels.learned.roles.weight": [0, 1, 2, *sorted({role for _, role in roles})],
            "labels.known.own": frames + roles,
            "labels.lessons.frames": [0, *self.lessons.on_arguments],
            "labels.lessons.roles": [0, *self.lessons.on_arguments],
            "lessons.weights": self.lessons.on_words,
            "switches.weights": self.lessons.switches,
            "parts.targets.scorer.units.weight": [0, *((0, unit) for unit in units)],
            "parts.targets.scorer.frames.weight": [0, *frames],
            "parts.targets.scorer.suffixes.weight": [
                0,
                *((0, suffix) for suffix in sorted({split_unit_name(x)[1] for x in units})),
            ],
            "parts.frames.sense_to_frames.weight": [*frames, 0],
            _FRAME_BIASES: [*frames, 0],
        }


def write_grown_files(
    source: Path, run: Path, old: Inventory, new: Inventory, index: TargetIndex, kin: Relatives
) -> None:
    """Fills the folder `run` with the vocabulary and the resources of the new model."""
    for name in ("vocabulary", RESOURCES):
        shutil.copytree(source / name, run / name, dirs_exist_ok=True)
    write_manifest(run)
    write_lexicon(new.lexicon, run / RESOURCES / "lexicon.json")
    index.save(run / RESOURCES / "target_index.json")
    new.lessons.save(run / RESOURCES / LESSONS)
    path = run / RESOURCES / "definitions.npy"
    if kin and path.exists():
        stored = WordVectors.load(path)
        vectors = torch.from_numpy(stored.levels * stored.scales)[1:]
        before, after = (frame_labels(x.lexicon) + role_labels(x.lexicon) for x in (old, new))
        table = _grown(vectors, (len(after), vectors.size(1)), before, after, kin).numpy()
        WordVectors.of({str(number): row for number, row in enumerate(table)}).save(path)


def grown_index(
    index: TargetIndex, old: Lexicon, new: Lexicon, examples: Iterable[Example]
) -> TargetIndex:
    """With the forms of the new units, and the forms that the examples show."""
    patterns = {x: target_pattern(Sentence(x.tokens), x.as_frame()) or "" for x in examples}
    shown = {each.unit for each in patterns}
    units = [
        unit
        for frame in new.frames.values()
        for unit in frame.lexical_units
        if unit.name in shown or frame.name not in old.frames_of(unit.name)
    ]
    taught = Lexicon("", [FrameEntry("", (), tuple(units))])
    forms = dict(index.forms)
    for form, added in TargetIndex.build(
        taught, patterns.values(), inflect=index.inflect
    ).forms.items():
        known = forms.get(form, {})
        joined = {unit: sorted({*gaps, *known.get(unit, ())}) for unit, gaps in added.items()}
        forms[form] = {**known, **joined}
    return TargetIndex(forms, inflect=index.inflect)


def grown_weights(
    weights: Mapping[str, torch.Tensor],
    fresh: Mapping[str, torch.Tensor],
    old: Inventory,
    new: Inventory,
    kin: Relatives,
) -> dict[str, torch.Tensor]:
    """The old `weights`, in the shapes of the `fresh` ones of the new model."""
    before, after = old.row_names(), new.row_names()
    # Frames share the vector of a role's name.
    by_name: dict[Hashable, dict[Hashable, float]] = {
        label[1]: _by_role_name(shares) for label, shares in kin.items() if len(label) == 2
    }
    grown = {**fresh, **weights}
    for name in weights.keys() & fresh.keys():
        if name in after:
            shape = fresh[name].shape
            grown[name] = _grown(weights[name], shape, before[name], after[name], kin | by_name)
        elif weights[name].shape != fresh[name].shape:
            raise ArchiveError(
                f"The weight {name} depends on the lexicon in a way that `adapt` does not know."
            )
    if _FRAME_BIASES in grown:
        # Only a switch chooses a new frame, so the old ones keep their probabilities.
        is_new = [name not in old.lexicon.frames for name in new.lexicon.frames]
        grown[_FRAME_BIASES][torch.tensor([*is_new, False])] = _NEVER
    return grown


def _by_role_name(shares: Mapping[Label, float]) -> dict[Hashable, float]:
    names = {label[1] for label in shares}
    return {name: sum(share for x, share in shares.items() if x[1] == name) for name in names}


def _grown(
    table: torch.Tensor,
    shape: Sequence[int],
    before: Sequence[Hashable],
    after: Sequence[Hashable],
    kin: Mapping[Any, Mapping[Any, float]],
) -> torch.Tensor:
    """A new row is the mean of its relatives', or else zero."""
    rows = {name: row for row, name in enumerate(before)}
    grown = table.new_zeros(tuple(shape))
    kept = [row for row, name in enumerate(after) if name in rows]
    # The lessons on roles also grow wider, with a frame that has more roles than any before.
    corner = grown[:, : table.size(1)] if table.dim() > 1 else grown
    corner[kept] = table[[rows[after[row]] for row in kept]]
    for row, name in enumerate(after):
        if name not in rows:
            for relative, share in kin.get(name, {}).items():
                grown[row] += share * table[rows[relative]]
    return grown
