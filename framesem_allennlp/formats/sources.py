"""Opens one input of a command: a file, a corpus, or standard input."""

import io
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, TypeVar, cast

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import CorpusError, FramesemError
from framesem_allennlp.files.json_lines import json_lines
from framesem_allennlp.files.json_values import parse_json
from framesem_allennlp.files.lines import (
    SAVE_AS_UTF8,
    naming_read_errors,
    open_file_or_pipe,
)
from framesem_allennlp.files.pipes import is_pipe
from framesem_allennlp.files.report import Report
from framesem_allennlp.files.transcoding import as_utf8
from framesem_allennlp.formats.corpus import (
    corpus_paths,
    read_corpus,
    split_spec,
)
from framesem_allennlp.formats.interface import Format, Input, Reader, ReadOptions
from framesem_allennlp.formats.jsonl import record_from_line
from framesem_allennlp.formats.records import record_or_failure
from framesem_allennlp.formats.registry import FORMATS

_SAVE = "Save it as .docx, .xlsx or plain text."
_SIGNATURES = {
    b"PK\x03\x04": "a ZIP archive, such as an Excel or Word file. For those, `parse` needs the "
    "suffix .xlsx or .docx, or --input-format.",
    b"\xd0\xcf\x11\xe0": f"an Excel or Word file of the old kind. {_SAVE}",
    b"%PDF-": "a PDF file. For that, `parse` needs the suffix .pdf, or --input-format pdf.",
    b"{\\rtf": f"an RTF file. {_SAVE}",
    b"\x1f\x8b": "compressed. Unpack it, or give a file whose name ends in .gz.",
}

_Item = TypeVar("_Item")
LineReader = Callable[[str, int], Record | Failure]


@dataclass(frozen=True)
class Source:
    name: str
    items: Iterator[Record | Failure]
    paths: Sequence[Path] = ()
    """What the output must not replace."""
    keys: Sequence[str] | None = None
    """The records' own keys, where they are known beforehand."""
    stream: BinaryIO | None = None
    share_of_files: Callable[[], float] | None = None
    """For several files: the share of them that has been read."""

    @property
    def piped(self) -> bool:
        return self.stream is not None and is_pipe(self.stream)

    @property
    def typed(self) -> bool:
        """Whether a person is typing the input."""
        return self.stream is not None and self.stream.isatty()

    def share_read(self) -> float | None:
        """How much of a file has been read. None for a pipe or a corpus."""
        if self.stream is None:
            return self.share_of_files() if self.share_of_files else None
        try:
            descriptor = self.stream.fileno()
            size = os.fstat(descriptor).st_size
            return min(os.lseek(descriptor, 0, os.SEEK_CUR) / size, 1.0) if size else None
        except OSError:
            return None


def given_texts(texts: Sequence[str]) -> Source:
    items = (record_or_failure({"text": text}, number) for number, text in enumerate(texts, 1))
    return Source("--text", items, keys=())


@contextmanager
def open_source(spec: str, options: ReadOptions | None = None) -> Iterator[Source]:
    """Reads the first record at once, so that a wrong file is reported before a model loads."""
    options = options or ReadOptions()
    path = Path(spec)
    entry = _choose_format(path, options)
    is_described = (options.format or options.encoding) and path.is_file()
    corpus = is_corpus(spec) and not is_described
    if options.column is not None and (corpus or entry.content != "table"):
        raise FramesemError(
            "--column is for a table, such as CSV. In JSONL, the text is in 'text'."
        )
    if options.split is not None and (corpus or entry.content != "prose"):
        raise FramesemError(f"--split is for documents and plain text. {spec} has its own records.")
    if corpus:
        yield Source(spec, read_corpus(spec), corpus_paths(spec))
        return
    if not path.exists() and " " in spec and not path.suffix[1:].isalnum():
        raise CorpusError(f"There is no file {spec!r}. To parse these words, put --text first.")
    with open_file(spec, entry, options) as source:
        yield source if source.typed else replace(source, items=started(source.items))


