"""Finds the words that a person typed for a target or an argument, in place of offsets."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise

from framesem_allennlp.annotations import Span
from framesem_allennlp.errors import RecordError
from framesem_allennlp.files.json_values import shown

Pieces = tuple[Span, ...]

_MOST_PLACES = 50
_WIDEST_GAP = 300
_ELLIPSIS = re.compile(r"\s*(?:…|\.\.\.)\s*")
_BRACKETED = re.compile(r"\[([^\[\]]+)\]")
# Spreadsheets and word processors change these as one types.
_SAME_MARKS = {mark: f"[{marks}]" for marks in ("'’‘", '"“”', "-–—") for mark in marks}


def find_quoted(
    text: str,
    quoted: str,
    what: str,
    *,
    may_be_split: bool = False,
    is_likelier: Callable[[Pieces], bool] | None = None,
) -> Pieces:
    """The one place of the words in the text, or an error that begins with `what`.

    `may_be_split` finds "gave up" in "gave the plan up". Of several places, those that are
    `is_likelier` are preferred.
    """
    places = places_of(text, quoted, may_be_split=may_be_split)
    if len(places) > 1 and is_likelier:
        places = list(filter(is_likelier, places)) or places
    if not places:
        raise RecordError(
            f"{what}, {shown(quoted)}, is not in the text {shown(text)}. Give whole words, as the "
            "text spells them, with ... between pieces that lie apart."
        )
    if len(places) > 1:
        example = _in_context(text, places[-1])
        raise RecordError(
            f"{what}, {shown(quoted)}, occurs more than once in the text. Put it in brackets, "
            f"with a word or two beside it, as in {example!r}."
        )
    return places[0]


def places_of(text: str, quoted: str, *, may_be_split: bool = False) -> list[Pieces]:
    """Every place of the strictest reading that has one. Case counts, unless none then has."""
    patterns = list(_readings(quoted.strip(), may_be_split)) if quoted.strip() else []
    for flags in (re.DOTALL, re.DOTALL | re.IGNORECASE):
        for pattern in patterns:
            # The lookahead also finds matches that overlap.
            matches = islice(re.finditer(f"(?={pattern})", text, flags), _MOST_PLACES)
            if found := [tuple(match.regs[1:]) for match in matches]:
                return found
    return []


def _readings(quoted: str, may_be_split: bool) -> Iterator[str]:
    """Patterns with a group for each piece."""
    yield _apart([quoted])
    parts = _BRACKETED.split(quoted)
    if len(parts) > 1 and all(part.strip() for part in parts[1::2]):
        yield r"\s*".join(
            f"({_words(part)})" if number % 2 else _words(part)
            for number, part in enumerate(parts)
            if part.strip()
        )
    if len(pieces := list(filter(None, _ELLIPSIS.split(quoted)))) > 1:
        yield _apart(pieces)
    words = quoted.split()
    for cut in reversed(range(1, len(words) if may_be_split else 0)):
        yield _apart([" ".join(words[:cut]), " ".join(words[cut:])])


def _apart(pieces: Sequence[str]) -> str:
    """The atomic groups take the nearest later piece, and keep the search linear."""
    first, *later = (f"({_words(piece)})" for piece in pieces)
    return first + "".join(f"(?>.{{1,{_WIDEST_GAP}}}?{each})" for each in later)


def _words(words: str) -> str:
    """Matches whole words, in scripts that put spaces between them."""
    words = words.strip()
    spelled = ("".join(_SAME_MARKS.get(x) or re.escape(x) for x in word) for word in words.split())
    start = r"(?<!\w)" if _is_spaced(words[0]) else ""
    end = r"(?!\w)" if _is_spaced(words[-1]) else ""
    return start + r"\s+".join(spelled) + end


def _is_spaced(letter: str) -> bool:
    """The scripts from Thai on mostly put no spaces between words, unless they have capitals."""
    return letter.isalnum() and (letter < "\u0e00" or letter.lower() != letter.upper())


def _in_context(text: str, pieces: Pieces) -> str:
    (start, _), (_, end) = pieces[0], pieces[-1]
    before = re.findall(r"\S*\s*$", text[max(0, start - 20) : start])[0]
    after = re.findall(r"^\s*\S*", text[end : end + 20])[0]
    gaps = [text[one[1] : other[0]] for one, other in pairwise(pieces)]
    marked = (f"[{text[slice(*span)]}]{gap}" for span, gap in zip(pieces, [*gaps, ""], strict=True))
    return before + "".join(marked) + after
