"""Calibrates and shrinks a joint model's archive, as bundling does for separate stages."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from allennlp.models.archival import CONFIG_NAME, archive_model

from framesem_allennlp.pipeline.loading import load_unpacked, unpacked
from framesem_allennlp.stages.archive_format import MANIFEST, RESOURCES, write_manifest
from framesem_allennlp.training.calibrating import calibrate
from framesem_allennlp.training.joining import in_half


def repack(
    path: Path, output: Path, *, half: bool, calibrate_on: str | None, trusted: bool
) -> None:
    with unpacked(path, trusted=trusted) as source, TemporaryDirectory() as name:
        model, config = load_unpacked(source, path, trusted=trusted)
        if calibrate_on is not None:
            reader = config.get("validation_dataset_reader", config["dataset_reader"])
            config["model"]["calibration"] = calibrate(
                model.stages(), reader, calibrate_on, trusted=trusted
            )
        folder = Path(name)
        for each in ("vocabulary", RESOURCES):
            shutil.copytree(source / each, folder / each)
        shutil.copyfile(source / "meta.json", folder / "meta.json")
        write_manifest(folder)
        (folder / CONFIG_NAME).write_text(json.dumps(config, indent=2), encoding="utf-8")
        weights = model.state_dict()
        torch.save(in_half(weights) if half else weights, folder / "best.th")
        archive_model(folder, archive_path=output, include_in_archive=[MANIFEST, RESOURCES])
