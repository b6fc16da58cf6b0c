"""What bundles and ensembles share: reading trained stages, and packing them as one archive."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import torch
from allennlp.common.meta import META_NAME, Meta
from allennlp.models.archival import CONFIG_NAME, archive_model

from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.framenet.lexicon_changes import differences
from framesem_allennlp.pipeline.joint_model import JointModel
from framesem_allennlp.pipeline.loading import load_unpacked, unpacked
from framesem_allennlp.stages.archive_format import (
    MANIFEST,
    MEMBERS,
    RESOURCES,
    STAGES_FOLDER,
    write_manifest,
)
from framesem_allennlp.stages.stage import Stage


class Part(NamedTuple):
    """One trained stage, and the archive that it came from."""

    path: Path
    stage: Stage
    config: dict[str, Any]
    """Of the stage's model."""
    reader_config: dict[str, Any]


@contextmanager
def open_parts(paths: Sequence[Path], *, trusted: bool) -> Iterator[list[Part]]:
    """Every stage of the archives, with its files still on disk. All have the same lexicon."""
    with ExitStack() as stack:
        parts = []
        for path in paths:
            folder = stack.enter_context(unpacked(path, trusted=trusted))
            model, config = load_unpacked(folder, path, trusted=trusted)
            if isinstance(model, JointModel):
                raise ArchiveError(
                    f"The stages of {path} share one encoder, so they cannot be joined with "
                    "others. It is a whole parser by itself."
                )
            reader = config.get("validation_dataset_reader", config["dataset_reader"])
            for name, stage in model.stages().items():
                stage_config = (
                    config["model"] if stage is model else config["model"]["stages"][name]
                )
                parts.append(Part(path, stage, stage_config, reader))
        first, *others = parts
        for part in others:
            if part.stage.lexicon.frames != first.stage.lexicon.frames:
                raise ArchiveError(
                    f"{first.path} and {part.path} were trained with different lexicons "
                    f"({first.stage.lexicon.name} and {part.stage.lexicon.name}). "
                    f"{differences(first.stage.lexicon, part.stage.lexicon)} "
                    "Train them all with the same one."
                )
        yield parts


def in_half(weights: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    return {name: x.half() if x.is_floating_point() else x for name, x in weights.items()}


def write_joined(
    output: Path, model_config: dict[str, Any], parts: Mapping[str, Part], *, half: bool
) -> None:
    """`parts` go to the folders that their keys name. `half` stores the weights in 16 bits.

    The joined model must hold the part from `stages/frames` as its submodule `parts.frames`.
    """
    copies: dict[bytes, Path] = {}

    def copy_once(source: str, copy: str) -> None:
        """tar then stores a hard link, and not the same vectors once for each part."""
        digest = hashlib.sha256(Path(source).read_bytes()).digest()
        if digest in copies and Path(source).stat().st_size:
            Path(copy).hardlink_to(copies[digest])
        else:
            copies[digest] = Path(shutil.copyfile(source, copy))

    def copy_files(part: Part, folder: Path, subfolders: Sequence[str]) -> None:
        source = Path(part.stage.serialization_dir or "")
        for name in subfolders:
            if (source / name).exists():
                shutil.copytree(source / name, folder / name, copy_function=copy_once)
        write_manifest(folder)

    first = next(iter(parts.values()))
    config = {
        "dataset_reader": first.reader_config,
        "data_loader": {"type": "framesem", "batch_size": 4},
        "model": model_config,
    }
    weights = {
        f"parts.{Path(place).name}.{key}": tensor
        for place, part in parts.items()
        for key, tensor in part.stage.state_dict().items()
    }
    with TemporaryDirectory() as name:
        folder = Path(name)
        # AllenNLP wants a vocabulary at the top, and our reader a lexicon.
        copy_files(first, folder, ["vocabulary", RESOURCES])
        for place, part in parts.items():
            copy_files(part, folder / place, ["vocabulary", RESOURCES, MEMBERS])
        (folder / CONFIG_NAME).write_text(json.dumps(config, indent=2), encoding="utf-8")
        torch.save(in_half(weights) if half else weights, folder / "best.th")
        Meta.new().to_file(folder / META_NAME)
        included = [MANIFEST, RESOURCES, STAGES_FOLDER, MEMBERS]
        archive_model(folder, archive_path=output, include_in_archive=included)
