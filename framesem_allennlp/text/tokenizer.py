"""spaCy's rule-based English tokenizer, adjusted to the conventions of FrameNet's full text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from framesem_allennlp.annotations import Span
from framesem_allennlp.text.normalization import APOSTROPHES, DOUBLE_QUOTES, HYPHENS, INVISIBLE

if TYPE_CHECKING:
    from spacy.tokenizer import Tokenizer  # type: ignore[import-not-found]

ABBREVIATIONS = frozenset(
    """Mr. Mrs. Ms. Messrs. Dr. Prof. Rev. Fr. Hon. Pres. Gov. Sen. Rep. Gen. Adm. Col. Maj. Capt.
    Cmdr. Lt. Sgt. Cpl. Pvt. Mt. Ft. vs. v. cf. viz. e.g. i.e. E.g. I.e. a.k.a. approx.""".split()  # noqa: SIM905
)
"""Those that lead into what follows, and so never end a sentence."""

_OTHER_ABBREVIATIONS = """etc. al. Sr. Jr. St. Ave. Blvd. Rd. Dept. dept. Univ. Assn. Esq. Ph.D. ft.
    lb. lbs. oz. sq. spp. pp. Fig. Figs. Vol. vol. Nos. Eq. ext. Tel. tel.""".split()  # noqa: SIM905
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
_LONGEST_CHUNK = 80
_MOST_STRINGS = 50_000


def tokenize(text: str, *, boundaries: Iterable[int] = ()) -> tuple[Span, ...]:
    """The spans of the tokens. None holds whitespace, or has one of `boundaries` inside it."""
    cuts = sorted(set(boundaries))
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
    for text in [*ABBREVIATIONS, *_OTHER_ABBREVIATIONS, *_CLITICS]:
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
        r"(?<=[a-z][a-z])\.(?=[A-Z][a-z])",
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
