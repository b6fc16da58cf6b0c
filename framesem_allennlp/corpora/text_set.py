"""A set of sentences that finds one again after another corpus has retyped it."""

import re
import unicodedata
from collections.abc import Iterable

from framesem_allennlp.corpora.penn import unescape

_NOT_LETTERS = re.compile(r"[\W_]+")
# A shared start or end of this many letters, about eight words, is no accident.
_OVERLAP = 40


class TextSet:
    """Compares letters and digits alone, so case, spacing, quotes and escapes do not matter.

    Corpora also split sentences differently. So a long text is a member too if it is the start or
    the end of a member, or has a member as its own start or end.
    """

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._keys = {_key(text) for text in texts}
        self._by_start: dict[str, list[str]] = {}
        self._by_end: dict[str, list[str]] = {}
        for key in self._keys:
            if len(key) >= _OVERLAP:
                self._by_start.setdefault(key[:_OVERLAP], []).append(key)
                self._by_end.setdefault(key[-_OVERLAP:], []).append(key)

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, text: object) -> bool:
        if not isinstance(text, str):
            raise TypeError(f"Expected a sentence as one string, not {type(text).__name__}.")
        key = _key(text)
        return (
            key in self._keys
            or any(
                key.startswith(member) or member.startswith(key)
                for member in self._by_start.get(key[:_OVERLAP], ())
            )
            or any(
                key.endswith(member) or member.endswith(key)
                for member in self._by_end.get(key[-_OVERLAP:], ())
            )
        )


def _key(text: str) -> str:
    folded = unicodedata.normalize("NFKC", unescape(text)).casefold()
    return _NOT_LETTERS.sub("", folded) or "".join(folded.split())
