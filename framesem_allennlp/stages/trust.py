"""Tells a component that it is being built from a stranger's archive. See docs/safety.md."""

import pickle
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

import torch

from framesem_allennlp.errors import ArchiveError

_untrusted: ContextVar[Path | None] = ContextVar("untrusted", default=None)


@contextmanager
def distrusting(folder: Path | None) -> Iterator[None]:
    """Inside, components come from the untrusted archive in `folder`. With None, they do not."""
    token = _untrusted.set(folder and folder.resolve())
    try:
        yield
    finally:
        _untrusted.reset(token)


def untrusted_folder() -> Path | None:
    """A component that opens something later must ask in its constructor, and keep the answer."""
    return _untrusted.get()


def refusal(reason: str) -> ArchiveError:
    return ArchiveError(
        f"{reason} If you trust whoever made the archive, give --trust-archive, or "
        "trust_archive=True in Python."
    )


def check_outside(path: Path, archive: Path, what: str) -> None:
    """Other libraries do not expect a stranger's files, so an archive may not bring its own."""
    if path.resolve().is_relative_to(archive):
        raise refusal(f"The {what} {str(path)!r} is inside the archive's own folder.")


def check_weights(path: Path) -> None:
    """Refuses a pickle of more than tensors, even where the environment tells torch not to."""
    try:
        with zipfile.ZipFile(path) as file:
            # torch compresses nothing, and would expand whatever is compressed in memory.
            if sum(each.file_size for each in file.infolist()) > path.stat().st_size:
                raise refusal(f"The weights in {path.name} are compressed a second time.")
        torch.load(path, map_location="meta", weights_only=True)
    except zipfile.BadZipFile:
        raise ArchiveError(f"{path.name} is damaged, or is not a file of weights.") from None
    except pickle.UnpicklingError:
        raise ArchiveError(f"{path.name} holds more than tensors, and could run code.") from None


def check_transformer_config(config: Mapping[str, object], name: str) -> None:
    """transformers fetches compiled code for these keys, whatever `trust_remote_code` says."""
    for key, value in config.items():
        if value and (
            key == "quantization_config" or ("_implementation" in key and "/" in str(value))
        ):
            raise refusal(f"The config of {name!r} asks for code from elsewhere, by {key!r}.")
        if isinstance(value, Mapping):
            check_transformer_config(value, name)
