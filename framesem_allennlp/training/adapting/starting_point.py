"""The archive that adapting starts from, and the larger model that is made of it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from allennlp.common import Params
from allennlp.models import Model
from allennlp.models.archival import get_weights_path

from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.pipeline.joint_model import JointModel
from framesem_allennlp.pipeline.loading import load_unpacked, unpacked
from framesem_allennlp.pipeline.shipped import find_model
from framesem_allennlp.pipeline.vetting import Vetter
from framesem_allennlp.stages.stage import TARGETS
from framesem_allennlp.stages.trust import distrusting
from framesem_allennlp.training.adapting.examples import Example
from framesem_allennlp.training.adapting.growing import (
    Inventory,
    grown_index,
    grown_weights,
    write_grown_files,
)
from framesem_allennlp.training.adapting.relatives import Relatives

KEPT_KEYS = ("dataset_reader", "validation_dataset_reader", "data_loader", "validation_data_loader")
"""Of a config, for `allennlp evaluate` and `allennlp predict`."""


class StartingPoint:
    """Both models parse as they will later. A slow encoder reads each sentence once for both."""

    def __init__(self, path: Path, folder: Path, cache: Path, *, trusted: bool) -> None:
        model, self._config = load_unpacked(folder, path, trusted=trusted)
        if not isinstance(model, JointModel):
            raise ArchiveError(
                f"{path} is made of separate stages ({self._config['model']['type']}), and only a "
                "joint model can be adapted. Start from `fast` or `accurate`, or from a model "
                "that training_config/fast.jsonnet or accurate.jsonnet has trained. With this "
                "one, `parse --words` adds or silences words, and new frames need its stages to "
                "be trained again. docs/own-frames.md shows both."
            )
        self._folder, self._cache, self._trusted = folder, cache, trusted
        self.model = self._frozen(model)
        self.first_stage = model.stages()[TARGETS]
        self.inventory = Inventory(model.lexicon, self.first_stage.resources.lessons)
        self._weights: dict[str, torch.Tensor] = {}

    def grown(
        self, run: Path, new: Inventory, examples: Sequence[Example], kin: Relatives
    ) -> JointModel:
        """A model with the new lexicon and lessons, whose files are in the folder `run`."""
        index = grown_index(self.first_stage.index, self.inventory.lexicon, new.lexicon, examples)
        write_grown_files(self._folder, run, self.inventory, new, index, kin)
        with distrusting(None if self._trusted else run):
            params = Params(self.archive_config()["model"])
            model = Model.from_params(params, vocab=self.model.vocab, serialization_dir=str(run))
        assert isinstance(model, JointModel)
        old = torch.load(get_weights_path(self._folder), map_location="cpu", weights_only=True)
        self._weights = grown_weights(old, model.state_dict(), self.inventory, new, kin)
        model.load_state_dict(self._weights)
        return self._frozen(model)

    def archive_config(self) -> dict[str, Any]:
        """What the new archive's config needs, to be loaded."""
        config = deepcopy(self._config)
        if not self._trusted:
            config |= Vetter(self._folder).for_loading(config)
        config["model"].pop("initializer", None)
        config["model"]["resources"]["adapted"] = True
        tokens = {x: y for x, y in (config.get("vocabulary") or {}).items() if x.endswith("_token")}
        kept = {key: config[key] for key in ("model", *KEPT_KEYS) if key in config}
        return json.loads(json.dumps(kept | {"vocabulary": tokens}))

    def weights_of(self, grown: JointModel) -> dict[str, torch.Tensor]:
        """Only the lessons have learned. The rest are as stored, not as parsing rounds them."""
        lessons = {
            "lessons.": grown.lessons,
            "switches.": grown.switches,
            "labels.lessons.": grown.labels.lessons,
        }
        states = (module.state_dict(prefix=prefix) for prefix, module in lessons.items())
        return self._weights | {name: x for state in states for name, x in state.items()}

    def _frozen(self, model: JointModel) -> JointModel:
        model.eval().requires_grad_(False)
        model.encoder.freeze(self._cache)
        model.encoder.prepare_for_parsing()
        return model


@contextmanager
def starting_from(archive: str, *, trusted: bool) -> Iterator[StartingPoint]:
    path = find_model(archive)
    with unpacked(path, trusted=trusted) as folder, TemporaryDirectory() as cache:
        yield StartingPoint(path, folder, Path(cache), trusted=trusted)
