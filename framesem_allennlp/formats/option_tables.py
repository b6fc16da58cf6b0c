"""The rows of a table that an option names, such as that of `--metadata` or `--words`."""

from collections.abc import Iterator
from pathlib import Path

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.formats.columns import NoColumnError
from framesem_allennlp.formats.interface import ReadOptions
from framesem_allennlp.formats.registry import FORMATS
from framesem_allennlp.formats.sources import open_file


def table_rows(
    path: Path, column: str | None, advice: str, encoding: str | None = None
) -> Iterator[Record]:
    """A row's `text` is its cell in `column`. `advice` is for a table that lacks that column.

    Any bad row is an error, since a run without it would be quietly different.
    """
    entry = FORMATS.of(path)
    entry = entry if entry and entry.content == "table" else FORMATS["csv"]
    try:
        with open_file(str(path), entry, ReadOptions(column=column, encoding=encoding)) as source:
            for row in source.items:
                if isinstance(row, Failure):
                    raise CorpusError(f"{path}, line {row.line}: {row.error}")
                yield row
    except NoColumnError as error:
        raise CorpusError(f"{error.fact} {advice}") from None
