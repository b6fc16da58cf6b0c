"""Opens what `parse`, `summarize` and `convert` read: a file, a corpus, or standard input."""

import io
import logging
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, TypeVar, cast

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import CorpusError, FramesemError
from framesem_allennlp.files.json_values import parse_json
from framesem_allennlp.files.lines import (
    STANDARD_INPUT,
    format_suffix,
    naming_read_errors,
    open_file_or_pipe,
    read_lines,
)
from framesem_allennlp.formats.corpus import (
    FILE_READERS,
    JSONL_SUFFIXES,
    corpus_paths,
    read_corpus,
    split_spec,
)
from framesem_allennlp.formats.jsonl import read_records, record_from_line
from framesem_allennlp.formats.records import record_or_failure
from framesem_allennlp.formats.tables import Table

logger = logging.getLogger(__name__)

_FORMATS = {
    **dict.fromkeys(JSONL_SUFFIXES, "jsonl"),
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
}
_SAVE = "Save its text as UTF-8 plain text, or as CSV UTF-8."
_SIGNATURES = {
    b"PK\x03\x04": f"a ZIP archive, such as an Excel or Word file. {_SAVE}",
    b"\xd0\xcf\x11\xe0": f"an Excel or Word file. {_SAVE}",
    b"%PDF-": f"a PDF file. {_SAVE}",
    b"{\\rtf": f"an RTF file. {_SAVE}",
    b"\x1f\x8b": "compressed. Unpack it, or give a file whose name ends in .gz.",
}
_JSON_OBJECT = re.compile(r'\s*\{\s*"[^"]*"\s*:')
_TABLE_HEADER = re.compile(r'(?i)(?=.*[,;\t])(?:[\w"]*[,;\t])*"?text"?(?:[,;\t][\w"]*)*')

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Source:
    name: str
    items: Iterator[Record | Failure]
    paths: Sequence[Path] = ()
    """What the output must not replace."""
    keys: Sequence[str] | None = None
    """The records' own keys, where they are known beforehand."""
    stream: BinaryIO | None = None

    @property
    def typed(self) -> bool:
        """Whether a person is typing the input."""
        return self.stream is not None and self.stream.isatty()

    def share_read(self) -> float | None:
        """How much of a file has been read. None for a pipe or a corpus."""
        if self.stream is None:
            return None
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
def open_source(
    spec: str, *, input_format: str | None = None, column: str | None = None
) -> Iterator[Source]:
    """Reads the first record at once, so that a wrong file is reported before a model loads."""
    path = Path(spec)
    chosen = input_format or _FORMATS.get(format_suffix(path))
    corpus = is_corpus(spec) and not (input_format and path.is_file())
    if column is not None and (corpus or chosen in ("jsonl", "text")):
        raise FramesemError("--column is for a CSV or TSV table. In JSONL, the text is in 'text'.")
    if corpus:
        yield Source(spec, read_corpus(spec), corpus_paths(spec))
        return
    if not path.exists() and " " in spec and not path.suffix[1:].isalnum():
        raise CorpusError(f"There is no file {spec!r}. To parse these words, put --text first.")
    with open_text_file(spec) as (stream, name):
        source = Source(name, iter(()), [path], (), stream)
        if chosen in ("csv", "tsv") or column is not None:
            table = Table(stream, name, column=column, delimiter="\t" if chosen == "tsv" else ",")
            source = replace(source, items=iter(table), keys=table.columns)
        elif chosen == "jsonl":
            source = replace(source, items=read_records(stream, name), keys=None)
        else:
            source = replace(source, items=_read_texts(stream, name, assumed=chosen is None))
        yield source if source.typed else replace(source, items=started(source.items))


@contextmanager
def open_annotated(spec: str) -> Iterator[Source]:
    """A corpus, or the parser's output. Its error records pass, but a bad line is an error."""
    path, split = split_spec(spec)
    is_jsonl = split is None and format_suffix(path) in JSONL_SUFFIXES and path.is_file()
    if spec != STANDARD_INPUT and not is_jsonl:
        yield Source(spec, read_corpus(spec), corpus_paths(spec))
        return
    with open_text_file(str(path)) as (stream, name):
        yield Source(name, _sound_parses(stream, name), [path], stream=stream)


@contextmanager
def open_text_file(spec: str) -> Iterator[tuple[BinaryIO, str]]:
    """The stream and its name for messages. A file that is not text at all is refused."""
    with open_file_or_pipe(spec) as (stream, name):
        if not stream.isatty():
            with naming_read_errors(name):
                _refuse_binary(cast(io.BufferedReader, stream).peek(256)[:256], name)
        yield stream, name


def read_parses(
    stream: BinaryIO, name: str, on_damage: Callable[[Failure], None]
) -> Iterator[Record | Failure]:
    """The parses and the error records that `parse` wrote. Any other line goes to `on_damage`."""
    for number, line in read_lines(stream, name):
        if isinstance(line, Failure):
            on_damage(line)
        elif line.strip():
            item = record_from_line(line, number)
            if isinstance(item, Record) or _states_error(line, item.error):
                yield item
            else:
                on_damage(replace(item, line=number))


def is_corpus(spec: str) -> bool:
    path, split = split_spec(Path(spec).absolute())
    release = (path / "fulltext").is_dir()
    suffix = format_suffix(path)
    return split is not None or release or (suffix in FILE_READERS and suffix not in _FORMATS)


def started(items: Iterator[_Item]) -> Iterator[_Item]:
    """The same items, of which the first is made now, so that a failure to start shows now."""
    return chain(list(islice(items, 1)), items)


def _refuse_binary(head: bytes, name: str) -> None:
    for signature, kind in _SIGNATURES.items():
        if head.startswith(signature):
            raise CorpusError(f"{name} is {kind}")
    # A stray NUL or two costs only its own line.
    if head.count(0) > 3:
        raise CorpusError(f"{name} is UTF-16 text or a binary file. Save it as UTF-8 text.")


def _sound_parses(stream: BinaryIO, name: str) -> Iterator[Record | Failure]:
    def refuse(damage: Failure) -> None:
        raise CorpusError(f"{name}, line {damage.line}: {damage.error}")

    items = read_parses(stream, name, refuse)
    if (first := next(items, None)) is None:
        raise CorpusError(f"{name} holds no records.")
    return chain([first], items)


def _states_error(line: str, error: str) -> bool:
    """Whether the line is itself the record of this error, from an earlier run."""
    try:
        value = parse_json(line)
    except ValueError:
        return False
    return isinstance(value, dict) and value.get("error") == error


def _read_texts(stream: BinaryIO, name: str, *, assumed: bool) -> Iterator[Record | Failure]:
    for number, line in read_lines(stream, name):
        if isinstance(line, Failure):
            yield line
            continue
        if assumed and line.strip():
            _check_prose(line, name)
            assumed = False
        yield record_or_failure({"text": line}, number)


def _check_prose(line: str, name: str) -> None:
    """The first line of a file that nobody has said is plain text."""
    if _JSON_OBJECT.match(line):
        raise CorpusError(
            f"{name} looks like JSONL. Add --input-format jsonl, "
            "or --input-format text to parse its lines as prose."
        )
    if _TABLE_HEADER.fullmatch(line[:1000]):
        logger.warning(
            "%s is read as one text a line. If it is a table, add --input-format csv.", name
        )
