"""Reads a CSV or TSV table: one column is the text, and the others are kept beside it."""

import csv
import logging
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import BinaryIO

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.files.lines import MAX_LINE_BYTES, read_lines
from framesem_allennlp.formats.interface import Input
from framesem_allennlp.formats.records import record_or_failure

logger = logging.getLogger(__name__)

MAX_ROW_LINES = 100_000
HEADER_SEARCH_LINES = 50

# Keys that mean something in a record. A column of such a name is kept under another.
_RECORD_KEYS = (
    *("text", "sentence", "sentences", "tokens", "token_spans", "pos_tags", "frames"),
    *("line", "error"),
)
# These only as spelled here: users' programs read a column `Phrases` under that name.
_PARSE_KEYS = ("dependencies", "phrases")
_DELIMITERS = ",;\t|"
# In a table of one column, a comma is part of the text.
_NO_DELIMITER = "\x1f"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)

_Line = tuple[int, str | Failure]


class Table:
    """Finds the header at once, so that a wrong file or column is reported before any work.

    `delimiter` is the one to expect. The header shows whether another is used.
    """

    def __init__(
        self, stream: BinaryIO, name: str, *, column: str | None = None, delimiter: str = ","
    ) -> None:
        # The csv module has only this global setting, whose default is far below our limits.
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
        self._name = name
        self._lines = read_lines(stream, name)
        self._pending: deque[_Line] = deque()
        self._delimiter = delimiter
        self._spaced = False
        self._header: list[str] = []
        self._header, self._text_index = self._find_header(_wanted(column))
        self._keys = column_keys(self._header, self._text_index, name)
        self.columns = list(self._keys.values())
        """The keys under which the other columns are kept."""

    def __iter__(self) -> Iterator[Record | Failure]:
        while (row := self._next_row()) is not None:
            number, cells = row
            if isinstance(cells, Failure):
                yield cells
            elif len(cells) > 1 and cells == self._header:
                logger.info("%s: skipped line %d, which repeats the header.", self._name, number)
            elif _filled(cells):
                yield self._record(number, cells)

    def _find_header(self, wanted: Sequence[str]) -> tuple[list[str], int]:
        head = list(islice(self._lines, HEADER_SEARCH_LINES))
        delimiters = self._delimiter + _DELIMITERS
        first = head[0][1] if head else ""
        if isinstance(first, str) and (declared := _SEPARATOR_LINE.fullmatch(first.strip(" "))):
            delimiters, head = declared.group(1), head[1:]
        self._pending.extend(head)
        above: list[list[str]] = []
        while head and self._pending and self._pending[0][0] <= head[-1][0]:
            number, line = self._pending[0]
            if isinstance(line, Failure):
                raise CorpusError(f"{self._name}, line {number}: {line.error}")
            if "\r" in line and not any(map(_filled, above)):
                raise CorpusError(
                    f"{self._name} ends its rows with carriage returns alone, as "
                    "'CSV (Macintosh)' does. Save it as 'CSV UTF-8'."
                )
            self._delimiter, cells = self._widest_reading(delimiters, wanted)
            index = _find_column(cells, wanted)
            if index is not None and _are_titles(above, cells):
                self._spaced = f"{self._delimiter} " in line
                self._next_row()
                if any(map(_filled, above)):
                    logger.info("%s: the header is on line %d.", self._name, number)
                if len(cells) == 1:
                    self._delimiter = _NO_DELIMITER
                return cells, index
            above.append(cells)
            self._pending.popleft()
        raise CorpusError(_no_column(self._name, wanted[0], above))

    def _widest_reading(self, delimiters: str, wanted: Sequence[str]) -> tuple[str, list[str]]:
        """The next row's cells, under the delimiter that best makes a header of it."""
        lines = [f"{line}\n" for _, line in self._pending if isinstance(line, str)]
        readings = {}
        for delimiter in delimiters:
            try:
                readings[delimiter] = next(
                    csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
                )
            except csv.Error:
                readings[delimiter] = [lines[0]]
        return max(
            readings.items(),
            key=lambda entry: (_find_column(entry[1], wanted) is not None, len(entry[1])),
        )

    def _next_line(self) -> _Line | None:
        return self._pending.popleft() if self._pending else next(self._lines, None)

    def _next_row(self) -> tuple[int, list[str] | Failure] | None:
        """A bad row costs only its first line: the lines that it ran into are read again."""
        if (first := self._next_line()) is None:
            return None
        number, line = first
        if isinstance(line, Failure):
            return number, line
        later: list[_Line] = []
        reader = csv.reader(
            self._row_lines(line, later),
            delimiter=self._delimiter,
            skipinitialspace=self._spaced,
            strict=True,
        )
        # Most programs write TSV with no quoting, so that a quote is just a character.
        quotes_may_be_bare = self._delimiter in ("\t", _NO_DELIMITER)
        try:
            cells = next(reader)
            joined = bool(later) or len(cells) < len(self._header)
            suspect = joined and self._each_is_a_row([first, *later])
            if not (suspect and quotes_may_be_bare):
                if suspect and len(later) > 1:
                    logger.warning(
                        "%s: quotes join lines %d to %d into one row. Is a closing quote missing?",
                        self._name,
                        number,
                        later[-1][0],
                    )
                return number, cells
        except csv.Error:
            pass
        self._pending.extendleft(reversed(later))
        if quotes_may_be_bare:
            return number, line.split(self._delimiter)
        return number, Failure(
            "A quoted cell in this row is not closed properly, or runs past 16 MB or "
            f"{MAX_ROW_LINES:,} lines. End it with a quote before the next "
            f'{self._delimiter!r}, and write a quote inside it twice ("").',
            number,
        )

    def _row_lines(self, first: str, later: list[_Line]) -> Iterator[str]:
        """Feeds the csv module as many lines as it asks for, and notes them in `later`."""
        yield first + "\n"
        size = len(first.encode())
        while len(later) < MAX_ROW_LINES and (entry := self._next_line()) is not None:
            later.append(entry)
            line = entry[1]
            if (
                isinstance(line, Failure)
                or (size := size + len(line.encode()) + 1) > MAX_LINE_BYTES
            ):
                return
            yield line + "\n"

    def _each_is_a_row(self, lines: Sequence[_Line]) -> bool:
        """Whether every line would have the header's width, if quotes meant nothing."""
        return len(self._header) > 1 and all(
            line.count(self._delimiter) + 1 == len(self._header)
            for _, line in lines
            if isinstance(line, str) and line
        )

    def _record(self, number: int, cells: list[str]) -> Record | Failure:
        width = len(self._header)
        if _filled(cells[width:]):
            # Cells after the text have probably moved, so only those before it are trusted.
            extra = {key: cells[i] for i, key in self._keys.items() if i < self._text_index}
            return Failure(
                f"The row has {len(cells)} cells, but the header has {width}. "
                f"Put quotes around any cell that holds a {self._delimiter!r}.",
                number,
                extra,
            )
        padded = cells + [""] * (width - len(cells))
        extra = {
            key: padded[index]
            for index, key in self._keys.items()
            if padded[index] or self._header[index].strip()
        }
        if len(cells) <= self._text_index:
            return Failure(
                f"The row ends after cell {len(cells)}, but the text is in cell "
                f"{self._text_index + 1}. Add the missing cells.",
                number,
                extra,
            )
        return record_or_failure({**extra, "text": cells[self._text_index]}, number)


