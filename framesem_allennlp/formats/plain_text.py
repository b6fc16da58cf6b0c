"""Plain text, which holds one text on each line."""

import logging
import re
from collections.abc import Iterator

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.formats.interface import Input
from framesem_allennlp.formats.records import record_or_failure

logger = logging.getLogger(__name__)

_JSON_OBJECT = re.compile(r'\s*\{\s*"[^"]*"\s*:')
_TABLE_HEADER = re.compile(r'(?i)(?=.*[,;\t])(?:[\w"]*[,;\t])*"?text"?(?:[,;\t][\w"]*)*')


def read_plain_text(given: Input) -> Iterator[Record | Failure]:
    assumed = given.options.format is None
    for number, line in given.lines():
        if isinstance(line, Failure):
            yield line
            continue
        if assumed and line.strip():
            _check_prose(line, given.name)
            assumed = False
        yield record_or_failure({"text": line}, number)


def _check_prose(line: str, name: str) -> None:
    """The first line of a file that nobody has said is plain text."""
    if _JSON_OBJECT.match(line):
        raise CorpusError(
            f"{name} looks like JSONL. Add --input-format jsonl, "
            "or --input-format text to parse its lines as prose."
        )
    if _TABLE_HEADER.fullmatch(line[:1000]):
        logger.warning(
            "%s is read as one text a line. If it is a table, add --input-format csv.", name
        )
