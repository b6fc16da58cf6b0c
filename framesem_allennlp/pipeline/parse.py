"""The parser's result."""

from dataclasses import dataclass, fields
from operator import attrgetter

from framesem_allennlp.annotations import Frame, Record, Span

_ALL_FIELDS = attrgetter(*(field.name for field in fields(Record)))


@dataclass(frozen=True, slots=True)
class Parse(Record):
    """A record with everything filled in. A notebook draws it."""

    sentences: tuple[Span, ...] = ()
    tokens: tuple[str, ...] = ()
    token_spans: tuple[Span, ...] = ()
    frames: tuple[Frame, ...] = ()

    @classmethod
    def of(cls, record: Record) -> "Parse":
        return cls(*_ALL_FIELDS(record))

    def _repr_html_(self) -> str:
        from framesem_allennlp.display.html import fragment

        return fragment(self)
