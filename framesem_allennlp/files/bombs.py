"""Refuses a file that unpacks to far more than a real document does, before it is unpacked."""

import io
import re
import zipfile
import zlib

from framesem_allennlp.errors import CorpusError

# Word and Excel files unpack to under 30 times their size.
MOST_RATIO = 100
ALWAYS_ALLOWED_BYTES = 8 * 2**20

_PDF_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_PDF_IMAGE = re.compile(rb"/Subtype\s*/Image")


def check_zip(content: bytes, name: str) -> None:
    """`zipfile` never gives more of a member than the size that is stated for it."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _allowed(content):
            raise _refusal(name)


def check_pdf(content: bytes, name: str) -> None:
    """A PDF states no sizes, so its deflated streams are counted. Images are never unpacked."""
    left, view = _allowed(content), memoryview(content)
    for found in _PDF_STREAM.finditer(content):
        start = found.end()
        dictionary = content[max(start - 2000, 0) : start].rpartition(b" obj")[2]
        if _PDF_IMAGE.search(dictionary):
            continue
        stream: bytes | memoryview = view[start : content.find(b"endstream", start)]
        try:
            while stream:  # It may be deflated more than once.
                stream = zlib.decompressobj().decompress(stream, left + 1)
                left -= len(stream)
                if left < 0:
                    raise _refusal(name)
        except zlib.error:
            continue


def _allowed(content: bytes) -> int:
    return max(ALWAYS_ALLOWED_BYTES, MOST_RATIO * len(content))


def _refusal(name: str) -> CorpusError:
    return CorpusError(
        f"{name} would unpack to over {MOST_RATIO} times its size, so it is not read. If it is a "
        "real document, save it as plain text or CSV."
    )
