"""Describes how an argument is placed and marked, which hints at its grammatical function."""

import re
from collections.abc import Sequence

from framesem_allennlp.annotations import Span

# Each of these marks a function of its own: `by` the doer of a passive, `that` a clause.
_MARKERS = {
    "about", "against", "at", "by", "for", "from", "in", "of", "on", "that", "to", "with",
}  # fmt: skip
_OTHER_MARKERS = {
    "across", "after", "along", "among", "around", "as", "because", "before", "behind", "between",
    "despite", "down", "during", "into", "like", "near", "off", "onto", "out", "over", "since",
    "through", "throughout", "toward", "towards", "under", "unless", "until", "up", "upon", "via",
    "when", "while", "within", "without",
}  # fmt: skip
_POSSESSIVES = {"my", "your", "his", "her", "its", "our", "their", "whose"}
_FIRST_WORD = re.compile(r"\w+")
_GENITIVE = re.compile(r"(?:['’]s|s ?['’])$", re.IGNORECASE)
_NOUN_PHRASE = re.compile(
    r"\s+(?:[A-Z\d]|(?:an?|the|this|these|those|my|your|his|her|its"
    r"|our|their|me|you|him|it|us|them)\b)"
)
_QUOTED = re.compile(r".{0,2}[,.!?] ?(?:\"|”|'')")
_LETTER = re.compile(r"\w")


def cue_of(text: str, spans: Sequence[Span], group_start: int, target_end: int) -> str:
    """Such as `before bare near`, for a subject, or `after by near`."""
    start, end = spans[0] if len(spans) == 1 else _nearest(spans, target_end)
    found = _FIRST_WORD.search(text, start, end)
    first = found[0].lower() if found else ""
    if start >= target_end:
        side, between = "after", _LETTER.search(text, target_end, start)
        marker = first if first in _MARKERS else "marked" if first in _OTHER_MARKERS else "bare"
        if first == "to" and not _NOUN_PHRASE.match(text, start + len(first), end):
            marker = "infinitive"
    else:
        side, between = "before", _LETTER.search(text, end, max(end, group_start))
        if text[start:end].lower() in _POSSESSIVES or _GENITIVE.search(text, max(end - 3, 0), end):
            marker = "possessive"
        elif _QUOTED.match(text, end - 2):
            marker = "quoted"
        elif first != "that" and (first in _MARKERS or first in _OTHER_MARKERS):
            marker = "marked"
        else:
            marker = "bare"
    return f"{side} {marker} {'far' if between else 'near'}"


def _nearest(spans: Sequence[Span], position: int) -> Span:
    return min(spans, key=lambda span: min(abs(span[0] - position), abs(span[1] - position)))
