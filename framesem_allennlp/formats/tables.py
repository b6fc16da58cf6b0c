"""Reads a CSV or TSV table: one column is the text, and the others are kept beside it."""

import csv
import logging
import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import BinaryIO, cast

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.files.lines import MAX_LINE_BYTES, UndecodedLine, read_lines
from framesem_allennlp.formats.columns import (
    HEADER_SEARCH_LINES,
    Header,
    are_titles,
    filled,
    find_column,
    no_column,
    wanted_columns,
)
from framesem_allennlp.formats.interface import Input
from framesem_allennlp.formats.records import record_or_failure

logger = logging.getLogger(__name__)

MAX_ROW_LINES = 100_000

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
        self._header, text_index = self._find_header(wanted_columns(column))
        self._columns = Header(self._header, text_index, name)
        self.columns = list(self._columns.keys.values())
        """The keys under which the other columns are kept."""

    def __iter__(self) -> Iterator[Record | Failure]:
        while (row := self._next_row()) is not None:
            number, cells = row
            if isinstance(cells, Failure):
                yield cells
            elif len(cells) > 1 and cells == self._header:
                logger.info("%s: skipped line %d, which repeats the header.", self._name, number)
            elif filled(cells):
                yield self._record(number, cells)

    def _find_header(self, wanted: Sequence[str]) -> tuple[list[str], int]:
        delimiters = self._delimiter + _DELIMITERS
        first = next(self._ahead(), (0, ""))[1]
        if isinstance(first, str) and (declared := _SEPARATOR_LINE.fullmatch(first.strip(" "))):
            delimiters = declared.group(1)
            self._pending.popleft()
        above: list[list[str]] = []
        while next(self._ahead(), None) and self._pending[0][0] <= HEADER_SEARCH_LINES:
            number, line = self._pending[0]
            if isinstance(line, Failure):
                raise CorpusError(f"{self._name}, line {number}: {line.error}")
            if "\r" in line and not any(map(filled, above)):
                raise CorpusError(
                    f"{self._name} ends its rows with carriage returns alone, as "
                    "'CSV (Macintosh)' does. Save it as 'CSV UTF-8'."
                )
            self._delimiter, cells = self._widest_reading(delimiters, wanted)
            index = find_column(cells, wanted)
            if index is not None and are_titles(above, cells):
                self._spaced = f"{self._delimiter} " in line
                self._next_row()
                if any(map(filled, above)):
                    logger.info("%s: the header is on line %d.", self._name, number)
                if len(cells) == 1:
                    self._delimiter = _NO_DELIMITER
                return cells, index
            above.append(cells)
            self._pending.popleft()
        raise no_column(self._name, wanted[0], above)

    def _widest_reading(self, delimiters: str, wanted: Sequence[str]) -> tuple[str, list[str]]:
        """The next row's cells, under the delimiter that best makes a header of it."""
        readings = {}
        for delimiter in delimiters:
            lines = (f"{line}\n" for _, line in self._ahead() if isinstance(line, str))
            try:
                readings[delimiter] = next(
                    csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
                )
            except csv.Error:
                readings[delimiter] = [str(self._pending[0][1])]
        return max(
            readings.items(),
            key=lambda entry: (find_column(entry[1], wanted) is not None, len(entry[1])),
        )

    def _ahead(self) -> Iterator[_Line]:
        """The coming lines, which stay pending. On a pipe, only those asked for are waited for."""
        for index in range(HEADER_SEARCH_LINES):
            if index == len(self._pending):
                if (line := next(self._lines, None)) is None:
                    return
                self._pending.append(line)
            yield self._pending[index]

    def _next_line(self) -> _Line | None:
        return self._pending.popleft() if self._pending else next(self._lines, None)

    def _next_row(self) -> tuple[int, list[str] | Failure] | None:
        """A bad row costs only its first line: the lines that it ran into are read again."""
        if (first := self._next_line()) is None:
            return None
        number, line = first[0], _text_of(first[1])
        if line is None:
            return number, cast(Failure, first[1])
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
                if later and self._swallows_rows(later):
                    logger.warning(
                        "%s: quotes join lines %d to %d into one row. Is a closing quote missing?",
                        self._name,
                        number,
                        later[-1][0],
                    )
                return number, self._decoded(cells, [first, *later])
        except csv.Error:
            pass
        self._pending.extendleft(reversed(later))
        if quotes_may_be_bare:
            return number, self._decoded(line.split(self._delimiter), [first])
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
            line = _text_of(entry[1])
            if line is None or (size := size + len(line.encode()) + 1) > MAX_LINE_BYTES:
                return
            yield line + "\n"

    def _decoded(self, cells: list[str], lines: Sequence[_Line]) -> list[str] | Failure:
        """A bad byte on any of a row's lines costs the whole row, and no other."""
        for _, line in lines:
            if isinstance(line, Failure):
                number = lines[0][0]
                extra = self._record(number, cells).extra if self._header else {}
                sound = {key: cell for key, cell in extra.items() if "\ufffd" not in cell}
                return Failure(line.error, number, sound)
        return cells

    def _swallows_rows(self, later: Sequence[_Line]) -> bool:
        """Whether a row's later lines look like rows, or its closing quote like an inch mark."""
        if len(later) > 1 and self._each_is_a_row(later):
            return True
        last = _text_of(later[-1][1]) or ""
        before, _, _ = last.replace('""', "").partition('"')
        return before[-1:].isdigit() and last.count(self._delimiter) + 1 >= len(self._header)

    def _each_is_a_row(self, lines: Sequence[_Line]) -> bool:
        """Whether every line would have the header's width, if quotes meant nothing."""
        return len(self._header) > 1 and all(
            line.count(self._delimiter) + 1 == len(self._header)
            for _, line in lines
            if isinstance(line, str) and line
        )

    def _record(self, number: int, cells: list[str]) -> Record | Failure:
        width, text_index = len(self._header), self._columns.text_index
        if filled(cells[width:]):
            # Cells after the text have probably moved, so only those before it are trusted.
            extra = {key: cells[i] for i, key in self._columns.keys.items() if i < text_index}
            return Failure(
                f"The row has {len(cells)} cells, but the header has {width}. "
                f"Put quotes around any cell that holds a {self._delimiter!r}.",
                number,
                extra,
            )
        extra = self._columns.others(cells + [""] * (width - len(cells)))
        if len(cells) <= text_index:
            return Failure(
                f"The row ends after cell {len(cells)}, but the text is in cell "
                f"{text_index + 1}. Add the missing cells.",
                number,
                extra,
            )
        return record_or_failure({**extra, "text": cells[text_index]}, number)


def _text_of(line: str | Failure) -> str | None:
    if isinstance(line, UndecodedLine):
        return line.text
    return line if isinstance(line, str) else None


def read_table(given: Input, *, delimiter: str) -> Table:
    return Table(given.stream, given.name, column=given.options.column, delimiter=delimiter)
