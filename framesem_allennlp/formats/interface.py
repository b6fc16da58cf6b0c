"""What a file format is, and what its reader and writers are given."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, BinaryIO, Literal, TextIO

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.files.lines import format_suffix, read_lines, sound_lines
from framesem_allennlp.files.report import Report
from framesem_allennlp.formats.losses import Losses

Content = Literal["prose", "table", "records", "corpus"]
"""What a format's files hold. A table has a column of text, and a corpus is read strictly."""


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    """The format's name, where the file's suffix should not decide."""
    column: str | None = None


@dataclass(frozen=True)
class Input:
    """An open file or pipe, already decompressed."""

    stream: BinaryIO
    name: str
    path: Path
    options: ReadOptions
    report: Report

    def lines(self) -> Iterator[tuple[int, str | Failure]]:
        return read_lines(self.stream, self.name)

    def sound_lines(self) -> Iterator[tuple[int, str]]:
        return sound_lines(self.lines(), self.name)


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
"""That of a table gives an object whose `columns` are the keys of its other columns."""
Writer = Callable[[Any, Output], None]


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    content: Content
    reader: Reader | None = None
    writers: Mapping[str, Writer] = field(default_factory=dict)
    """By what is written: "records", a "corpus" for another tool, or a "summary"."""
    companions: Callable[[Path], list[Path]] = lambda _: []
    """The other files that the reader opens."""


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
