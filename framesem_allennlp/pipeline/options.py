"""What a command asks of a parser, as a value that can be sent to another process."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from framesem_allennlp.analysis.filters import filtered
from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.formats.jsonl import record_to_line

if TYPE_CHECKING:
    from framesem_allennlp.pipeline.cascade import Keep
    from framesem_allennlp.pipeline.parser import Parser

Result = Record | Failure | str
"""A string is a parse, as its line of JSON."""


@dataclass(frozen=True)
class ParseOptions:
    keep: "Keep" = "frames"
    frames: tuple[str, ...] | None = None
    min_score: float = 0.0
    as_lines: bool = False
    """A line is far cheaper than a parse to pass between processes."""

    def check(self, parser: "Parser") -> None:
        for name in self.frames or ():
            parser.lexicon.frame(name)

    def results(self, items: Iterable[Record | Failure], parser: "Parser") -> Iterator[Result]:
        for parse in parser.annotate(items, keep=self.keep):
            kept = filtered(parse, frames=self.frames, min_score=self.min_score)
            yield to_line(kept) if self.as_lines and isinstance(kept, Record) else kept

    def parse_batch(self, items: Iterable[Record | Failure], parser: "Parser") -> list[Result]:
        return list(self.results(items, parser))


def to_line(result: Result) -> str:
    return result if isinstance(result, str) else record_to_line(result)
