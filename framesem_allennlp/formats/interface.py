"""What a file format is, and what its reader and writers are given."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, BinaryIO, Literal, TextIO

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import CorpusError, FramesemError, require_extra
from framesem_allennlp.files.lines import (
    MAX_LINE_BYTES,
    decoded_text,
    format_suffix,
    naming_read_errors,
    read_lines,
    sound_lines,
)
from framesem_allennlp.files.report import Report
from framesem_allennlp.formats.losses import Losses

Content = Literal["prose", "table", "records", "corpus"]
"""What a format's files hold. A table has a column of text, and a corpus is read strictly."""
Split = Literal["lines", "paragraphs", "files"]

MAX_FILE_BYTES = 256 * 2**20
MAX_PROSE_BYTES = 32 * 2**20
"""These two limit only the files that are read whole."""


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    """The format's name, where the file's suffix should not decide."""
    column: str | None = None
    split: Split | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Input:
    """An open file or pipe, already decompressed. Unless its format is binary, it is UTF-8."""

    stream: BinaryIO
    name: str
    path: Path
    options: ReadOptions
    report: Report

    def lines(self, limit: int = MAX_LINE_BYTES) -> Iterator[tuple[int, str | Failure]]:
        return read_lines(self.stream, self.name, limit)

    def sound_lines(self) -> Iterator[tuple[int, str]]:
        return sound_lines(self.lines(), self.name)

    def content(self, limit: int = MAX_FILE_BYTES) -> bytes:
        pieces, size = [], 0
        with naming_read_errors(self.name):
            while size <= limit and (piece := self.stream.read(2**20)):
                pieces.append(piece)
                size += len(piece)
        if size > limit:
            raise CorpusError(
                f"{self.name} holds more than {limit >> 20} MB, the limit for such a file that is "
                "read whole. Split it, or read plain text with --split paragraphs."
            )
        return b"".join(pieces)

    def text(self) -> str:
        """The whole file, with line feeds for its line ends."""
        text = decoded_text(self.content(MAX_PROSE_BYTES), self.name)
        return text.replace("\r\n", "\n").replace("\r", "\n")

    @contextmanager
    def reading_as(self, kind: str) -> Iterator[None]:
        """For the calls to a format's library, which raises whatever a damaged file leads it to."""
        try:
            yield
        except FramesemError:
            raise
        except Exception as error:
            cause = str(error).rstrip(".") or type(error).__name__
            raise CorpusError(
                f"Cannot read {self.name} as {kind}: {cause}. It may be damaged, be locked by a "
                "password, or have the wrong suffix."
            ) from None


@dataclass(frozen=True)
class Output:
    """An open output, with whatever a writer may want to know of it."""

    stream: TextIO
    open_beside: Callable[[Path], AbstractContextManager[TextIO]]
    """Opens a second file, with the same care for the inputs."""
    path: Path | None = None
    """None if no file can go beside it, as for a pipe."""
    into_file: bool = False
    """True too when the shell sends standard output to a file."""
    title: str = ""
    keys: Sequence[str] | None = None
    """The records' own keys, where they are known beforehand."""
    losses: Losses = field(default_factory=lambda: Losses(""))


Reader = Callable[[Input], Iterable[Record | Failure]]
"""What it gives may have `columns`: the keys that a table's records will have."""
Writer = Callable[[Any, Output], None]


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    content: Content
    reader: Reader | None = None
    writers: Mapping[str, Writer] = field(default_factory=dict)
    """By what is written: "records", a "corpus" for another tool, a "summary", or "events"."""
    companions: Callable[[Path], list[Path]] = lambda _: []
    """The other files that the reader opens."""
    binary: bool = False
    needs: Mapping[str, str] = field(default_factory=dict)
    """The reader's modules from the `documents` extra, each with the name that pip knows."""

    def check_installed(self) -> None:
        require_extra("documents", f"Reading {self.name}", **self.needs)


class Formats:
    def __init__(self, *formats: Format) -> None:
        self._by_name = {entry.name: entry for entry in formats}
        self._by_suffix = {suffix: entry for entry in formats for suffix in entry.suffixes}

    def __iter__(self) -> Iterator[Format]:
        return iter(self._by_name.values())

    def __getitem__(self, name: str) -> Format:
        return self._by_name[name]

    def of(self, path: Path) -> Format | None:
        """The format that a file's suffix names."""
        return self._by_suffix.get(format_suffix(path))

    def readable(self) -> tuple[str, ...]:
        return tuple(entry.name for entry in self if entry.reader)

    def writing(self, what: str) -> tuple[str, ...]:
        return tuple(entry.name for entry in self if what in entry.writers)

    def with_writers(self, writers: Mapping[str, Mapping[str, Writer]]) -> "Formats":
        """The table, with more writers for the formats of these names."""
        added = [
            replace(self[name], writers={**self[name].writers, **more})
            for name, more in writers.items()
        ]
        return Formats(*self, *added)


def lazy(name: str, **options: object) -> Callable[..., Any]:
    """The function `module:name` of this package, which is imported only when it is called."""
    return lambda *arguments: resolve_name(f"framesem_allennlp.{name}")(*arguments, **options)
