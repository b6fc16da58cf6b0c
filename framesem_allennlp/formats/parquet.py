"""Parquet files: a column of text in, and the same columns with the parses out."""

import io
import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.formats.columns import find_header
from framesem_allennlp.formats.interface import Input
from framesem_allennlp.formats.records import record_or_failure

Annotate = Callable[[Iterable[Record | Failure]], Iterable[Record | Failure]]

_ROWS = 4096
_SPANS = pa.list_(pa.list_(pa.int32()))
_TEXT, _SCORE = ("text", pa.string()), ("score", pa.float64())
_ARGUMENT = pa.struct(
    [("role", pa.string()), ("spans", _SPANS), _TEXT, ("core", pa.bool_()), _SCORE]
)
_FRAME = pa.struct(
    [
        ("frame", pa.string()),
        ("lexical_unit", pa.string()),
        ("target", _SPANS),
        _TEXT,
        _SCORE,
        ("outside_lexicon", pa.bool_()),
        ("arguments", pa.list_(_ARGUMENT)),
        ("unlisted_sense", pa.bool_()),
    ]
)
_ADDED = pa.schema([("sentences", _SPANS), ("frames", pa.list_(_FRAME)), ("error", pa.string())])


class ParquetTable:
    """Values that JSON has no type for, such as dates, are kept as text."""

    def __init__(self, given: Input) -> None:
        self._name = given.name
        # The index is at the end of the file, which a pipe or a compressed file cannot jump to.
        is_plain = isinstance(given.stream, io.BufferedReader) and given.stream.seekable()
        self._file = _open(given.stream if is_plain else io.BytesIO(given.content()), given.name)
        _, self._header = find_header(
            [self._file.schema_arrow.names], given.options.column, given.name
        )
        self.columns = list(self._header.keys.values())

    def __iter__(self) -> Iterator[Record | Failure]:
        batches = _batches(self._file, self._name)
        rows = (cells for batch in batches for cells in zip(*batch.columns, strict=True))
        for number, cells in enumerate(rows, start=1):
            try:
                extra = {key: _as_json(cells[index]) for index, key in self._header.keys.items()}
                text = cells[self._header.text_index].as_py()
                yield record_or_failure({**extra, "text": text}, number)
            except (ValueError, OverflowError) as error:
                yield Failure(f"A value of this row cannot be read: {error}.", number)


def _as_json(cell: pa.Scalar) -> object:
    """NaN, with which pandas marks a missing number, becomes null."""
    return json.loads(json.dumps(cell.as_py(), default=str), parse_constant=lambda _: None)


def annotate_parquet(source: Path, output: Path, column: str, annotate: Annotate) -> None:
    """Keeps every row and column. A row with a bad text gets an `error`, and no `frames`."""
    with _open(source, str(source)) as table:
        given = table.schema_arrow
        if given.names.count(column) != 1:
            raise CorpusError(
                f"{source} needs one column named {column!r}. It has: {', '.join(given.names)}. "
                "Name the text's with --column."
            )
        kept = [field.with_name(_free_name(field.name, given.names)) for field in given]
        schema = pa.schema([*kept, *_ADDED], given.metadata)
        first = 1
        with pq.ParquetWriter(output, schema) as writer:
            for rows in _batches(table, str(source)):
                items = (_record(cell, n) for n, cell in enumerate(rows[column], start=first))
                parses = [parse.to_json() for parse in annotate(items)]
                added = pa.RecordBatch.from_pylist(parses, schema=_ADDED)
                writer.write(pa.record_batch([*rows.columns, *added.columns], schema=schema))
                first += len(rows)


def _open(source: Path | BinaryIO, name: str) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(source)
    except (pa.ArrowException, OSError) as error:
        raise CorpusError(f"Cannot read {name} as Parquet: {error}") from None


def _batches(table: pq.ParquetFile, name: str) -> Iterator[pa.RecordBatch]:
    try:
        yield from table.iter_batches(_ROWS)
    except (pa.ArrowException, OSError) as error:
        raise CorpusError(f"{name} is damaged: {error}") from None


def _record(cell: pa.Scalar, row: int) -> Record | Failure:
    try:
        return record_or_failure({"text": cell.as_py()}, row)
    except UnicodeDecodeError:
        return Failure("The text is not UTF-8.", row)


def _free_name(name: str, taken: list[str]) -> str:
    """A column of the user's that is named like one of ours becomes `input_NAME`."""
    if name in _ADDED.names:
        while name in taken:
            name = f"input_{name}"
    return name
