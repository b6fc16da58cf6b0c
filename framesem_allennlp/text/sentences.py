"""A rule-based sentence splitter, which reads natural and already spaced-out text alike."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from framesem_allennlp.annotations import Span
from framesem_allennlp.text.normalization import normalize_token
from framesem_allennlp.text.tokenizer import ABBREVIATIONS

_LINE_BREAK = re.compile(r"\r\n|[\n\r\x85\u2028]")
_PARAGRAPH_BREAK = re.compile(r"[\f\u2029]")
_STOP = re.compile(r"[.。]|[!?]+")
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_OPENERS = frozenset("\"'([{¿¡*_$£€@#")
_BULLETS = frozenset(["-", "--", "*", "•"])
_LIST_LABEL = re.compile(r"\d{1,2}|[A-Za-z]|[ivx]{2,4}")
_BEFORE_NUMBER = frozenset(["no", "nos", "p", "pp", "art", "sec", "ch", "fig", "ca", "est"])
_LEADING = frozenset(abbreviation.lower() for abbreviation in ABBREVIATIONS)
# After "U.S." or "etc." a capital may be a name. These words are not names.
_SENTENCE_STARTERS = frozenset(
    """A After All Also Although An And As At Because Before But By Did Do For From He Her Here His
    How However I If In It Its Later Many Meanwhile Most My Now On Our She Since So Some That The
    Their Then There These They This Those Today We What When Where While Who Why Yet You
    Your""".split()  # noqa: SIM905
)
_SPEECH_VERBS = frozenset(
    """added answered asked asks called cried demanded exclaimed muttered replied said says screamed
    shouted snapped whispered wondered yelled""".split()  # noqa: SIM905
)
_MOST_OPENERS = 4
_LONGEST_CITATION = 30


def split_sentences(
    text: str, token_spans: Sequence[Span], *, unbroken: Iterable[Span] = ()
) -> tuple[Span, ...]:
    """The character spans of the sentences. No break falls inside a span of `unbroken`."""
    if not token_spans:
        return ()
    waiting = sorted(unbroken, reverse=True)
    unbroken_until = 0
    firsts = [0]
    for index in _Splitter(text, token_spans).breaks():
        position = token_spans[index][0]
        while waiting and waiting[-1][0] < position:
            unbroken_until = max(unbroken_until, waiting.pop()[1])
        if position >= unbroken_until:
            firsts.append(index)
    return tuple(
        (token_spans[first][0], token_spans[after - 1][1])
        for first, after in pairwise([*firsts, len(token_spans)])
    )


class _Splitter:
    def __init__(self, text: str, spans: Sequence[Span]) -> None:
        self._text = text
        self._spans = spans
        self._words = [normalize_token(text[start:end]) for start, end in spans]
        self._gaps = [" ", *(text[left[1] : right[0]] for left, right in pairwise(spans)), " "]
        """What stands before each token, and after the last."""

    def breaks(self) -> Iterator[int]:
        """The index of the first token of every sentence but the first."""
        first = 0
        stop: int | None = None  # A mark that may end the sentence, with only closers after it.
        citation_end = 0
        in_quotation = False
        for index, word in enumerate(self._words):
            if index and self._starts_block(index, first):
                yield index
                first, stop, citation_end, in_quotation = index, None, 0, False
            if index < citation_end:
                continue
            closes = self._is_closer(index, in_quotation)
            if stop is not None and not closes and not _STOP.fullmatch(word):
                if citation_end := self._citation_end(index):
                    continue
                if self._ends_sentence(first, stop, index):
                    yield index
                    first = index
                stop = None
            if word == '"':
                in_quotation = not closes
            if _STOP.fullmatch(word) or word.endswith("."):
                stop = index

    def _starts_block(self, index: int, first: int) -> bool:
        """Whether a blank line comes before the token, or it starts an item of a list."""
        gap = self._gaps[index]
        if gap in ("", " "):
            return False
        lines = len(_LINE_BREAK.findall(gap))
        if lines > 1 or _PARAGRAPH_BREAK.search(gap):
            return True
        if not lines or not self._is_list_marker(index):
            return False
        if self._words[index] in ("*", "•"):
            return True
        # A wrapped line may start with a dash or a number too, but in the middle of a clause.
        return self._words[index - 1] in (".", ":", "?", "!") or self._is_list_marker(first)

    def _is_list_marker(self, index: int) -> bool:
        word = self._words[index]
        if word in _BULLETS:
            return self._gaps[index + 1] != ""
        is_numbered = self._words[index + 1 : index + 2] in (["."], [")"])
        return is_numbered and _LIST_LABEL.fullmatch(word) is not None

    def _is_closer(self, index: int, in_quotation: bool) -> bool:
        word = self._words[index]
        if word not in ('"', "'"):
            return word in _BRACKETS.values()
        mark = self._text[slice(*self._spans[index])]
        if mark[0] in "`„‚":
            return False
        space_before, space_after = bool(self._gaps[index]), bool(self._gaps[index + 1])
        if space_before != space_after:
            return space_after
        if mark in ("“", "‘", "«"):
            return False
        return mark != '"' or in_quotation

    def _citation_end(self, index: int) -> int:
        """The end of a bracket like "[3]" or "(Reuters, 2006)" that opens here, or 0.

        It is no sentence, having no stop of its own, so it stays with the one before it.
        """
        closer = _BRACKETS.get(self._words[index])
        ahead = self._words[index : index + _LONGEST_CITATION] if closer else []
        if closer is None or closer not in ahead:
            return 0
        length = ahead.index(closer)
        last = ahead[length - 1]
        is_label = length == 2 and closer == ")" and _LIST_LABEL.fullmatch(last)
        return 0 if is_label or _STOP.fullmatch(last) else index + length + 1

    def _ends_sentence(self, first: int, stop: int, following: int) -> bool:
        mark = self._words[stop]
        ahead = self._words[following : following + _MOST_OPENERS]
        word = next((word for word in ahead if word not in _OPENERS), "").lstrip("$£€@#")
        if not word[:1].isalnum():
            return False
        if mark == "...":
            return word[0].isupper() and word != "I"
        if not _STOP.fullmatch(mark):
            return mark.lower() not in _LEADING and stop > first and word in _SENTENCE_STARTERS
        if mark == ".":
            before = self._words[stop - 1] if stop > first else ""
            if before in ("", "."):  # An ellipsis with spaces in it.
                return before == "." and word[0].isupper() and word != "I"
            if f"{before}." in ABBREVIATIONS or (
                stop == first + 1 and _LIST_LABEL.fullmatch(before)
            ):
                return False
            if word[0].isdigit() and before.lower() in _BEFORE_NUMBER:
                return False
        if ahead[0] == "(" and _LIST_LABEL.fullmatch(word) and ahead[2:3] == [")"]:
            return True
        if word[0].islower() and word.islower():
            # The sentence goes on in: "Stop!" she said. But chat has no capitals at all.
            return following == stop + 1 and self._words[first].islower()
        return mark == "." or not self._is_attribution(stop, following)

    def _is_attribution(self, stop: int, following: int) -> bool:
        """Whether a speaker follows a quoted question or cry, as in: "Why?" Ada asked."""
        if following == stop + 1 or self._words[stop + 1] not in ('"', "'"):
            return False
        for length, word in enumerate(self._words[following : following + 4]):
            if not word[0].isupper():
                speaker = self._words[following]
                is_name = speaker == "I" or speaker not in _SENTENCE_STARTERS
                return length > 0 and is_name and word in _SPEECH_VERBS
        return False
