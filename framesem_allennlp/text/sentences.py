"""A rule-based sentence splitter, which reads natural and already spaced-out text alike."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise

from framesem_allennlp.annotations import Span
from framesem_allennlp.text.english import (
    BEFORE_NUMBER,
    LEADING_ABBREVIATIONS,
    LETTERED,
    SENTENCE_STARTERS,
    SPEECH_VERBS,
    WEEKDAYS,
)
from framesem_allennlp.text.lemmas import is_word
from framesem_allennlp.text.markup import Reading
from framesem_allennlp.text.normalization import normalize_token

_LINE_BREAK = re.compile(r"\r\n|[\n\r\x85\u2028]")
_PARAGRAPH_BREAK = re.compile(r"[\f\u2029]")
_STOP = re.compile(r"[.。]|[!?]+")
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_OPENERS = frozenset("\"'([{¿¡*_$£€@#")
_EMPHASIS = re.compile(r"\*{1,3}|_{1,3}")
_SURE_BULLETS = frozenset("*•◦▪‣●■")
_BULLETS = _SURE_BULLETS | {"-", "--", "+", "·"}
_LIST_LABEL = re.compile(r"\d{1,2}|[A-Za-z]|[ivx]{2,4}")
_LEADING = frozenset(abbreviation.lower() for abbreviation in LEADING_ABBREVIATIONS)
_INITIAL = re.compile(r"[A-Z]\.")
_NOTE = re.compile(r"(?:[\d⁰¹²³⁴-⁹]{1,3}(?:[,–-][\d⁰¹²³⁴-⁹]{1,3}){0,9}|[†‡])(?!\S)")
_FACE = re.compile(
    r"(?:[:;=][-']?(?:[)(]{1,9}|[DPp/])|<3|\^_?\^|[xX]D)(?!\S)|[\u2600-\u27bf\u2b50\U0001f000-\U0001faff]"
)
# A long dash between spaces only parts two sentences. Any other is a bullet, or leads to a name.
_TRAILER = re.compile(rf"{_FACE.pattern}|[–—](?!\S)")
_LONGEST_ITEM = 4  # In lines.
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
        self._words = [normalize_token(text[start:end]) for start, end in spans]
        reading = Reading(text, list(chain.from_iterable(spans)))
        if not reading.is_plain:
            text = reading.text
            spans = [(reading.to_read(start), reading.to_read(end)) for start, end in spans]
        self._text = text
        self._spans = spans
        self._gaps = [" ", *[text[left[1] : right[0]] for left, right in pairwise(spans)], " "]
        """What stands before each token, and after the last."""

    def breaks(self) -> Iterator[int]:
        """The index of the first token of every sentence but the first."""
        first = 0
        stop: int | None = None  # A mark that may end the sentence, with only closers after it.
        aside_end = 0
        in_quotation = False
        for index, word in enumerate(self._words):
            if stop is None and self._gaps[index] == " " and word.isalnum():
                continue
            if index and self._starts_block(index, first):
                yield index
                first, stop, aside_end, in_quotation = index, None, 0, False
            if index < aside_end:
                continue
            closes = self._is_closer(index, in_quotation)
            if stop is not None and not closes and not _STOP.fullmatch(word):
                if aside_end := self._citation_end(index) or self._trailer_end(index):
                    continue
                if self._ends_sentence(first, stop, index):
                    yield index
                    first = index
                stop = None
            if word == '"':
                in_quotation = not closes
            if _STOP.fullmatch(word) or word.endswith("."):
                stop = index
            elif stop is None and not word.isalnum() and (face := self._end_of(_FACE, index)):
                stop, aside_end = index, face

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
        if self._words[index] in _SURE_BULLETS or index in self._items_in_lists:
            return True
        # A wrapped line may start with a dash or a number too, but in the middle of a clause.
        return self._words[index - 1] in (".", ":", "?", "!") or self._is_list_marker(first)

    @cached_property
    def _items_in_lists(self) -> set[int]:
        """The markers that start a line, and have another of their kind a few lines away."""
        lines = [n for n, gap in enumerate(self._gaps[:-1]) if not n or _LINE_BREAK.search(gap)]
        markers = [
            (line, index, self._words[index] in _BULLETS)
            for line, index in enumerate(lines)
            if self._is_list_marker(index)
        ]
        return {
            index
            for one, other in pairwise(markers)
            if other[0] - one[0] <= _LONGEST_ITEM and one[2] == other[2]
            for index in (one[1], other[1])
        }

    def _is_list_marker(self, index: int) -> bool:
        word = self._words[index]
        if word in _BULLETS:
            return self._gaps[index + 1] != ""
        is_numbered = self._words[index + 1 : index + 2] in (["."], [")"])
        return is_numbered and _LIST_LABEL.fullmatch(word) is not None

    def _is_closer(self, index: int, in_quotation: bool) -> bool:
        word = self._words[index]
        if word[0] in "*_" and _EMPHASIS.fullmatch(word):
            return not self._gaps[index]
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

    def _trailer_end(self, index: int) -> int:
        """The end of a note's number, face or dash after a sentence and on its line, or 0."""
        gap = self._gaps[index]
        if _LINE_BREAK.search(gap):
            return 0
        return self._end_of(_TRAILER, index) or (0 if gap else self._end_of(_NOTE, index))

    def _end_of(self, pattern: re.Pattern[str], index: int) -> int:
        """The index after the tokens that the pattern matches from here, or 0."""
        match = pattern.match(self._text, self._spans[index][0])
        return bisect_left(self._spans, (match.end(),), lo=index + 1) if match else 0

    def _ends_sentence(self, first: int, stop: int, following: int) -> bool:
        mark = self._words[stop]
        ahead = self._words[following : following + _MOST_OPENERS]
        word = next((word for word in ahead if not _is_opener(word)), "").lstrip("$£€@#")
        if not word[:1].isalnum():
            return False
        before = self._words[stop - 1] if stop > first else ""
        if mark == "...":
            return word[0].isupper() and word != "I"
        if _INITIAL.fullmatch(mark) and before.lower() in LETTERED:
            return word[0].isupper() and not _INITIAL.fullmatch(word)
        if not _STOP.fullmatch(mark):
            return mark.lower() not in _LEADING and stop > first and word in SENTENCE_STARTERS
        if mark == ".":
            if before in ("", "."):  # An ellipsis with spaces in it.
                return before == "." and word[0].isupper() and word != "I"
            if f"{before}." in LEADING_ABBREVIATIONS or (
                stop == first + 1 and _LIST_LABEL.fullmatch(before)
            ):
                return False
            is_abbreviation = before.lower() in BEFORE_NUMBER or before in WEEKDAYS
            if word[0].isdigit() and is_abbreviation:
                return False
            if word.islower() and before in WEEKDAYS:
                return False
        if ahead[0] == "(" and _LIST_LABEL.fullmatch(word) and ahead[2:3] == [")"]:
            return True
        if word[0].islower() and word.islower():
            # The sentence goes on in: "Stop!" she said. But chat has no capitals at all.
            return following == stop + 1 and (
                self._words[first].islower() or self._ends_before_lower_case(stop)
            )
        return mark == "." or not self._is_attribution(stop, following)

    def _ends_before_lower_case(self, stop: int) -> bool:
        """Whether a full stop follows a whole word, and so cannot mark an abbreviation."""
        before = self._words[stop - 1]
        if self._words[stop] != "." or self._gaps[stop] or not self._gaps[stop + 1]:
            return False
        return before.islower() and before not in BEFORE_NUMBER and is_word(before)

    def _is_attribution(self, stop: int, following: int) -> bool:
        """Whether a speaker follows a quoted question or cry, as in: "Why?" Ada asked."""
        if following == stop + 1 or self._words[stop + 1] not in ('"', "'"):
            return False
        for length, word in enumerate(self._words[following : following + 4]):
            if not word[0].isupper():
                speaker = self._words[following]
                is_name = speaker == "I" or speaker not in SENTENCE_STARTERS
                return length > 0 and is_name and word in SPEECH_VERBS
        return False


def _is_opener(word: str) -> bool:
    return (
        word in _OPENERS or word in _BULLETS or bool(_EMPHASIS.fullmatch(word) or _FACE.match(word))
    )
