"""spaCy's rules for English tokens, adjusted to the conventions of FrameNet's full text."""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from pathlib import Path

from framesem_allennlp.annotations import Span
from framesem_allennlp.text.affix_rules import AffixRules
from framesem_allennlp.text.english import (
    BEFORE_NUMBER,
    LEADING_ABBREVIATIONS,
    OTHER_ABBREVIATIONS,
    SENTENCE_STARTERS,
)
from framesem_allennlp.text.markup import Reading
from framesem_allennlp.text.normalization import APOSTROPHES, DOUBLE_QUOTES, HYPHENS, INVISIBLE

TABLES = Path(__file__).with_name("tokenizer_tables.json")
"""scripts/recipes/write-tokenizer-tables writes it."""

_CLITICS = ["'s", "n't", "'re", "'ve", "'ll", "'m", "'d", "'t", "'em"]

# One character for one, so that offsets hold. Backquotes keep their form: they can only open.
PLAIN_MARKS = str.maketrans(
    dict.fromkeys(APOSTROPHES.replace("`", ""), "'")
    | dict.fromkeys(DOUBLE_QUOTES, '"')
    | dict.fromkeys(HYPHENS, "-")
    | dict.fromkeys(map(chr, range(0xD800, 0xE000)), "?")  # Half of a surrogate pair is a mark.
)
_CHUNK = re.compile(r"\S+")
_INVISIBLE = re.compile(rf"[{INVISIBLE}]")
_WORD_OR_RUN = re.compile(r"\w+|(.)\1*")
_ADDRESS = re.compile(r"""([("'<\[]?)((?:https?://|www\.).*[\w/])(.*)""")
_BACKQUOTE_AS_APOSTROPHE = re.compile(r"(?<=\w)`(?=(?i:s|t|re|ve|ll|m|d)\b(?!`))")
# A note's number after a sentence: "boat.¹", or "boat.12" before a capital or the end of a line.
_STOP_BEFORE_NOTE = re.compile(
    r"\.(?=[⁰¹²³⁴-⁹†‡]|(?P<number>\d{1,3}(?:[,–-]\d{1,3}){0,9})(?:\s+[A-Z\"“]|[ \t]*(?:[\r\n]|\Z)))"
)
_WORD_BEFORE_NOTE = re.compile(r"(?<![^\s(\"“-])([a-z]{2,}|[A-Za-z]{3,})[)\"”]?\Z")
_LONGEST_CHUNK = 80


def tokenize(text: str, *, boundaries: Iterable[int] = ()) -> tuple[Span, ...]:
    """The spans of the tokens. None has one of `boundaries` inside it.

    Only a word that is broken across lines holds whitespace.
    """
    cuts = sorted(set(boundaries))
    reading = Reading(text, cuts)
    if reading.is_plain:
        return _tokenize_plain(text, cuts)
    spans = _tokenize_plain(reading.text, map(reading.to_read, cuts))
    return tuple(map(reading.to_written, spans))


def _tokenize_plain(text: str, boundaries: Iterable[int]) -> tuple[Span, ...]:
    cuts = sorted({*boundaries, *_note_starts(text)})
    spans: list[Span] = []
    special_cases = _rules().special_cases
    for chunk in _CHUNK.finditer(text):
        word = chunk[0]
        if not cuts and word.isalnum() and word.isascii() and word not in special_cases:
            spans.append(chunk.span())
            continue
        for start, end in _split(text, *chunk.span()):
            inside = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)] if cuts else ()
            if inside:
                for piece in pairwise((start, *inside, end)):
                    spans += _split(text, *piece)
            else:
                spans.append((start, end))
    return tuple(spans)


def _note_starts(text: str) -> Iterator[int]:
    for stop in _STOP_BEFORE_NOTE.finditer(text):
        word = _WORD_BEFORE_NOTE.search(text, max(stop.start() - _LONGEST_CHUNK, 0), stop.start())
        if not stop["number"] or (word and word[1].lower() not in BEFORE_NUMBER):
            yield stop.end()


def _split(text: str, start: int, end: int) -> list[Span]:
    """Tokenises a stretch of text with no whitespace, as if it had no invisible marks."""
    chunk = text[start:end]
    if not _INVISIBLE.search(chunk):
        return [(start + first, start + after) for first, after in _split_visible(chunk)]
    places = [place for place in range(start, end) if not _INVISIBLE.match(text, place)]
    spans = _split_visible(_INVISIBLE.sub("", chunk))
    return [(places[first], places[after - 1] + 1) for first, after in spans]


