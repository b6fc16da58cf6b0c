"""AllenNLP's model type `from_archive`, mended for models whose archives hold resources."""

import json
import shutil
from pathlib import Path
from typing import Any, Optional

from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.models.archival import CONFIG_NAME, extracted_archive

from framesem_allennlp.framenet.lexicon_changes import differences
from framesem_allennlp.framenet.lexicon_files import read_lexicon
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.pipeline.bundle import Bundle
from framesem_allennlp.pipeline.ensemble import Ensemble
from framesem_allennlp.pipeline.loading import load_unpacked, unpacked
from framesem_allennlp.pipeline.shipped import SHIPPED, find_model
from framesem_allennlp.stages.archive_format import MANIFEST, RESOURCES, write_manifest
from framesem_allennlp.stages.storing import is_finished

_ADVICE = "To teach a model new words or frames, use `framesem adapt` (docs/own-frames.md)."


@Model.register("from_archive", constructor="continued", exist_ok=True)
class FromArchive(Model):
    """Goes on training every weight of a model. Other projects' models go AllenNLP's own way."""

    @classmethod
    def continued(
        cls,
        archive_file: str,
        vocab: Optional[Vocabulary] = None,
        serialization_dir: Optional[str] = None,
    ) -> Model:
        """The run gets the model's own files and config, so its archive does not need this one."""
        run = Path(serialization_dir or "")
        is_training = serialization_dir and (run / CONFIG_NAME).exists() and not is_finished(run)
        if not (is_training and vocab and _is_ours(archive_file)):
            return Model.from_archive(archive_file, vocab)  # type: ignore[arg-type]
        path = find_model(archive_file)
        config = json.loads((run / CONFIG_NAME).read_bytes())
        with unpacked(path, trusted=True) as folder:
            model, earlier = load_unpacked(folder, path, trusted=True)
            if isinstance(model, Bundle | Ensemble):
                raise ConfigurationError(
                    f"{archive_file} joins several trained models, and cannot be trained as one. "
                    f"Give `from_archive` the archive of one of them. {_ADVICE}"
                )
            _check(config, model.lexicon, archive_file)
            shutil.copytree(folder / RESOURCES, run / RESOURCES, dirs_exist_ok=True)
        write_manifest(run)
        # AllenNLP saves the vocabulary that it gave us, and the weights fit only the model's own.
        vocab.__setstate__(model.vocab.__getstate__())
        earlier["model"].pop("initializer", None)
        config["model"] = earlier["model"]
        (run / CONFIG_NAME).write_text(json.dumps(config, indent=4), encoding="utf-8")
        return model.train()


def _is_ours(archive_file: str) -> bool:
    if archive_file in SHIPPED:
        return True
    path = Path(archive_file).expanduser()
    if not path.is_file():
        return (path / MANIFEST).exists()
    with extracted_archive(path) as folder:
        return Path(folder, MANIFEST).exists()


def _check(config: dict[str, Any], lexicon: Lexicon, name: str) -> None:
    if not {MANIFEST, RESOURCES}.issubset(config.get("include_in_archive") or ()):
        raise ConfigurationError(
            f"The new archive would not load. To go on from {name}, add "
            f'`include_in_archive: ["{MANIFEST}", "{RESOURCES}"]` to the config. {_ADVICE}'
        )
    if path := config.get("dataset_reader", {}).get("lexicon"):
        given = read_lexicon(path)
        known = Lexicon(
            lexicon.name, (x for x in lexicon.frames.values() if x.name in given.frames)
        )
        if given.frames.keys() - lexicon.frames.keys():
            raise ConfigurationError(
                f"`from_archive` cannot add frames to a model. Of the lexicons of {name} and of "
                f"the dataset reader: {differences(known, given)} {_ADVICE}"
            )