@contextmanager
def open_file(spec: str, entry: Format, options: ReadOptions) -> Iterator[Source]:
    entry.check_installed()
    path = Path(spec)
    with open_file_or_pipe(spec) as (stream, name):
        content = stream if entry.binary else _as_text(stream, name, options.encoding)
        items = cast(Reader, entry.reader)(Input(content, name, path, options, Report(name)))
        keys = () if entry.content == "prose" else getattr(items, "columns", None)
        yield Source(name, iter(items), [path, *entry.companions(path)], keys, stream)


@contextmanager
def open_parses(
    spec: str,
    on_damage: Callable[[Failure], None] | None = None,
    read: LineReader = record_from_line,
) -> Iterator[Source]:
    """An annotated corpus, or else the JSONL that `parse` wrote, with its error records.

    Any other line goes to `on_damage`. Without that it is an error, and so is an empty file.
    """
    path, _ = split_spec(spec)
    entry = FORMATS.of(path)
    if is_corpus(spec) or (entry and entry.content == "table" and on_damage is None):
        yield Source(spec, read_corpus(spec), corpus_paths(spec))
        return
    with open_file_or_pipe(str(path)) as (stream, name):

        def refuse(damage: Failure) -> None:
            raise CorpusError(f"{name}, line {damage.line}: {damage.error}")

        items = read_parses(_as_text(stream, name), name, on_damage or refuse, read)
        if on_damage is None:
            if (first := next(items, None)) is None:
                raise CorpusError(f"{name} holds no records.")
            items = chain([first], items)
        yield Source(name, items, [path], stream=stream)


def _as_text(stream: BinaryIO, name: str, encoding: str | None = None) -> BinaryIO:
    """The stream in UTF-8. A file that is not text at all is refused."""
    text = as_utf8(stream, encoding, name)
    if not stream.isatty():
        with naming_read_errors(name):
            _refuse_signatures(cast(io.BufferedReader, stream).peek(8), name)
            # A stray NUL or two costs only its own line.
            if cast(io.BufferedReader, text).peek(256)[:256].count(0) > 3:
                raise CorpusError(f"{name} is UTF-16 text or a binary file. {SAVE_AS_UTF8}")
    return text


def _choose_format(path: Path, options: ReadOptions) -> Format:
    """For a file by itself. Markdown is then read as it stands, unless `--split` is given."""
    if options.format is not None:
        return FORMATS[options.format]
    entry = FORMATS.of(path) or FORMATS["text"]
    if entry.name == "text" or (entry.name == "markdown" and options.split is None):
        return FORMATS["text" if options.column is None else "csv"]
    return entry


def read_parses(
    stream: BinaryIO,
    name: str,
    on_damage: Callable[[Failure], None],
    read: LineReader = record_from_line,
) -> Iterator[Record | Failure]:
    """The parses and the error records that `parse` wrote. Any other line goes to `on_damage`."""
    for number, line in json_lines(stream, name):
        if isinstance(line, Failure):
            on_damage(line)
        else:
            item = read(line, number)
            if isinstance(item, Record) or _states_error(line, item.error):
                yield item
            else:
                on_damage(replace(item, line=number))


def is_corpus(spec: str) -> bool:
    path, split = split_spec(Path(spec).absolute())
    release = (path / "fulltext").is_dir()
    entry = FORMATS.of(path)
    return split is not None or release or (entry is not None and entry.content == "corpus")


def started(items: Iterator[_Item]) -> Iterator[_Item]:
    """The same items, of which the first is made now, so that a failure to start shows now."""
    return chain(list(islice(items, 1)), items)


def _refuse_signatures(head: bytes, name: str) -> None:
    for signature, kind in _SIGNATURES.items():
        if head.startswith(signature):
            raise CorpusError(f"{name} is {kind}")


def _states_error(line: str, error: str) -> bool:
    """Whether the line is itself the record of this error, from an earlier run."""
    try:
        value = parse_json(line)
    except ValueError:
        return False
    return isinstance(value, dict) and value.get("error") == error
