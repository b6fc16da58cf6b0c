"""The prose of a Word file, with its tracked changes accepted and its footnotes at the end."""

import io
from collections.abc import Iterator

import mammoth

from framesem_allennlp.annotations import Record
from framesem_allennlp.files.bombs import check_zip
from framesem_allennlp.formats.documents.html import html_paragraphs
from framesem_allennlp.formats.documents.prose import prose_records
from framesem_allennlp.formats.interface import Input


def read_word(given: Input) -> Iterator[Record]:
    content = given.content()
    with given.reading_as("a Word file"):
        check_zip(content, given.name)
        page = mammoth.convert_to_html(
            io.BytesIO(content), convert_image=lambda _: [], include_embedded_style_map=False
        ).value
    return prose_records(html_paragraphs(page, given.name), given)