def read_table(given: Input, *, delimiter: str) -> Table:
    return Table(given.stream, given.name, column=given.options.column, delimiter=delimiter)


def find_text_column(header: Sequence[str], column: str | None, table: str) -> int:
    index = _find_column(header, _wanted(column))
    if index is None:
        raise CorpusError(_no_column(table, _wanted(column)[0], [list(header)]))
    return index


def column_keys(header: Sequence[str], text_index: int, table: str) -> dict[int, str]:
    """The key under which each column but the text's is kept."""
    others = [index for index in range(len(header)) if index != text_index]
    names = [header[index].strip() or f"column_{index + 1}" for index in others]
    names = ["id" if name.casefold() == "id" else name for name in names]
    keys = distinct_names(names, reserved=_RECORD_KEYS, exactly=_PARSE_KEYS)
    for old, new in zip(names, keys, strict=True):
        if old != new:
            logger.info("%s: the column %r is kept as %r.", table, old, new)
    return dict(zip(others, keys, strict=True))


def _wanted(column: str | None) -> tuple[str, ...]:
    return ("text", "sentence") if column is None else (column,)


def distinct_names(
    names: Iterable[str], *, reserved: Collection[str], exactly: Collection[str] = ()
) -> list[str]:
    """A reserved name gets the prefix `input_`, and a repeated one the suffix `_2`, `_3`...

    Names are `reserved` in any case, or `exactly` in one.
    """
    names = list(names)
    taken = set(names)
    result: dict[str, None] = {}
    for name in names:
        stem = f"input_{name}" if name.casefold() in reserved or name in exactly else name
        candidate, count = stem, 1
        while candidate in result or (candidate != name and candidate in taken):
            count += 1
            candidate = f"{stem}_{count}"
        result[candidate] = None
    return list(result)


def _find_column(cells: Sequence[str], wanted: Sequence[str]) -> int | None:
    for name in wanted:
        for spelling in (str.strip, _loosely):
            spellings = [spelling(cell) for cell in cells]
            if spelling(name) and spelling(name) in spellings:
                return spellings.index(spelling(name))
    return None


def _loosely(name: str) -> str:
    return re.sub(r"[\s_\u200b\ufeff]+", "", name).casefold()


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _are_titles(above: Sequence[list[str]], header: list[str]) -> bool:
    """Keeps a data row that happens to hold the word "text" from passing for the header."""
    narrow = all(_filled(cells) < max(_filled(header), 2) for cells in above)
    set_apart = bool(above) and not _filled(above[-1]) and sum(map(bool, map(_filled, above))) <= 5
    return narrow or set_apart


def _no_column(name: str, wanted: str, rows: Sequence[list[str]]) -> str:
    if not any(map(_filled, rows)):
        return f"{name} is empty. A table needs a header row with a column named {wanted!r}."
    header = next(cells for cells in rows if _filled(cells) >= min(2, max(map(_filled, rows))))
    names = [cell.strip()[:40] for cell in header if cell.strip()]
    listed = ", ".join(map(repr, names[:30])) + ", ..." * (len(names) > 30)
    return (
        f"{name} has no column named {wanted!r}. Its header seems to be: {listed}."
        " Name the column of text with --column, or use "
        "--input-format text if the file is one text a line, with no header."
    )
