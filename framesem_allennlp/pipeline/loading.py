"""Opens an archive, or says in one message why it cannot be opened."""

import json
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any

from allennlp.common import Params
from allennlp.models import Model
from allennlp.models.archival import CONFIG_NAME, extracted_archive, get_weights_path

from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.pipeline.components import register_named_in
from framesem_allennlp.pipeline.unpacking import check_folder, extracted
from framesem_allennlp.pipeline.vetting import Vetter
from framesem_allennlp.stages.archive_format import MANIFEST, check_manifest
from framesem_allennlp.stages.archived_model import ArchivedModel
from framesem_allennlp.stages.trust import check_weights, distrusting, refusal


@contextmanager
def unpacked(path: Path, *, trusted: bool = False) -> Iterator[Path]:
    """The folder of an archive whose format we can read. A run's own folder will do too."""
    with ExitStack() as stack:
        with _naming_archive(path):
            folder = path if path.is_dir() else _extract(path, trusted, stack)
            # A folder with no manifest is refused below, and may be far too large to walk.
            if not trusted and (folder / MANIFEST).exists():
                check_folder(folder)
            check_manifest(folder)
        yield folder


def _extract(path: Path, trusted: bool, stack: ExitStack) -> Path:
    try:
        return Path(stack.enter_context(extracted_archive(path) if trusted else extracted(path)))
    except (tarfile.TarError, EOFError, OSError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or (
            f"It is damaged, or is not a .tar.gz model archive ({error})"
        )
        raise ArchiveError(f"{cause}.") from error


@contextmanager
def _naming_archive(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # A damaged file raises whatever its library likes: pickle's errors, numpy's, Jsonnet's.
        raise ArchiveError(f"Cannot load the model {path}: {error}") from error


def model_type(path: Path, *, trusted: bool = False) -> str:
    """The registered name of an archive's model, without building it."""
    with unpacked(path, trusted=trusted) as folder, _naming_archive(path):
        return _read_config(folder, trusted)["model"]["type"]


def load_unpacked(
    folder: Path, path: Path, *, trusted: bool = False
) -> tuple[ArchivedModel, dict[str, Any]]:
    """The model and the config of the archive `path`. Its dataset readers are not built."""
    with _naming_archive(path), distrusting(None if trusted else folder):
        config, weights = _read_config(folder, trusted), get_weights_path(folder)
        register_named_in(config["model"])
        to_build = deepcopy(config) if trusted else Vetter(folder).for_loading(config)
        if not trusted:
            check_weights(Path(weights))
        model = Model.load(Params(to_build), folder, weights_file=weights)
        if not isinstance(model, ArchivedModel):
            raise ArchiveError("It is not a framesem-allennlp model.")
    return model.eval(), config


def _read_config(folder: Path, trusted: bool) -> dict[str, Any]:
    file = folder / CONFIG_NAME
    try:
        config = Params.from_file(file) if trusted else Params(json.loads(file.read_bytes()))
    except json.JSONDecodeError as error:
        raise refusal(
            f"Its {CONFIG_NAME} is not plain JSON ({error}), and Jsonnet can read your files."
        ) from None
    return config.as_dict(quiet=True)
