"""The prose of a PDF. PDFium gives its lines, and `page_layout.py` joins them."""

import logging
import math
import re
from collections.abc import Iterator
from contextlib import closing
from statistics import median

import pypdfium2 as pdfium

from framesem_allennlp.annotations import Record
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.files.bombs import check_pdf
from framesem_allennlp.formats.documents.page_layout import Line, paragraphs
from framesem_allennlp.formats.documents.prose import prose_records
from framesem_allennlp.formats.interface import Input

logger = logging.getLogger(__name__)

# PDFium writes this in place of a hyphen and the line end after it.
_HYPHEN = "\x02"
_LINE = re.compile(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?\x02?")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\ufffe]")


def read_pdf(given: Input) -> Iterator[Record]:
    content = given.content()
    check_pdf(content, given.name)
    with given.reading_as("a PDF file"), pdfium.PdfDocument(content) as document:
        pages = [_lines(page) for page in document]
    empty = [number for number, lines in enumerate(pages, start=1) if not lines]
    if len(empty) == len(pages):
        raise CorpusError(f"{given.name} holds no text. If it is a scan, run OCR on it first.")
    if empty:
        logger.warning(
            "%s: %d of %d pages hold no text, such as page %d. A scanned page needs OCR.",
            given.name,
            len(empty),
            len(pages),
            empty[0],
        )
    return prose_records(paragraphs(pages), given)


def _lines(page: pdfium.PdfPage) -> list[Line]:
    with closing(page), closing(page.get_textpage()) as letters:
        # One at a time, since the page's whole text does not count characters as positions do.
        codes = (pdfium.raw.FPDFText_GetUnicode(letters, n) for n in range(letters.count_chars()))
        text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
        return [_line(letters, found) for found in _LINE.finditer(text)]


def _line(letters: pdfium.PdfTextPage, found: re.Match[str]) -> Line:
    first, after = found.span()
    # The median of a few letters passes over a footnote's raised mark or a large initial.
    inked = [index for index, letter in enumerate(found[0], start=first) if not letter.isspace()]
    sample = inked[:: max(len(inked) // 5, 1)]
    text = _CONTROL.sub("", found[0].replace(_HYPHEN, "-"))
    return Line(
        # Past U+FFFF, a character may come as the two halves that UTF-16 gives it.
        text=text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"),
        left=letters.get_charbox(first, loose=True)[0],
        right=letters.get_charbox(after - 1, loose=True)[2],
        bottom=median(letters.get_charbox(index, loose=True)[1] for index in sample),
        size=median(_font_size(letters, index) for index in sample) or 1.0,
    )


def _font_size(letters: pdfium.PdfTextPage, index: int) -> float:
    matrix = pdfium.raw.FS_MATRIX()
    pdfium.raw.FPDFText_GetMatrix(letters, index, matrix)
    return abs(pdfium.raw.FPDFText_GetFontSize(letters, index)) * math.hypot(matrix.c, matrix.d)
