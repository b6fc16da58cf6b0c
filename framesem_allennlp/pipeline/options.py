"""What a command asks of a parser, as a value that can be sent to another process."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from framesem_allennlp.analysis.filters import NO_FILTER, FrameFilter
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
    wanted: FrameFilter = NO_FILTER
    as_lines: bool = False
    """A line is far cheaper than a parse to pass between processes."""
    listed_only: bool | None = None
    """None leaves it as the parser was loaded."""

    def check(self, parser: "Parser") -> None:
        self.wanted.check(parser.lexicon)

    def results(self, items: Iterable[Record | Failure], parser: "Parser") -> Iterator[Result]:
        for parse in parser.annotate(
            items, keep=self.keep, wanted=self.wanted, listed_only=self.listed_only
        ):
            yield to_line(parse) if self.as_lines and isinstance(parse, Record) else parse

    def parse_batch(self, items: Iterable[Record | Failure], parser: "Parser") -> list[Result]:
        return list(self.results(items, parser))


def to_line(result: Result) -> str:
    return result if isinstance(result, str) else record_to_line(result)
