"""Copies a few files out of a model archive, without unpacking its weights."""

import shutil
import tarfile
import zlib
from collections.abc import Collection
from pathlib import Path

from framesem_allennlp.errors import ArchiveError

_LARGEST_FILE = 2**29
_MOST_MEMBERS = 10_000


def copy_resources(archive: Path, names: Collection[str], folder: Path) -> None:
    """Puts in `folder` those of the named resources that the archive, or a run's folder, has."""
    wanted = {f"resources/{name}": folder / name for name in names}
    try:
        if archive.is_dir():
            for name, copy in wanted.items():
                if (archive / name).is_file():
                    shutil.copyfile(archive / name, copy)
        else:
            _copy_members(archive, wanted)
    except (tarfile.TarError, EOFError, KeyError, OSError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or (
            f"It is damaged, or is not a .tar.gz model archive ({error})"
        )
        raise ArchiveError(f"Cannot read the model {archive}: {cause}.") from error


def _copy_members(archive: Path, wanted: dict[str, Path]) -> None:
    limit = _LARGEST_FILE * 2 + 20 * archive.stat().st_size
    with tarfile.open(archive, "r:gz") as tar:
        for count, member in enumerate(tar):
            copy = wanted.pop(member.name.removeprefix("./"), None)
            if (
                count > _MOST_MEMBERS
                or member.offset_data + member.size > limit
                or (copy and member.size > _LARGEST_FILE)
            ):
                raise ArchiveError(f"Cannot read the model {archive}: it unpacks to too much.")
            # An ensemble stores equal files once, as hard links.
            is_file = (member.isfile() and not member.issparse()) or member.islnk()
            if copy and is_file and (content := tar.extractfile(member)):
                copy.write_bytes(content.read(_LARGEST_FILE))
            if not wanted:
                return
