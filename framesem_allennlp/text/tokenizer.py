"""spaCy's rule-based English tokenizer, adjusted to the conventions of FrameNet's full text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from framesem_allennlp.annotations import Span
from framesem_allennlp.text.english import (
    BEFORE_NUMBER,
    LEADING_ABBREVIATIONS,
    OTHER_ABBREVIATIONS,
    SENTENCE_STARTERS,
)
from framesem_allennlp.text.markup import Reading
from framesem_allennlp.text.normalization import APOSTROPHES, DOUBLE_QUOTES, HYPHENS, INVISIBLE

if TYPE_CHECKING:
    from spacy.tokenizer import Tokenizer  # type: ignore[import-not-found]

_CLITICS = ["'s", "n't", "'re", "'ve", "'ll", "'m", "'d", "'t", "'em"]
# spaCy reads these as contractions that lack their apostrophe, or as abbreviations.
_ORDINARY_WORDS = {"id", "wed", "ima", "cant", "wont", "whys", "hows", "ok.", "miss.", "mass."}

# One character for one, so that offsets hold. Backquotes keep their form: they can only open.
_PLAIN_MARKS = str.maketrans(
    dict.fromkeys(APOSTROPHES.replace("`", ""), "'")
    | dict.fromkeys(DOUBLE_QUOTES, '"')
    | dict.fromkeys(HYPHENS, "-")
    | dict.fromkeys(map(chr, range(0xD800, 0xE000)), "?")  # spaCy cannot store a surrogate.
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
_MOST_STRINGS = 50_000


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
    for chunk in _CHUNK.finditer(text):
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
    """spaCy's rules take quadratic time, so they only get a long chunk in slices."""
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
    # spaCy keeps every string that it has seen. Starting afresh keeps memory flat, and unlike a
    # memory zone it cannot free a string that another thread is reading.
    if len(_spacy_tokenizer().vocab.strings) > _MOST_STRINGS:
        _spacy_tokenizer.cache_clear()
    chunk = _BACKQUOTE_AS_APOSTROPHE.sub("'", chunk)
    tokens = _spacy_tokenizer()(chunk.translate(_PLAIN_MARKS))
    spans: list[Span] = []
    for token in tokens:
        start, end = token.idx, token.idx + len(token)
        if len(tokens) == 1 or token.text.isalnum():
            spans.append((start, end))
        else:
            # spaCy strips no affixes from the parts around an infix, as in "Bob's--" or "won.[1]".
            spans += [(start + a, start + b) for a, b in _split_by_rules(chunk[start:end])]
    return tuple(spans)


@cache
def _spacy_tokenizer() -> "Tokenizer":
    from spacy.lang.char_classes import CONCAT_ICONS
    from spacy.lang.en import English
    from spacy.symbols import ORTH  # type: ignore[import-not-found]
    from spacy.tokenizer import Tokenizer
    from spacy.vocab import Vocab

    rules = {
        text: [{ORTH: token[ORTH]} for token in tokens]
        for text, tokens in English.Defaults.tokenizer_exceptions.items()
        if _is_wanted(text)
    }
    for text in [*LEADING_ABBREVIATIONS, *OTHER_ABBREVIATIONS, *_CLITICS]:
        rules[text] = [{ORTH: text}]
    for text, tokens in list(rules.items()):
        if "'" in text or text.lower() in ("mr.", "mrs.", "dr.", "inc.", "corp.", "cannot"):
            rules[text.upper()] = [{ORTH: token[ORTH].upper()} for token in tokens]

    letter = r"[^\W\d_]"
    icon = rf"[{CONCAT_ICONS}][\ufe0f\U0001f3fb-\U0001f3ff]?"  # With its style or skin tone.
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
    return Tokenizer(
        Vocab(),
        rules=rules,
        prefix_search=re.compile(f"^(?:{'|'.join(prefixes)})").search,
        suffix_search=re.compile(f"(?:{'|'.join(suffixes)})$").search,
        infix_finditer=re.compile("|".join(infixes)).finditer,
        url_match=re.compile(r"https?://|www\.|[\w.+-]+@[\w.-]+$").match,
    )


def _is_wanted(text: str) -> bool:
    """Whether one of spaCy's special cases suits FrameNet, and can match text with plain marks."""
    if text.lower() in _ORDINARY_WORDS or text != text.translate(_PLAIN_MARKS) or text.isspace():
        return False
    # "5pm" stays whole, and "8)" and "):" are more often punctuation than faces.
    is_face = not any(map(str.isalpha, text)) and text not in (":)", ":(", ";)", ":-)", ":-(", "<3")
    return not text[0].isdigit() and not is_face
