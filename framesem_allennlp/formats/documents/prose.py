"""Makes records of a document's paragraphs, as `--split` asks."""

import logging
from collections.abc import Iterable, Iterator

from framesem_allennlp.annotations import Record
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.formats.interface import Input
from framesem_allennlp.formats.records import MAX_TEXT_CHARACTERS

logger = logging.getLogger(__name__)


def prose_records(paragraphs: Iterable[str], given: Input) -> Iterator[Record]:
    """In a whole document, a blank line parts the paragraphs, and so ends a sentence."""
    texts = [text for paragraph in paragraphs if (text := _tidied(paragraph))]
    if not texts:
        raise CorpusError(f"{given.name} holds no text.")
    if given.options.split == "lines":
        texts = [line for text in texts for line in text.split("\n")]
    elif given.options.split != "paragraphs":
        texts = ["\n\n".join(texts)]
    for text in texts:
        yield from within_limit(text, given.name)


def within_limit(text: str, name: str, line: int | None = None) -> Iterator[Record]:
    """One record, or several for a text that is too long, cut at the widest break that there is."""
    if len(text) > MAX_TEXT_CHARACTERS:
        logger.warning(
            "%s has a text of over %s characters, which becomes several records.",
            name,
            f"{MAX_TEXT_CHARACTERS:,}",
        )
    while len(text) > MAX_TEXT_CHARACTERS:
        half, limit = MAX_TEXT_CHARACTERS // 2, MAX_TEXT_CHARACTERS
        ends = (text.rfind(gap, half, limit) + 1 for gap in ("\n\n", ".\n", ". ", "\n", " "))
        end = next(filter(None, ends), limit)
        yield Record(text[:end].rstrip(), line=line)
        text = text[end:].lstrip()
    yield Record(text, line=line)


def _tidied(paragraph: str) -> str:
    lines = (" ".join(line.split()) for line in paragraph.split("\n"))
    return "\n".join(filter(None, lines))
