"""Joins trained stages into one archive."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import astuple
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import torch
from allennlp.common.meta import META_NAME, Meta
from allennlp.data import Vocabulary
from allennlp.models.archival import CONFIG_NAME, archive_model, load_archive

from framesem_allennlp.archives.format import MANIFEST, RESOURCES, write_manifest
from framesem_allennlp.archives.loading import naming_archive, unpacked
from framesem_allennlp.dataset_readers.corpus_reader import CorpusReader
from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.models.bundle import STAGES_FOLDER
from framesem_allennlp.models.cascade import gold_input
from framesem_allennlp.models.stage import ARGUMENTS, STAGES, Stage
from framesem_allennlp.scoring.calibration import Calibration, argument_outcomes, frame_outcomes


class _Member(NamedTuple):
    path: Path
    stage: Stage
    model_config: dict[str, Any]
    config: dict[str, Any]


def write_bundle(
    paths: Sequence[Path], output: Path, *, half: bool = False, calibrate_on: str | None = None
) -> list[str]:
    """Returns the stages, in order.

    `half` stores the weights in 16 bits. `calibrate_on` is a corpus that no stage was trained on.
    """
    with ExitStack() as stack:
        members: dict[str, _Member] = {}
        for path in paths:
            for member in _members(path, stack.enter_context(unpacked(path))):
                name = member.stage.stage
                if name in members:
                    raise ArchiveError(
                        f"{members[name].path} and {path} both find {name}. "
                        "Give one archive for each stage."
                    )
                members[name] = member
        ordered = {name: members[name] for name in STAGES if name in members}
        _check_fit(ordered)
        if calibrate_on is not None:
            _calibrate([member.stage for member in ordered.values()], calibrate_on)
        folder = Path(stack.enter_context(TemporaryDirectory()))
        _lay_out(ordered, folder, half)
        included = [MANIFEST, RESOURCES, STAGES_FOLDER]
        archive_model(folder, archive_path=output, include_in_archive=included)
    return list(ordered)


def _members(path: Path, folder: Path) -> list[_Member]:
    with naming_archive(path):
        archive = load_archive(folder)
    config = archive.config.as_dict(quiet=True)
    model = config["model"]
    return [
        _Member(path, stage, model["stages"][name] if "stages" in model else model, config)
        for name, stage in archive.model.stages().items()
    ]


def _check_fit(members: dict[str, _Member]) -> None:
    first, *others = members.values()
    for member in others:
        if member.stage.lexicon.frames != first.stage.lexicon.frames:
            raise ArchiveError(
                f"{first.path} and {member.path} were trained with different lexicons "
                f"({first.stage.lexicon.name} and {member.stage.lexicon.name}). "
                "Train every stage with the same one."
            )
    if "".join(members) not in "".join(STAGES):
        raise ArchiveError("These archives find targets and arguments. Add one that finds frames.")


def _calibrate(stages: Sequence[Stage], corpus: str) -> None:
    reader = CorpusReader(
        lexicon="",
        english=stages[0].resources.english,
        serialization_dir=stages[0].serialization_dir,
    )
    gold = reader.read_sentences(corpus)
    for stage in stages:
        stage.calibration = Calibration()
        predicted = stage.eval().annotate(gold_input(stage.stage, gold))
        outcomes = argument_outcomes if stage.stage == ARGUMENTS else frame_outcomes
        stage.calibration = Calibration.fit(list(outcomes(gold, predicted)))


def _lay_out(members: dict[str, _Member], folder: Path, half: bool) -> None:
    copies: dict[bytes, Path] = {}

    def copy_once(source: str | Path, copy: str | Path) -> None:
        """tar stores a hard link, and not the same vectors three times."""
        digest = hashlib.sha256(Path(source).read_bytes()).digest()
        if digest in copies:
            Path(copy).hardlink_to(copies[digest])
        else:
            copies[digest] = Path(shutil.copyfile(source, copy))

    weights = {}
    for name, member in members.items():
        source, own = Path(member.stage.serialization_dir or ""), folder / STAGES_FOLDER / name
        shutil.copytree(source / RESOURCES, own / RESOURCES, copy_function=copy_once)
        member.stage.vocab.save_to_files(str(own / "vocabulary"))
        write_manifest(own)
        for key, tensor in member.stage.state_dict().items():
            weights[f"models.{name}.{key}"] = tensor.half() if half else tensor
    # The reader of `allennlp evaluate` looks for the lexicon at the top.
    (folder / RESOURCES).mkdir()
    copy_once(own / RESOURCES / "lexicon.json", folder / RESOURCES / "lexicon.json")

    config = {
        "dataset_reader": member.config.get(
            "validation_dataset_reader", member.config["dataset_reader"]
        ),
        "data_loader": {"type": "framesem", "batch_size": 32},
        "model": {
            "type": "framesem_bundle",
            "stages": {name: member.model_config for name, member in members.items()},
            "calibration": {name: astuple(x.stage.calibration) for name, x in members.items()},
        },
    }
    (folder / CONFIG_NAME).write_text(json.dumps(config, indent=2), encoding="utf-8")
    torch.save(weights, folder / "best.th")
    Vocabulary.empty().save_to_files(str(folder / "vocabulary"))
    Meta.new().to_file(folder / META_NAME)
    write_manifest(folder)
