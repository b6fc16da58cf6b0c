"""Text in a named encoding, as the UTF-8 that every reader takes."""

import codecs
import io
from typing import Any, BinaryIO, cast

from framesem_allennlp.errors import CorpusError


def as_utf8(stream: BinaryIO, encoding: str | None, name: str) -> BinaryIO:
    if encoding is None or codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
        return stream
    return io.BufferedReader(_Transcoder(cast(io.BufferedReader, stream), encoding, name))


class _Transcoder(io.RawIOBase):
    """`codecs.EncodedFile` would end lines at form feeds, and wait on a pipe for a full block."""

    def __init__(self, stream: io.BufferedReader, encoding: str, name: str) -> None:
        self._pieces = codecs.iterdecode(iter(stream.read1, b""), encoding)
        self._failure = f"{name} is not {encoding} text"
        self._waiting = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            self._waiting = self._waiting or next(self._pieces, "").encode()
        except UnicodeError as error:
            raise CorpusError(f"{self._failure}: {error}. Give another --encoding.") from None
        size = min(len(buffer), len(self._waiting))
        buffer[:size], self._waiting = self._waiting[:size], self._waiting[size:]
        return size
