"""Opens a command's output without putting its input, or an earlier output, at risk."""

import gzip
import io
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal, TextIO

from framesem_allennlp.errors import FramesemError

# JSON can hold half of a surrogate pair, which UTF-8 cannot. Its escape is valid JSON again.
_ERRORS = "backslashreplace"


@contextmanager
def open_output(
    path: Path | None, inputs: Sequence[Path], *, append: bool = False
) -> Iterator[TextIO]:
    """A UTF-8 stream to `path`, or to standard output if that is None or `-`.

    The path is checked at once, but an existing file is replaced only when something is written,
    or when the command succeeds with nothing to write. A name that ends in `.gz` is compressed.
    Among `inputs`, `-` stands for standard input.
    """
    if path is None or str(path) == "-":
        _refuse_inputs(_status(sys.stdout), "Standard output", inputs)
        use_utf8(sys.stdout)
        yield sys.stdout
        sys.stdout.flush()
        return
    check_output(path, inputs)
    file = _LateFile(path, "ab" if append else "wb")
    with io.TextIOWrapper(file, encoding="utf-8", errors=_ERRORS, newline="") as stream:
        yield stream
        file.write(b"")


def check_output(path: Path, inputs: Sequence[Path]) -> None:
    """Raises FramesemError if the path cannot be written, or writing it would harm an input."""
    _refuse_inputs(_status(path), f"The output {path}", inputs)
    _refuse_corpus_file(path, inputs)
    _check_writable(path)


def use_utf8(stream: TextIO) -> None:
    """Makes a standard stream write UTF-8 and unchanged line ends, whatever the locale."""
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding="utf-8", errors=_ERRORS, newline="")


class _LateFile(io.BufferedIOBase):
    """A file that is opened, and so emptied, by the first write."""

    def __init__(self, path: Path, mode: Literal["ab", "wb"]) -> None:
        self._path = path
        self._mode = mode
        self._file: IO[bytes] | gzip.GzipFile | None = None

    @property
    def name(self) -> str:
        return str(self._path)

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        if self._file is None:
            compressed = self._path.suffix.lower() == ".gz"
            self._file = (gzip.open if compressed else open)(self._path, self._mode)
        return self._file.write(content)

    def flush(self) -> None:
        if self._file is not None:
            self._file.flush()

    def close(self) -> None:
        try:
            super().close()
        finally:
            if self._file is not None:
                self._file.close()


def _status(source: Path | TextIO | None) -> os.stat_result | None:
    """The status of a regular file. Terminals, pipes and devices cannot be overwritten."""
    if source is None:
        return None
    try:
        status = source.stat() if isinstance(source, Path) else os.fstat(source.fileno())
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def _refuse_inputs(output: os.stat_result | None, name: str, inputs: Sequence[Path]) -> None:
    if output is None:
        return
    for path in inputs:
        piped = str(path) == "-"
        status = _status(sys.stdin if piped else path)
        if status is not None and os.path.samestat(output, status):
            source = "standard input" if piped else f"the input {path}"
            raise FramesemError(f"{name} is the same file as {source}. Choose another output.")


def _refuse_corpus_file(path: Path, inputs: Sequence[Path]) -> None:
    if path.suffix.lower() != ".xml" or not path.is_file():
        return
    for folder in inputs:
        if folder.is_dir() and path.resolve().is_relative_to(folder.resolve()):
            raise FramesemError(
                f"The output {path} is part of the input {folder}. Choose another output."
            )


def _check_writable(path: Path) -> None:
    try:
        if not path.exists():
            path.open("ab").close()
            path.resolve().unlink()
        elif path.is_file() or path.is_dir():  # Opening a named pipe would end it.
            path.open("ab").close()
    except FileNotFoundError:
        raise FramesemError(f"Cannot write {path}: there is no folder {path.parent}.") from None
    except OSError as error:
        raise FramesemError(f"Cannot write {path}: {error.strerror}.") from None
