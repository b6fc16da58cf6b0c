"""The sequences of words that can stand for a lexical unit in a text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from framesem_allennlp.lexical.numerals import numerals
from framesem_allennlp.lexicon import Lexeme, LexicalUnit, split_unit_name
from framesem_allennlp.text.lemmas import inflections, is_verb, spellings

_PARTICLES = {
    *("about", "across", "along", "apart", "around", "aside", "away", "back", "down", "forth"),
    *("forward", "in", "off", "on", "out", "over", "round", "through", "together", "up"),
}
PREPOSITIONS = frozenset({"at", "by", "for", "from", "in", "of", "on", "to", "with"})
_POSSESSIVES = ("my", "your", "his", "her", "its", "our", "their", "one 's")
_REFLEXIVES = (
    *("myself", "yourself", "himself", "herself", "itself", "oneself"),
    *("ourselves", "yourselves", "themselves"),
)
_STAND_INS = {
    "a": ("a", "an"),
    "an": ("a", "an"),
    "its": ("its", "their"),
    "one's": _POSSESSIVES,
    "someone's": _POSSESSIVES,
    "oneself": _REFLEXIVES,
}
# "[container]" and "((act))" tell senses apart. "(on)" and "(one's)" are not part of the target.
_BRACKETS = re.compile(r"\[[^\]]*\]|\(+[^)]*\)+")
_SEPARATORS = re.compile(r"[\s_\-‐‑]+|(?<=\w)(?='s$)")


@dataclass(frozen=True, slots=True)
class Form:
    words: tuple[str, ...]
    """As `fold` gives them."""
    gaps: frozenset[int] = frozenset()
    """The positions of the words that other tokens may come before."""


def fold(token: str) -> str:
    """The token as it is matched: in lower case, with a space for each hyphen.

    "Machine-gun", "machine gun" and "machine", "-", "gun" then read the same, whichever tokenizer
    made them, and so do "child's" and "child", "'s".
    """
    if token.isascii() and token.isalnum():
        return token.lower()
    token = unicodedata.normalize("NFKC", token).casefold().replace("’", "'")
    return " ".join(_SEPARATORS.sub(" ", token).split()) or (
        "" if len(token) == 1 else token.strip()
    )


def without_brackets(lemma: str) -> str:
    return _BRACKETS.sub(" ", lemma)


def fold_all(tokens: Iterable[str]) -> tuple[str, ...]:
    return tuple(word for token in tokens for word in fold(token).split())


def unit_forms(unit: LexicalUnit, *, inflect: bool) -> Iterator[Form]:
    """Every way to write the unit. A form may come more than once."""
    part_of_speech = split_unit_name(unit.name)[1].lower()
    for lexemes in _readings(unit):
        if inflect:
            yield from _english_forms(lexemes, part_of_speech)
        else:
            yield from combine([[lexeme.lemma] for lexeme in lexemes], _breaks(lexemes))


def combine(choices: Sequence[Iterable[str]], gaps: Iterable[int]) -> Iterator[Form]:
    """A form for each way to pick one token at each place. `gaps` counts places, not words."""
    gaps = set(gaps)
    for tokens in product(*choices):
        words: list[str] = []
        word_gaps = set()
        for place, token in enumerate(tokens):
            if place in gaps and words:
                word_gaps.add(len(words))
            words += fold(token).split()
        if words:
            yield Form(tuple(words), frozenset(word_gaps))


def _readings(unit: LexicalUnit) -> list[tuple[Lexeme, ...]]:
    """The unit's lexemes, and the words of its name.

    FrameNet needs both: "centre.n" has the lexeme "center", "oeuvre.n" has "oeurve", and the only
    lexeme of "sleep_event.n" is "sleep".
    """
    lemma, part_of_speech = split_unit_name(unit.name)
    named = _clean([Lexeme(lemma, part_of_speech)])
    # Lexemes that were made by splitting the name would cut "[of war]" in two.
    if unit == LexicalUnit.from_name(unit.name):
        return [named] if named else []
    listed = _clean(unit.lexemes)
    if len(named) == len(listed):
        named = tuple(
            replace(lexeme, lemma=word.lemma, break_before=lexeme.break_before or word.break_before)
            for lexeme, word in zip(listed, named, strict=True)
        )
    return [reading for reading in dict.fromkeys([listed, named]) if reading]


def _clean(lexemes: Iterable[Lexeme]) -> tuple[Lexeme, ...]:
    """One lower-case word a lexeme. Brackets go, and leave a gap: "hold (one's) tongue"."""
    cleaned = []
    for lexeme in lexemes:
        for index, stretch in enumerate(_BRACKETS.split(lexeme.lemma.lower())):
            for place, word in enumerate(stretch.replace("_", " ").split()):
                gap = place == 0 and (index > 0 or lexeme.break_before)
                cleaned.append(Lexeme(word, lexeme.part_of_speech.lower(), gap))
    return tuple(cleaned)


def _breaks(lexemes: Sequence[Lexeme]) -> set[int]:
    return {place for place, lexeme in enumerate(lexemes) if lexeme.break_before}


def _english_forms(lexemes: Sequence[Lexeme], part_of_speech: str) -> Iterator[Form]:
    lemmas = [lexeme.lemma for lexeme in lexemes]
    heads = _heads(lexemes, part_of_speech)
    choices = [
        inflections(lemma, heads[place]) if place in heads else spellings(lemma)
        for place, lemma in enumerate(lemmas)
    ]
    if len(lemmas) > 1:
        choices = [
            choice.union(_STAND_INS.get(lemma, ()))
            for lemma, choice in zip(lemmas, choices, strict=True)
        ]
    gaps = _breaks(lexemes)
    # FrameNet marks the break in "turn down" and forgets it in "give up".
    if heads.get(0) == "v" and len(lemmas) == 2 and lemmas[1] in _PARTICLES:
        gaps.add(1)
    yield from combine(choices, gaps)
    if len(lemmas) == 1 and lemmas[0].count("-") == 1:
        # FrameNet's "room-mate" and "e-mail" are now mostly written solid.
        yield from combine([[form.replace("-", "") for form in choices[0]]], ())
    # "second.n" is a unit of time, and never "2nd".
    if part_of_speech in ("num", "a", "n") and (lemmas, part_of_speech) != (["second"], "n"):
        yield from combine([numerals(fold_all(lemmas))], ())


def _heads(lexemes: Sequence[Lexeme], part_of_speech: str) -> dict[int, str]:
    """The places of the lexemes that inflect, each with the part of speech to inflect it as."""
    lemmas = [lexeme.lemma for lexeme in lexemes]
    last = len(lemmas) - 1
    if part_of_speech == "n":
        return {noun_head(lemmas): "n"}
    if part_of_speech not in ("v", "idio"):
        return {} if last else {0: part_of_speech}
    verbs = [place for place, lexeme in enumerate(lexemes) if lexeme.part_of_speech == "v"]
    if len(verbs) == len(lexemes) or not verbs:
        # The lexemes do not say which is the verb, as in "there be" made from its name.
        verbs = [place for place, lemma in enumerate(lemmas) if is_verb(lemma)]
        if part_of_speech == "v":
            verbs = verbs or [0]
        elif 0 not in verbs:
            return {}
    heads = {verbs[0]: "v"}
    if last in verbs and lemmas[last - 1] == "and":
        heads[last] = "v"
    elif lexemes[last].part_of_speech == "n" and lemmas[last] not in _PARTICLES | {"it"}:
        heads.setdefault(last, "n")
    return heads


def noun_head(words: Sequence[str]) -> int:
    """The place of "course" in "course of action", and of "officer" in "police officer"."""
    for place in range(1, len(words) - 1):
        if words[place] in PREPOSITIONS:
            return place - 1
    return len(words) - 1
