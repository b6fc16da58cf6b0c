"""Parses a folder file by file. A file's output appears whole or not at all."""

import gzip
import logging
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from glob import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import CorpusError, FramesemError
from framesem_allennlp.files.lines import format_suffix
from framesem_allennlp.files.walking import HIDDEN, files_under, warn_of_passed_over
from framesem_allennlp.formats.inputs import file_key, format_among_others, read_among_others
from framesem_allennlp.formats.interface import ReadOptions
from framesem_allennlp.formats.records import with_keys
from framesem_allennlp.formats.registry import FORMATS
from framesem_allennlp.formats.sources import open_file
from framesem_allennlp.pipeline.options import ParseOptions, to_line
from framesem_allennlp.pipeline.tally import Tally

if TYPE_CHECKING:
    from framesem_allennlp.pipeline.parser import Parser

logger = logging.getLogger(__name__)

_PARQUET = ".parquet"


@dataclass(frozen=True)
class FolderJob:
    source: Path
    output: Path
    options: ParseOptions
    reading: ReadOptions = field(default_factory=ReadOptions)
    documents: bool = False
    """Whether to take every format that `parse` reads, and not only JSONL and Parquet."""
    metadata: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The keys to add to each file's records."""

    def files(self) -> list[str]:
        """The names under `source`, the largest first, so that no long file is left for last."""
        if not self.source.is_dir():
            raise CorpusError(f"{self.source} is not a folder. For one file, use `framesem parse`.")
        if self.output.is_relative_to(self.source) or self.source.is_relative_to(self.output):
            raise FramesemError(
                f"Of the input {self.source} and the output {self.output}, one is inside the "
                "other. Choose another output."
            )
        # Spark and its like keep their own notes under names that start with _.
        found = [x.relative_to(self.source) for x in files_under(self.source, (*HIDDEN, "_"))]
        names = [x for x in found if self._takes(x)]
        advice = "For documents and tables, add --documents." * (not self.documents)
        if not names:
            kinds = (
                "file that can be read" if self.documents else ".jsonl, .jsonl.gz or .parquet file"
            )
            raise CorpusError(f"{self.source} has no {kinds}. {advice}".strip())
        warn_of_passed_over(set(found) - set(names), advice or "No format has such a suffix.")
        for name in filter(self._is_document, names):
            (format_among_others(name, self.reading) or FORMATS["text"]).check_installed()
            if os.path.lexists(other := self.source / f"{name}.jsonl"):
                raise CorpusError(
                    f"{self.source / name} and {other} would have one output. Rename one."
                )
        return [str(x) for x in sorted(names, key=lambda x: -_size(self.source / x))]

    def is_done(self, name: str) -> bool:
        return self._output_of(name).exists()

    def parse_file(self, name: str, parser: "Parser") -> Tally:
        output = self._output_of(name)
        output.parent.mkdir(parents=True, exist_ok=True)
        # A worker that was given up for dead may still be writing, so each try has its own name.
        unfinished = output.with_name(f".{output.name}.{uuid.uuid4().hex}.unfinished")
        tally = Tally()
        try:
            write = self._write_parquet if _is_parquet(Path(name)) else self._write_jsonl
            write(name, unfinished, partial(self._annotate, parser, tally))
            unfinished.replace(output)
        finally:
            unfinished.unlink(missing_ok=True)
        for left in output.parent.glob(f".{escape(output.name)}.*.unfinished"):
            left.unlink(missing_ok=True)
        return tally

    def _annotate(self, parser: "Parser", tally: Tally, items: Iterable[Any]) -> Iterator[Any]:
        return tally.count(self.options.results(items, parser))

    def _takes(self, name: Path) -> bool:
        if not self._is_document(name):
            return True
        return self.documents and format_among_others(name, self.reading) is not None

    def _is_document(self, name: Path) -> bool:
        return not _is_parquet(name) and format_suffix(name) not in (".jsonl", ".ndjson")

    def _output_of(self, name: str) -> Path:
        return self.output / (f"{name}.jsonl" if self._is_document(Path(name)) else name)

    def _records(self, name: str) -> Iterator[Record | Failure]:
        spec, keys = str(self.source / name), self.metadata.get(name, {})
        if self._is_document(Path(name)):
            yield from read_among_others(spec, self.reading, {"file": file_key(name), **keys})
            return
        with open_file(spec, FORMATS["jsonl"], self.reading) as source:
            yield from (with_keys(item, keys) for item in source.items) if keys else source.items

    def _write_jsonl(self, name: str, output: Path, annotate: Any) -> None:
        opener = gzip.open if self._output_of(name).suffix.lower() == ".gz" else open
        with opener(output, "wb") as lines:
            for parse in annotate(self._records(name)):
                lines.write(to_line(parse).encode() + b"\n")

    def _write_parquet(self, name: str, output: Path, annotate: Any) -> None:
        from framesem_allennlp.formats.parquet import annotate_parquet

        if name in self.metadata:
            raise CorpusError(f"--metadata is not joined to Parquet. Remove the row for {name}.")
        annotate_parquet(self.source / name, output, self.reading.column or "text", annotate)


def _size(path: Path) -> int:
    """A dangling link has none. It is reported in its turn."""
    return path.stat().st_size if os.path.isfile(path) else 0


def _is_parquet(path: Path) -> bool:
    return path.suffix.lower() == _PARQUET
