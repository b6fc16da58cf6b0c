"""Plain text, as it stands: a record is a line, a paragraph or the whole file."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.formats.documents.prose import within_limit
from framesem_allennlp.formats.interface import Input
from framesem_allennlp.formats.records import MAX_TEXT_CHARACTERS, record_or_failure

logger = logging.getLogger(__name__)

_JSON_OBJECT = re.compile(r'\s*\{\s*"[^"]*"\s*:')
_TABLE_HEADER = re.compile(r'(?i)(?=.*[,;\t])(?:[\w"]*[,;\t])*"?text"?(?:[,;\t][\w"]*)*')
_WRAPPED_WIDTHS = range(30, 121)
_WRAP_SAMPLE_LINES = 200

_Line = tuple[int, str | Failure]


def read_plain_text(given: Input) -> Iterator[Record | Failure]:
    if given.options.split == "files":
        text = given.text().rstrip()
        if not text:
            raise CorpusError(f"{given.name} holds no text.")
        return within_limit(text, given.name)
    lines = given.lines()
    if given.options.format is None:
        lines = _checking_prose(lines, given.name)
    if given.options.split == "paragraphs":
        return _paragraphs(lines, given.name)
    if given.options.split is None:
        lines = _noticing_wrapping(lines, given.name)
    return (
        line if isinstance(line, Failure) else record_or_failure({"text": line}, number)
        for number, line in lines
    )


def _paragraphs(lines: Iterable[_Line], name: str) -> Iterator[Record | Failure]:
    """Blank lines part them. A line that cannot be read costs its paragraph."""
    held: list[str | Failure] = []
    first = size = 0
    for number, line in chain(lines, [(0, "")]):
        is_blank = isinstance(line, str) and not line.strip()
        if not is_blank:
            first = first if held else number
            held.append(line)
            size += len(line) + 1 if isinstance(line, str) else 1
        # A file may have no blank line at all, and is still not held whole.
        if held and (is_blank or size > 8 * MAX_TEXT_CHARACTERS):
            failures = [each for each in held if isinstance(each, Failure)]
            yield from failures[:1] or within_limit("\n".join(map(str, held)), name, first)
            held, size = [], 0


def _noticing_wrapping(lines: Iterator[_Line], name: str) -> Iterator[_Line]:
    """A line was wrapped if it has a page's width, and its sentence goes on in the next."""
    previous, filled, wrapped = "", 0, 0
    for number, line in islice(lines, _WRAP_SAMPLE_LINES):
        yield number, line
        text = line.strip() if isinstance(line, str) else ""
        is_open = len(previous) in _WRAPPED_WIDTHS and previous[-1] not in ".!?"
        wrapped += is_open and text[:1].islower()
        filled += bool(text)
        previous = text
    if wrapped and wrapped >= filled / 5:
        logger.warning(
            "%s looks hard-wrapped, and each of its lines is parsed alone. For whole sentences, "
            "add --split paragraphs. To keep to lines, add --split lines.",
            name,
        )
    yield from lines


def _checking_prose(lines: Iterator[_Line], name: str) -> Iterator[_Line]:
    for number, line in lines:
        is_first = isinstance(line, str) and bool(line.strip())
        if is_first:
            _check_prose(str(line), name)
        yield number, line
        if is_first:
            break
    yield from lines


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
