"""A set of sentences that finds one again after another corpus has retyped it."""

import re
import unicodedata
from collections.abc import Iterable

from framesem_allennlp.trees.penn import unescape

_NOT_LETTERS = re.compile(r"[\W_]+")
# About five words.
_STRETCH = 24


class TextSet:
    """Compares letters and digits alone, so case, spacing, quotes and escapes do not matter.

    Corpora also split sentences differently and mend typos. So a text counts as a member too if
    most of its stretches of 24 letters occur in the members.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        keys = [_key(text) for text in texts]
        self._keys = frozenset(keys)
        running = "".join(keys)
        self._stretches = frozenset(
            running[start : start + _STRETCH] for start in range(len(running) - _STRETCH + 1)
        )

    def __contains__(self, text: str) -> bool:
        key = _key(text)
        if key in self._keys:
            return True
        last = len(key) - _STRETCH
        if last < 0:
            return False
        starts = [*range(0, last, _STRETCH), last]
        found = sum(key[start : start + _STRETCH] in self._stretches for start in starts)
        return 2 * found > len(starts)


def _key(text: str) -> str:
    folded = unicodedata.normalize("NFKC", unescape(text)).casefold()
    return _NOT_LETTERS.sub("", folded) or "".join(folded.split())
