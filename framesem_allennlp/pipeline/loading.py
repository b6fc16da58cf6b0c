"""Opens an archive, or says in one message why it cannot be opened."""

import json
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from allennlp.common import Params
from allennlp.models import Model
from allennlp.models.archival import CONFIG_NAME, extracted_archive, get_weights_path

from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.pipeline.components import register_named_in
from framesem_allennlp.stages.archive_format import check_manifest
from framesem_allennlp.stages.archived_model import ArchivedModel


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The folder of an archive whose format we can read. A run's own folder will do too."""
    with ExitStack() as stack:
        try:
            folder = path if path.is_dir() else Path(stack.enter_context(extracted_archive(path)))
        except (tarfile.TarError, EOFError, OSError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or (
                f"It is damaged, or is not a .tar.gz model archive ({error})"
            )
            raise ArchiveError(f"Cannot load the model {path}: {cause}.") from error
        with _naming_archive(path):
            check_manifest(folder)
        yield folder


@contextmanager
def _naming_archive(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # A damaged file raises whatever its library likes: pickle's errors, numpy's, Jsonnet's.
        raise ArchiveError(f"Cannot load the model {path}: {error}") from error


def model_type(path: Path) -> str:
    """The registered name of an archive's model, without building it."""
    with unpacked(path) as folder, _naming_archive(path):
        return json.loads((folder / CONFIG_NAME).read_bytes())["model"]["type"]


def load_unpacked(
    folder: Path, path: Path, *, trusted: bool = False
) -> tuple[ArchivedModel, dict[str, Any]]:
    """The model and the config of the archive `path`. Its dataset readers are not built."""
    with _naming_archive(path):
        file = folder / CONFIG_NAME
        config = Params.from_file(file) if trusted else Params(json.loads(file.read_bytes()))
        register_named_in(config.as_dict(quiet=True)["model"])
        model = Model.load(config.duplicate(), folder, weights_file=get_weights_path(folder))
        if not isinstance(model, ArchivedModel):
            raise ArchiveError("It is not a framesem-allennlp model.")
    return model.eval(), config.as_dict(quiet=True)
