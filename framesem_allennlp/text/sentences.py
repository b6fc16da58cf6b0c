"""A rule-based sentence splitter, which reads natural and already spaced-out text alike."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from framesem_allennlp.annotations import Span, join_adjacent
from framesem_allennlp.text.normalization import normalize_token
from framesem_allennlp.text.tokenizer import ABBREVIATIONS

_LINE_BREAK = re.compile(r"\r\n|[\n\r\x85\u2028]")
_PARAGRAPH_BREAK = re.compile(r"[\f\u2029]")
_STOP = re.compile(r"[.。]|[!?]+")
_QUOTES = ('"', "'")
_CLOSING_BRACKETS = (")", "]", "}")
_OPENERS = frozenset("\"'([{¿¡*_")
_BULLETS = frozenset("-*•")
_NUMBERED = frozenset(["no", "nos", "p", "art", "sec", "ch", "fig", "ca", "est"])
# After "U.S." or "etc." a capital may be a name. These words are not names.
_SENTENCE_STARTERS = frozenset(
    """A After All Also Although An And As At Because Before But By Did Do For From He Her Here His
    How However I If In It Its Later Many Meanwhile Most My Now On Our She Since So Some That The
    Their Then There These They This Those Today We What When Where While Who Why Yet You
    Your""".split()  # noqa: SIM905
)
_LONGEST_LOOK_AHEAD = 4


def split_sentences(
    text: str, token_spans: Sequence[Span], *, unbroken: Iterable[Span] = ()
) -> tuple[Span, ...]:
    """The character spans of the sentences. No break falls inside a span of `unbroken`."""
    if not token_spans:
        return ()
    protected = list(join_overlapping(unbroken))[::-1]
    firsts = [0]
    for index in _Splitter(text, token_spans).breaks():
        position = token_spans[index][0]
        while protected and protected[-1][1] <= position:
            protected.pop()
        if not protected or position <= protected[-1][0]:
            firsts.append(index)
    return tuple(
        (token_spans[first][0], token_spans[after - 1][1])
        for first, after in pairwise([*firsts, len(token_spans)])
    )


def join_overlapping(spans: Iterable[Span]) -> Iterator[Span]:
    """Unlike `join_adjacent`, leaves spans apart that only touch."""
    for start, last in join_adjacent((start, end - 1) for start, end in spans):
        yield start, last + 1


class _Splitter:
    def __init__(self, text: str, spans: Sequence[Span]) -> None:
        self._raw = [text[start:end] for start, end in spans]
        self._words = [normalize_token(token) for token in self._raw]
        self._gaps = ["", *(text[left[1] : right[0]] for left, right in pairwise(spans)), " "]
        """What stands before each token, and after the last."""

    def breaks(self) -> Iterator[int]:
        """The index of the first token of every sentence but the first."""
        first = 0
        stop: int | None = None  # The mark that may end the sentence, if only closers followed it.
        in_quotation = False
        for index, word in enumerate(self._words):
            closes = word in _CLOSING_BRACKETS or (
                word in _QUOTES and self._is_closing_quote(index, in_quotation)
            )
            if index and self._starts_block(index):
                yield index
                first, stop, in_quotation = index, None, False
            elif stop is not None and not closes and not _STOP.fullmatch(word):
                if self._ends_sentence(first, stop, index):
                    yield index
                    first = index
                stop = None
            if word == '"':
                in_quotation = not closes
            if _STOP.fullmatch(word) or word.endswith("."):
                stop = index

    def _starts_block(self, index: int) -> bool:
        """Whether a blank line comes before the token, or it is the bullet of a list item."""
        gap = self._gaps[index]
        if gap in ("", " "):
            return False
        lines = len(_LINE_BREAK.findall(gap))
        if lines > 1 or _PARAGRAPH_BREAK.search(gap):
            return True
        return lines == 1 and self._words[index] in _BULLETS and self._gaps[index + 1] != ""

    def _is_closing_quote(self, index: int, in_quotation: bool) -> bool:
        raw = self._raw[index]
        if raw[0] in "`„‚":
            return False
        space_before, space_after = (
            index == 0 or bool(self._gaps[index]),
            bool(self._gaps[index + 1]),
        )
        if space_before != space_after:
            return space_after
        if raw in ("''", "”", "’", "»") or raw in ("“", "‘", "«"):
            return raw in ("''", "”", "’", "»")
        return in_quotation or raw == "'"

    def _ends_sentence(self, first: int, stop: int, following: int) -> bool:
        mark = self._words[stop]
        ahead = self._words[following : following + _LONGEST_LOOK_AHEAD]
        word = next((word for word in ahead if word not in _OPENERS), "")
        if not word[:1].isalnum():
            return word in ("--", "-", "•") and "\n" in self._gaps[following] and mark == "."
        if not _STOP.fullmatch(mark):
            if mark == "...":
                return word[0].isupper() and word != "I"
            return mark not in ABBREVIATIONS and stop > first and word in _SENTENCE_STARTERS
        before = self._words[stop - 1] if stop > first else ""
        if mark == ".":
            if not before or before == ".":
                return bool(before) and word[0].isupper()
            if stop == first + 1 and (before.isdigit() or len(before) == 1):
                return False  # The number of a list item.
            if word[0].isdigit() and before.lower() in _NUMBERED:
                return False
        if ahead[0] in "([" and not word[0].isupper():
            return False  # A citation or an aside.
        if word[0].islower():
            # Chat has no capitals. But the sentence goes on in: "Stop!" she said.
            return following == stop + 1 and self._words[first][0].islower()
        return True
