"""Unpacks a stranger's archive: only plain files, only in one folder, and only so much."""

import gzip
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from framesem_allennlp.stages.trust import refusal

# Weights hardly compress, so a large model has a large archive. The rest is text and zeros.
FREE_BYTES = 2**30
MOST_EXPANSION = 20
MOST_FILES = 10_000
_LONGEST_READ = 2**20


@contextmanager
def extracted(path: Path) -> Iterator[Path]:
    limit = FREE_BYTES + MOST_EXPANSION * path.stat().st_size
    with TemporaryDirectory() as folder:
        with _BoundedGzip(path, limit) as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
            for member in _plain_members(tar, limit):
                tar.extract(member, folder, set_attrs=False, filter="data")
            # gzip compares its checksum only at the very end, which tarfile never reaches.
            while stream.read(_LONGEST_READ):
                pass
        yield Path(folder)


def check_folder(folder: Path) -> None:
    """For what `extracted` gave, and for an archive that someone else has unpacked."""
    root = folder.resolve()
    for path in root.rglob("*"):
        name = str(path.relative_to(root))
        if path.is_symlink() and not path.resolve().is_relative_to(root):
            raise refusal(f"Its {name!r} is a link that leads out of it.")
        if not (path.is_file() or path.is_dir()):
            raise refusal(f"Its {name!r} is not a plain file or folder.")
        # AllenNLP would unpack such a file into its cache, with no limit.
        if path.name.lower() == "vocabulary" and not path.is_dir():
            raise refusal(f"Its {name!r} is not a folder.")


def _plain_members(tar: tarfile.TarFile, limit: int) -> Iterator[tarfile.TarInfo]:
    sizes: dict[PurePosixPath, int] = {}
    total = 0
    for count, member in enumerate(tar, start=1):
        name = PurePosixPath(member.name)
        if name.is_absolute() or ".." in name.parts:
            raise refusal(f"Its {member.name!r} would be written outside its folder.")
        if member.islnk():
            # A bundle stores equal files once. Where there are no hard links, they are copied.
            size = sizes.get(PurePosixPath(member.linkname))
            if size is None:
                raise refusal(f"Its {member.name!r} is a link that leads out of it.")
            sizes[name] = size
        elif member.isfile() and not member.issparse() and member.size >= 0:
            sizes[name] = member.size
        elif not member.isdir():
            raise refusal(f"Its {member.name!r} is not a plain file or folder.")
        total += sizes.get(name, 0)
        if total > limit:
            raise _too_large(limit)
        if count > MOST_FILES:
            raise refusal(f"It has over {MOST_FILES:,} files.")
        yield member


class _BoundedGzip(gzip.GzipFile):
    """Bounds what is not in any file: headers, which tarfile reads whole, and padding."""

    def __init__(self, path: Path, limit: int) -> None:
        super().__init__(path, "rb")
        self._limit = limit

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= _LONGEST_READ:
            raise refusal("One of its files has an overlong header.")
        if self.tell() > self._limit:
            raise _too_large(self._limit)
        return super().read(size)


def _too_large(limit: int) -> Exception:
    return refusal(f"It would unpack to over {limit // 2**20:,} MB, far more than its own size.")
