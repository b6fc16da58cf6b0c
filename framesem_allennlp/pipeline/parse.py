"""The parser's result."""

from dataclasses import dataclass, fields

from framesem_allennlp.annotations import Frame, Record, Span


@dataclass(frozen=True, slots=True)
class Parse(Record):
    """A record with everything filled in. A notebook draws it."""

    sentences: tuple[Span, ...] = ()
    tokens: tuple[str, ...] = ()
    token_spans: tuple[Span, ...] = ()
    frames: tuple[Frame, ...] = ()

    @classmethod
    def of(cls, record: Record) -> "Parse":
        return cls(*(getattr(record, field.name) for field in fields(record)))

    def _repr_html_(self) -> str:
        from framesem_allennlp.display.html import fragment

        return fragment(self)
