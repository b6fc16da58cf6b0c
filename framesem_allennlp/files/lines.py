"""Input files, and their lines as text."""

import codecs
import gzip
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import count
from pathlib import Path
from typing import BinaryIO, cast

from framesem_allennlp.annotations import Failure
from framesem_allennlp.errors import CorpusError

MAX_LINE_BYTES = 16 * 2**20
STANDARD_INPUT = "-"

_TOO_LONG = "The line is longer than 16 MB. Split it into several, each ended by a line feed."


@contextmanager
def open_input(path: str | Path) -> Iterator[BinaryIO]:
    """The bytes of a file, decompressed if its name ends in `.gz`."""
    path = Path(path)
    try:
        stream = gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")  # noqa: SIM115
    except FileNotFoundError:
        raise CorpusError(f"{path} does not exist.") from None
    except IsADirectoryError:
        raise CorpusError(f"{path} is a folder. Name a file in it.") from None
    except OSError as error:
        raise CorpusError(f"Cannot read {path}: {error.strerror}.") from None
    with stream:
        yield cast(BinaryIO, stream)


@contextmanager
def open_file_or_pipe(spec: str) -> Iterator[tuple[BinaryIO, str]]:
    """Like `open_input`, but `-` is standard input. Also gives the name to use in messages."""
    piped = spec == STANDARD_INPUT
    if piped and sys.stdin is None:
        raise CorpusError("Standard input is closed. Name a file.")
    with nullcontext(sys.stdin.buffer) if piped else open_input(spec) as stream:
        yield stream, "standard input" if piped else spec


def format_suffix(path: Path) -> str:
    """The suffix that names the format: `.jsonl` for `a.jsonl` and for `A.JSONL.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def naming_read_errors(name: str) -> Iterator[None]:
    """Turns a failure to read or decompress a stream into an error that names it."""
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        raise CorpusError(f"Cannot read {name}: {error}.") from None


def read_lines(stream: BinaryIO, name: str) -> Iterator[tuple[int, str | Failure]]:
    """Each line's number, from 1, and its text without the line end.

    A line that is too long or is not UTF-8 gives a `Failure`, and the next line is read as usual.
    """
    for number, line in enumerate(_byte_lines(stream, name), start=1):
        yield number, Failure(_TOO_LONG, number) if line is None else _decoded(line, number)


def numbered_lines(path: str | Path) -> Iterator[tuple[int, str]]:
    """The lines of a file in which one that cannot be read is an error."""
    with open_input(path) as stream:
        yield from sound_lines(read_lines(stream, str(path)), str(path))


def sound_lines(lines: Iterable[tuple[int, str | Failure]], name: str) -> Iterator[tuple[int, str]]:
    for number, line in lines:
        if isinstance(line, Failure):
            raise CorpusError(f"{name}, line {number}: {line.error}")
        yield number, line


def read_text(path: Path) -> str:
    """The whole of a small file, such as a lexicon."""
    with open_input(path) as stream, naming_read_errors(str(path)):
        content = stream.read()
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise CorpusError(f"{path}, line {line}: {_not_utf8(error)}") from None


def _byte_lines(stream: BinaryIO, name: str) -> Iterator[bytes | None]:
    """None stands for a line past the limit, which is read in pieces and dropped."""
    room = MAX_LINE_BYTES + len(b"\r\n")
    with naming_read_errors(name):
        for index in count():
            raw = stream.readline(room)
            if not raw:
                return
            # Most later lines of UTF-16 are valid UTF-8, so they would not fail by themselves.
            if index == 0 and raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                raise CorpusError(f"{name} is UTF-16 or UTF-32 text. Save it as UTF-8.")
            line = raw.removesuffix(b"\n").rstrip(b"\r")
            if len(line) > MAX_LINE_BYTES or (len(raw) == room and not raw.endswith(b"\n")):
                while raw and not raw.endswith(b"\n"):
                    raw = stream.readline(2**16)
                yield None
            elif index == 0 and not raw.endswith(b"\n"):
                # The file has no line feed at all, so carriage returns are its line ends.
                yield from raw.splitlines()
            else:
                yield line


def _decoded(line: bytes, number: int) -> str | Failure:
    if b"\0" in line:
        return Failure("The line holds a NUL byte. Save the file as UTF-8 text.", number)
    try:
        return line.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        return Failure(_not_utf8(error), number)


def _not_utf8(error: UnicodeDecodeError) -> str:
    return f"The byte {error.object[error.start]:#04x} is not UTF-8. Save the file as UTF-8."
