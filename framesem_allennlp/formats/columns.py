"""A table's header: which column is the text, and the keys under which the others are kept."""

import logging
import re
from collections.abc import Collection, Iterable, Sequence

from framesem_allennlp.errors import CorpusError

logger = logging.getLogger(__name__)

HEADER_SEARCH_LINES = 50

# Keys that mean something in a record. A column of such a name is kept under another.
_RECORD_KEYS = (
    *("text", "sentence", "sentences", "tokens", "token_spans", "pos_tags", "frames"),
    *("line", "error"),
)
# These only as spelled here: users' programs read a column `Phrases` under that name.
_PARSE_KEYS = ("dependencies", "phrases")


class NoColumnError(CorpusError):
    def __init__(self, fact: str, advice: str = "") -> None:
        super().__init__(fact + advice)
        self.fact = fact


class Header:
    def __init__(self, names: list[str], text_index: int, table: str) -> None:
        self.names = names
        self.text_index = text_index
        others = [index for index in range(len(names)) if index != text_index]
        given = [names[index].strip() or f"column_{index + 1}" for index in others]
        given = ["id" if name.casefold() == "id" else name for name in given]
        keys = distinct_names(given, reserved=_RECORD_KEYS, exactly=_PARSE_KEYS)
        for old, new in zip(given, keys, strict=True):
            if old != new:
                logger.info("%s: the column %r is kept as %r.", table.rstrip(","), old, new)
        self.keys = dict(zip(others, keys, strict=True))
        """By the index of each column but the text's."""

    def others(self, cells: Sequence[str]) -> dict[str, str]:
        """A whole row's cells but the text. A column with no name is kept only where it is used."""
        return {
            key: cells[index]
            for index, key in self.keys.items()
            if cells[index] or self.names[index].strip()
        }


def find_header(rows: Sequence[list[str]], column: str | None, table: str) -> tuple[int, Header]:
    """The header among a table's first rows, with its number from 1."""
    wanted = wanted_columns(column)
    for number, cells in enumerate(rows, start=1):
        index = find_column(cells, wanted)
        if index is not None and are_titles(rows[: number - 1], cells):
            return number, Header(cells, index, table)
    raise no_column(table, wanted[0], rows)


def wanted_columns(column: str | None) -> tuple[str, ...]:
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


def find_column(cells: Sequence[str], wanted: Sequence[str]) -> int | None:
    for name in wanted:
        for spelling in (str.strip, _loosely):
            spellings = [spelling(cell) for cell in cells]
            if spelling(name) and spelling(name) in spellings:
                return spellings.index(spelling(name))
    return None


def _loosely(name: str) -> str:
    return re.sub(r"[\s_\u200b\ufeff]+", "", name).casefold()


def filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def are_titles(above: Sequence[list[str]], header: list[str]) -> bool:
    """Keeps a data row that happens to hold the word "text" from passing for the header."""
    narrow = all(filled(cells) < max(filled(header), 2) for cells in above)
    set_apart = bool(above) and not filled(above[-1]) and sum(map(bool, map(filled, above))) <= 5
    return narrow or set_apart


def no_column(name: str, wanted: str, rows: Sequence[list[str]]) -> NoColumnError:
    if not any(map(filled, rows)):
        return NoColumnError(
            f"{name} is empty. A table needs a header row with a column named {wanted!r}.", ""
        )
    header = next(cells for cells in rows if filled(cells) >= min(2, max(map(filled, rows))))
    names = [cell.strip()[:40] for cell in header if cell.strip()]
    listed = ", ".join(map(repr, names[:30])) + ", ..." * (len(names) > 30)
    return NoColumnError(
        f"{name} has no column named {wanted!r}. Its header seems to be: {listed}.",
        " Name the column of text with --column, or use "
        "--input-format text if the file is one text a line, with no header.",
    )
