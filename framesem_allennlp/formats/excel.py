"""Excel workbooks. Every visible sheet that has the column of text is read as a table."""

import io
import logging
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.files.bombs import check_zip
from framesem_allennlp.formats.columns import HEADER_SEARCH_LINES, Header, find_header
from framesem_allennlp.formats.interface import Input
from framesem_allennlp.formats.records import record_or_failure, with_keys

logger = logging.getLogger(__name__)


def read_excel(given: Input) -> Iterator[Record | Failure]:
    content = given.content()
    with given.reading_as("an Excel file"):
        check_zip(content, given.name)
        with warnings.catch_warnings(action="ignore"):  # They are of styles and drawings.
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    if not book.worksheets:
        raise CorpusError(
            f"{given.name} has no sheet that can be read. If it is in Strict Open XML, save it as "
            "an ordinary Excel workbook."
        )
    tables, refusals = [], []
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            head = list(islice(_rows(sheet, given), HEADER_SEARCH_LINES))
            name = f"{given.name}, sheet {sheet.title!r},"
            try:
                tables.append((sheet, *find_header(head, given.options.column, name)))
            except CorpusError as refusal:
                refusals += [refusal] * any(map(any, head))
    if not tables:
        raise refusals[0] if refusals else CorpusError(f"{given.name} is empty.")
    for refusal_of_sheet in refusals:
        logger.warning("A sheet is passed over. %s", refusal_of_sheet)
    for sheet, header_row, header in tables:
        for item in _records(_rows(sheet, given), header_row, header):
            yield with_keys(item, {"sheet": sheet.title}) if len(tables) > 1 else item


def _records(
    rows: Iterator[list[str]], header_row: int, header: Header
) -> Iterator[Record | Failure]:
    for number, cells in enumerate(islice(rows, header_row, None), start=header_row + 1):
        if any(map(str.strip, cells)) and (len(cells) < 2 or cells != header.names):
            cells += [""] * (len(header.names) - len(cells))
            beyond = {
                f"column_{index}": cell
                for index, cell in enumerate(cells, start=1)
                if cell and index > len(header.names)
            }
            fields = {**beyond, **header.others(cells), "text": cells[header.text_index]}
            yield record_or_failure(fields, number)


def _rows(sheet: Any, given: Input) -> Iterator[list[str]]:
    # Some programs state a sheet's size wrongly, and the rows beyond it would be lost.
    sheet.reset_dimensions()
    rows = sheet.iter_rows(values_only=True)
    while True:
        with given.reading_as("an Excel file"), warnings.catch_warnings(action="ignore"):
            row = next(rows, None)
        if row is None:
            return
        yield list(map(_as_text, row))


def _as_text(value: object) -> str:
    """As in a CSV file, but dates are in ISO 8601."""
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)
