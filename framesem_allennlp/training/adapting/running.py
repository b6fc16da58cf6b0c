"""Runs an adaptation's config in this process, without AllenNLP's logs and folder."""

import json
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.file_utils import written_whole
from allennlp.common.meta import META_NAME, Meta
from allennlp.common.util import prepare_environment
from allennlp.models.archival import CONFIG_NAME

from framesem_allennlp.stages.archive_format import MANIFEST, RESOURCES
from framesem_allennlp.training.adapting.adaptation import Adaptation
from framesem_allennlp.training.adapting.report import AdaptingReport


def adaptation_config(*, seed: int = 1, **settings: Any) -> dict[str, Any]:
    """`settings` are the parameters of `Adaptation`. One that is None is left out."""
    return {
        "type": "framesem_adapt",
        **{key: value for key, value in settings.items() if value is not None},
        **dict.fromkeys(("random_seed", "numpy_seed", "pytorch_seed"), seed),
        "include_in_archive": [MANIFEST, RESOURCES],
    }


def run_adaptation(config: dict[str, Any], output: Path) -> AdaptingReport:
    params = Params(json.loads(json.dumps(config)))
    with TemporaryDirectory() as folder:
        params.to_file(str(Path(folder, CONFIG_NAME)))
        Meta.new().to_file(Path(folder, META_NAME))
        params.pop("include_in_archive")
        prepare_environment(params)
        adaptation = TrainModel.from_params(params, serialization_dir=folder)
        assert isinstance(adaptation, Adaptation)
        adapted = adaptation.adapt()
        _pack(Path(folder), output)
    return adapted


def _pack(run: Path, output: Path) -> None:
    """As `archive_model` does, whose tightest compression would take a quarter of all the time."""
    names = (CONFIG_NAME, "vocabulary", META_NAME, MANIFEST, RESOURCES)
    with (
        written_whole(output) as partial,
        tarfile.open(partial, "w:gz", compresslevel=1) as archive,
    ):
        archive.add(run / "best.th", "weights.th")
        for name in names:
            archive.add(run / name, name)
