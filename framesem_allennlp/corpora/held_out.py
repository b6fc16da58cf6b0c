"""The dev and test sentences, which nothing may be trained on."""

from collections.abc import Iterable

from framesem_allennlp.annotations import Record
from framesem_allennlp.files.report import Report
from framesem_allennlp.formats.corpus import read_corpus
from framesem_allennlp.text.alignment import segment
from framesem_allennlp.text.text_set import TextSet


class HeldOut(TextSet):
    """`text in held_out` ignores case, spacing, bracket escapes and punctuation."""

    @classmethod
    def of(cls, specs: Iterable[str]) -> "HeldOut":
        """The text of every record in these corpora, and each of its sentences."""
        return cls(
            text
            for spec in dict.fromkeys(specs)
            for record in read_corpus(spec, Report(spec))
            for text in _texts(record)
        )


def _texts(record: Record) -> list[str]:
    # Training splits a text with no tokens in just this way.
    sentences = (segment(record) if record.tokens is None else record).sentences or ()
    parts = [record.text[start:end] for start, end in sentences] if len(sentences) > 1 else []
    return [record.text, *parts]
