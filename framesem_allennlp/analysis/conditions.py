"""The conditions of `search --where KEY=TEXT`."""

import json
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from framesem_allennlp.errors import FramesemError

# These quote the user's sentences, where a word may be inflected.
_QUOTING_KEYS = ("doer", "undergoer", "target", "sentence")


class Condition:
    """Case is ignored, `|` parts alternatives, and no text at all asks for what is not said.

    In quoted text a word has only to start with the text. A label must have it as whole words, so
    that `id=1` does not find 10.
    """

    def __init__(self, written: str) -> None:
        key, equals, text = written.partition("=")
        self.key = key.strip()
        if not (self.key and equals):
            raise FramesemError(
                f"--where takes KEY=TEXT, such as undergoer=protester, and not {written!r}."
            )
        options = [_folded(option).split() for option in text.split("|")]
        self._takes_unsaid = not all(options)
        pattern = "|".join(r"\s+".join(map(re.escape, words)) for words in options if words)
        self._in_text = re.compile(rf"(?<!\w)(?:{pattern or '(?!)'})")
        self._in_label = re.compile(rf"{self._in_text.pattern}(?!\w)")

    def holds(self, row: Mapping[str, Any]) -> bool:
        """A key may be both a role and one of the user's, as `Source` is. Then either will do."""
        quoted, label = row["roles"].get(self.key), row.get(self.key)
        if self.key in _QUOTING_KEYS:
            quoted, label = label, None
        if quoted is None and label in (None, ""):
            return self._takes_unsaid
        if quoted is not None and self._in_text.search(_folded(quoted)):
            return True
        if label is None:
            return False
        written = label if isinstance(label, str) else json.dumps(label, ensure_ascii=False)
        return bool(self._in_label.search(_folded(written)))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold().replace("’", "'")
