"""Starts the training of a joint model from the archive of an earlier one."""

import logging
import re
import shutil
from pathlib import Path
from typing import Optional

import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from allennlp.models.archival import get_weights_path

from framesem_allennlp.pipeline.loading import unpacked
from framesem_allennlp.pipeline.shipped import find_model
from framesem_allennlp.stages.archive_format import RESOURCES

logger = logging.getLogger(__name__)


class EarlierRun(FromParams):
    """A model takes this as its `initializer`, a key that AllenNLP drops when it loads an archive.

    # Parameters

    archive : A joint model's archive, or a shipped model's name.
    encoder_cache : With this folder, the encoder is frozen, and reads each sentence only once in
        all epochs and runs. The folder needs two bytes for each token and channel.
    only : Regular expressions for the names of the weights to copy. By default, all are copied.
    """

    def __init__(
        self, archive: str, encoder_cache: Optional[str] = None, only: Optional[list[str]] = None
    ) -> None:
        self._is_wanted = re.compile("|".join(only or ())).search
        self._archive = find_model(archive)
        self.encoder_cache = encoder_cache

    def copy_resources(self, run: Path) -> None:
        """The earlier weights fit only the lexicon and the vectors that they were trained with."""
        (run / RESOURCES).mkdir(parents=True, exist_ok=True)
        with unpacked(self._archive) as folder:
            for path in (folder / RESOURCES).iterdir():
                if not (run / RESOURCES / path.name).exists():
                    shutil.copyfile(path, run / RESOURCES / path.name)

    def copy_weights(self, model: torch.nn.Module) -> None:
        """Those that both models have. The rest keep their first values."""
        with unpacked(self._archive) as folder:
            earlier = torch.load(get_weights_path(folder), map_location="cpu", weights_only=True)
        earlier = {name: values for name, values in earlier.items() if self._is_wanted(name)}
        current = model.state_dict()
        for name in current.keys() & earlier.keys():
            if current[name].shape != earlier[name].shape:
                raise ConfigurationError(
                    f"{name} has the shape {tuple(earlier[name].shape)} in {self._archive}, and "
                    f"{tuple(current[name].shape)} in this config. Keep the earlier sizes."
                )
        logger.info("These weights are new: %s", sorted(current.keys() - earlier.keys()))
        model.load_state_dict(current | earlier, strict=False)
