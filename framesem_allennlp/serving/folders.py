"""Parses a folder file by file. A file's output appears whole or not at all."""

import gzip
import logging
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from glob import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from framesem_allennlp.errors import CorpusError, FramesemError
from framesem_allennlp.files.lines import format_suffix, open_input
from framesem_allennlp.formats.jsonl import read_records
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
    column: str = "text"

    def files(self) -> list[str]:
        """The names under `source`, the largest first, so that no long file is left for last."""
        if not self.source.is_dir():
            raise CorpusError(f"{self.source} is not a folder. For one file, use `framesem parse`.")
        if self.output.is_relative_to(self.source) or self.source.is_relative_to(self.output):
            raise FramesemError(
                f"Of the input {self.source} and the output {self.output}, one is inside the "
                "other. Choose another output."
            )
        found = [path.relative_to(self.source) for path in _files_under(self.source, ())]
        names = [x for x in found if _is_parquet(x) or format_suffix(x) in (".jsonl", ".ndjson")]
        if not names:
            raise CorpusError(f"{self.source} has no .jsonl, .jsonl.gz or .parquet file.")
        if others := sorted(set(found) - set(names)):
            logger.warning(
                "Passing over %d of the files, such as %s: they are not JSONL or Parquet.",
                len(others),
                others[0],
            )
        return [str(x) for x in sorted(names, key=lambda x: -(self.source / x).stat().st_size)]

    def is_done(self, name: str) -> bool:
        return (self.output / name).exists()

    def parse_file(self, name: str, parser: "Parser") -> Tally:
        source, output = self.source / name, self.output / name
        output.parent.mkdir(parents=True, exist_ok=True)
        # A worker that was given up for dead may still be writing, so each try has its own name.
        unfinished = output.with_name(f".{output.name}.{uuid.uuid4().hex}.unfinished")
        tally = Tally()
        try:
            write = self._write_parquet if _is_parquet(source) else self._write_jsonl
            write(source, unfinished, partial(self._annotate, parser, tally))
            unfinished.replace(output)
        finally:
            unfinished.unlink(missing_ok=True)
        for left in output.parent.glob(f".{escape(output.name)}.*.unfinished"):
            left.unlink(missing_ok=True)
        return tally

    def _annotate(self, parser: "Parser", tally: Tally, items: Iterable[Any]) -> Iterator[Any]:
        return tally.count(self.options.results(items, parser))

    def _write_jsonl(self, source: Path, output: Path, annotate: Any) -> None:
        opener = gzip.open if source.suffix.lower() == ".gz" else open
        with open_input(source) as stream, opener(output, "wb") as lines:
            for parse in annotate(read_records(stream, str(source))):
                lines.write(to_line(parse).encode() + b"\n")

    def _write_parquet(self, source: Path, output: Path, annotate: Any) -> None:
        from framesem_allennlp.formats.parquet import annotate_parquet

        annotate_parquet(source, output, self.column, annotate)


def _is_parquet(path: Path) -> bool:
    return path.suffix.lower() == _PARQUET


def _files_under(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Follows links, unless one leads back up."""
    if folder.resolve() in above:
        return
    # Spark and its like keep their own notes under names that start with . or _.
    for path in sorted(path for path in folder.iterdir() if path.name[0] not in "._"):
        yield from _files_under(path, (*above, folder.resolve())) if path.is_dir() else [path]
