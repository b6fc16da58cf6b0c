"""What a text holds that a reader does not see as written: colour codes, entities, broken words."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from html.entities import html5

from framesem_allennlp.annotations import Span
from framesem_allennlp.text.lemmas import is_word

# ECMA-48: a control sequence, a command such as a hyperlink, or a choice of character set.
_TERMINAL_CODE = r"\x1b(?:\[[0-?]*[!-/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([0B])"
# Text that was escaped twice has "&amp;quot;".
_ENTITY = (
    r"&(?:amp;){0,3}(?P<entity>[A-Za-z][A-Za-z0-9]{1,30};|#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};)"
)
# In "short-\nand long-term" the hyphen does not break a word.
_WORD_BREAK = (
    r"(?P<hyphen>[-‐\xad])(?<=[^\W\d_].)[ \t]*(?:\r\n|[\n\r])[ \t]*(?=[a-zß-öø-ÿ])(?!(?:and|or)\s)"
)
_MARKUP = re.compile(f"{_TERMINAL_CODE}|{_ENTITY}|{_WORD_BREAK}")
_SIGN_OF_MARKUP = re.compile(r"[\x1b&\r\n]")  # Far quicker to search for
_BROKEN_WORD = re.compile(_WORD_BREAK)


class Reading:
    """A text as it is read, with the way back to offsets in the text as it is written."""

    def __init__(self, written: str, boundaries: Sequence[int] = ()) -> None:
        """Markup that one of the sorted `boundaries` cuts through is left as it is written."""
        parts: list[str] = []
        # Where each stretch of markup lies, in either text.
        self._written: list[Span] = [(0, 0)]
        self._read: list[Span] = [(0, 0)]
        for match in _MARKUP.finditer(written) if _SIGN_OF_MARKUP.search(written) else ():
            start, end = match.span()
            # A boundary on either side of a word's break parts its halves too.
            margin = 1 if match["hyphen"] else 0
            is_cut = bisect_right(boundaries, start - margin) < bisect_left(
                boundaries, end + margin
            )
            meaning = _meaning(match)
            if is_cut or meaning == match[0]:
                continue
            parts += [written[self._written[-1][1] : start], meaning]
            place = self._read[-1][1] + len(parts[-2])
            self._written.append((start, end))
            self._read.append((place, place + len(meaning)))
        self.is_plain = not parts
        self.text = "".join([*parts, written[self._written[-1][1] :]])

    def to_written(self, span: Span) -> Span:
        """For a span that is not empty. It leaves out the unseen markup at its edges."""
        return self._written_character(span[0])[0], self._written_character(span[1] - 1)[1]

    def to_read(self, offset: int) -> int:
        number = max(bisect_right(self._written, offset, key=lambda span: span[1]) - 1, 0)
        return self._read[number][1] + offset - self._written[number][1]

    def _written_character(self, offset: int) -> Span:
        number = bisect_right(self._read, offset, key=lambda span: span[0]) - 1
        beyond = offset - self._read[number][1]
        if beyond < 0:
            return self._written[number]
        start = self._written[number][1] + beyond
        return start, start + 1


def read_token(token: str) -> str:
    """Like `Reading.text`, but a compound that was broken at its own hyphen keeps it."""
    if (match := _BROKEN_WORD.search(token)) and match["hyphen"] != "\xad":
        first, rest = token[: match.start()], token[match.end() :]
        if _is_compound(first.lower(), rest.lower()):
            token = f"{first}-{rest}"
    return Reading(token).text


def _is_compound(first: str, rest: str) -> bool:
    left, right = first.rpartition("-")[2], rest.partition("-")[0]
    if is_word(left + right):
        return False
    return "-" in first + rest or (is_word(left) and is_word(right))


def _meaning(match: re.Match[str]) -> str:
    """One character or none, or else the markup itself."""
    name = match["entity"]
    if name is None:
        return ""
    character = html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, match[0])
    return character if len(character) <= 1 else match[0]