def _split_visible(chunk: str) -> Iterable[Span]:
    return _split_by_rules(chunk) if len(chunk) <= _LONGEST_CHUNK else _split_long(chunk)


def _split_long(chunk: str) -> Iterator[Span]:
    """The rules take quadratic time, so they only get a long chunk in slices."""
    if address := _ADDRESS.fullmatch(chunk):
        yield from (address.span(group) for group in (1, 2) if address[group])
    start = end = address.end(2) if address else 0

    def pending() -> Iterable[Span]:
        if end - start > _LONGEST_CHUNK:
            return [(start, end)]  # One word, or one run of a mark.
        return [
            (start + first, start + after) for first, after in _split_by_rules(chunk[start:end])
        ]

    for piece in _WORD_OR_RUN.finditer(chunk, start):
        if piece.end() - start > _LONGEST_CHUNK:
            yield from pending()
            start = end
        end = piece.end()
    yield from pending()


@lru_cache(maxsize=2**16)
def _split_by_rules(chunk: str) -> tuple[Span, ...]:
    chunk = _BACKQUOTE_AS_APOSTROPHE.sub("'", chunk)
    tokens = _rules().split(chunk.translate(PLAIN_MARKS))
    spans: list[Span] = []
    for token, end in zip(tokens, accumulate(map(len, tokens)), strict=True):
        start = end - len(token)
        if len(tokens) == 1 or token.isalnum():
            spans.append((start, end))
        else:
            # The rules strip no affixes from the parts around an infix: "Bob's--", "won.[1]".
            spans += [(start + a, start + b) for a, b in _split_by_rules(chunk[start:end])]
    return tuple(spans)


@cache
def _rules() -> AffixRules:
    tables = json.loads(TABLES.read_bytes())
    listed = [*tables["special_cases"], *LEADING_ABBREVIATIONS, *OTHER_ABBREVIATIONS, *_CLITICS]
    special_cases = {case.replace(" ", ""): case.split(" ") for case in listed}
    for text, tokens in list(special_cases.items()):
        if "'" in text or text.lower() in ("mr.", "mrs.", "dr.", "inc.", "corp.", "cannot"):
            special_cases[text.upper()] = [token.upper() for token in tokens]

    letter = r"[^\W\d_]"
    icon = rf"[{tables['icons']}][\ufe0f\U0001f3fb-\U0001f3ff]?"  # With its style or skin tone.
    run = r"\.\.+|--+|''|``|[!?]+|\*+|_+|=+|[–—―]+"
    mark = rf"""["'`,:;()\[\]{{}}<>…¿¡§•|。，、；：！？（）]|{icon}"""
    prefixes = [r"(?!'\d\d(?:s|\b))" + f"(?:{run}|{mark})", rf"[-/](?={letter})"]
    suffixes = [
        run,
        mark,
        r"(?<=[\w.])(?i:'s|'re|'ve|'ll|'m|'d|n't)",
        rf"(?<={letter})-",
        # A full stop stays on an initial, and on letters with stops between them: "J.", "U.S."
        rf"(?<!^[A-HJ-Z])(?<!^{letter}\.{letter})(?<!\.{letter}\.{letter})(?<!\.)\.",
    ]
    infixes = [
        r"\.\.+|--+|''|``|[!?]+|[—―…]+",
        r"""["()\[\]{}<>;|。，、；：！？（）]""",
        icon,
        r"(?<!\d)[,:–]|[,:–](?!\d)",
        rf"(?<={letter}{letter})(?<!^and)/(?={letter}{letter})",
        # The space after a sentence is missing. "Vol.I", "12.A" and "ASP.Net" are not that.
        r"(?<=[a-z][a-z]|\d\d|\d%)\.(?=[A-Z][a-z])",
        rf"(?<=\w\w)\.(?=(?:{'|'.join(sorted(SENTENCE_STARTERS - {'A', 'I'}))})(?![\w.]))",
        r"(?:(?<=[a-z]{3}|\d\d\d)|(?<=^[a-z]{2}))(?<!^vol)\.(?=I(?![\w.-]))",
        r"(?<=[a-z]{4})\.(?=A$)",
    ]
    return AffixRules(
        special_cases,
        prefix=re.compile(f"^(?:{'|'.join(prefixes)})"),
        suffix=re.compile(f"(?:{'|'.join(suffixes)})$"),
        infix=re.compile("|".join(infixes)),
        address=re.compile(r"https?://|www\.|[\w.+-]+@[\w.-]+$"),
    )
