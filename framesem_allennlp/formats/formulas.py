"""Keeps a spreadsheet from running a cell as a formula."""

import re

_FORMULA = re.compile(r"[\t\r]|[\s\x00-\x1f]*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-][0-9.,]*[0-9](?:[eE][+-]?[0-9]+)?%?")


def inert(cell: str) -> str:
    """Puts an apostrophe before what a spreadsheet would run as a formula. Numbers need none."""
    return "'" + cell if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def as_meant(cell: str) -> str:
    """Undoes `inert`."""
    return cell[1:] if cell.startswith("'") and inert(cell[1:]) == cell else cell
