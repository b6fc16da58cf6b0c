"""Input files, and their lines as text."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import BinaryIO, cast

from framesem_allennlp.annotations import Failure
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.files.pipes import Pipe, is_pipe

MAX_LINE_BYTES = 16 * 2**20
STANDARD_INPUT = "-"
SAVE_AS_UTF8 = (
    "Save the file as UTF-8, or give `parse` or `adapt` its --encoding, such as cp1252 or utf-16."
)


@dataclass(frozen=True, slots=True)
class UndecodedLine(Failure):
    text: str = ""
    """With U+FFFD for each bad byte. It still shows a table where its row ends."""


@contextmanager
def open_input(path: str | Path) -> Iterator[BinaryIO]:
    """The bytes of a file, decompressed if its name ends in `.gz`."""
    path = Path(path)
    try:
        file = io.FileIO(path)
    except FileNotFoundError:
        state = "is a link to a file that does not exist" if path.is_symlink() else "does not exist"
        raise CorpusError(f"{path} {state}.") from None
    except IsADirectoryError:
        raise CorpusError(f"{path} is a folder. Name a file in it.") from None
    except OSError as error:
        raise CorpusError(f"Cannot read {path}: {error.strerror}.") from None
    with (Pipe if is_pipe(file) else io.BufferedReader)(file) as stream:
        is_compressed = path.suffix.lower() == ".gz"
        yield cast(BinaryIO, gzip.GzipFile(fileobj=stream)) if is_compressed else stream


@contextmanager
def open_file_or_pipe(spec: str) -> Iterator[tuple[BinaryIO, str]]:
    """Like `open_input`, but `-` is standard input. Also gives the name to use in messages."""
    piped = spec == STANDARD_INPUT
    if piped and sys.stdin is None:
        raise CorpusError("Standard input is closed. Name a file.")
    if not piped:
        with open_input(spec) as stream:
            yield stream, spec
    elif is_pipe(sys.stdin):
        # Python aborts as it exits if a thread is still waiting on its own `sys.stdin`.
        yield Pipe(io.FileIO(sys.stdin.fileno(), closefd=False)), "standard input"
    else:
        yield sys.stdin.buffer, "standard input"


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


def read_lines(
    stream: BinaryIO, name: str, limit: int = MAX_LINE_BYTES
) -> Iterator[tuple[int, str | Failure]]:
    """Each line's number, from 1, and its text without the line end.

    A line that is too long or is not UTF-8 gives a `Failure`, and the next line is read as usual.
    """
    too_long = (
        f"The line is longer than {limit >> 20} MB. "
        "Split it into several, each ended by a line feed."
    )
    for number, line in enumerate(_byte_lines(stream, name, limit), start=1):
        yield number, Failure(too_long, number) if line is None else _decoded(line, number)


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
        return decoded_text(stream.read(), str(path))


def decoded_text(content: bytes, name: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise CorpusError(f"{name}, line {line}: {_not_utf8(error)}") from None


def _byte_lines(stream: BinaryIO, name: str, limit: int) -> Iterator[bytes | None]:
    """None stands for a line past the limit, which is read in pieces and dropped."""
    room = limit + len(b"\r\n")
    with naming_read_errors(name):
        for index in count():
            raw = stream.readline(room)
            if not raw:
                return
            # Most later lines of UTF-16 are valid UTF-8, so they would not fail by themselves.
            if index == 0 and raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                raise CorpusError(f"{name} is UTF-16 or UTF-32 text. {SAVE_AS_UTF8}")
            line = raw.removesuffix(b"\n").rstrip(b"\r")
            if len(line) > limit or (len(raw) == room and not raw.endswith(b"\n")):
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
        return UndecodedLine(_not_utf8(error), number, text=line.decode(errors="replace"))


def _not_utf8(error: UnicodeDecodeError) -> str:
    return f"The byte {error.object[error.start]:#04x} is not UTF-8. {SAVE_AS_UTF8}"
