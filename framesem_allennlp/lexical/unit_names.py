"""Names for the lexical units of targets that come without one."""

from collections.abc import Sequence
from functools import lru_cache

from framesem_allennlp.annotations import Span, join_adjacent, positions
from framesem_allennlp.lexical.forms import fold_all, noun_head, unit_forms
from framesem_allennlp.lexicon import FrameEntry, LexicalUnit, split_unit_name
from framesem_allennlp.text.lemmas import lemmatize

# By the first two letters, which also covers the corpus's own VVD, VHZ, NP and NPS.
_SUFFIXES = {
    **dict.fromkeys(("VB", "VH", "VV", "MD"), "v"),
    **dict.fromkeys(("RB", "RP", "WR"), "adv"),
    **dict.fromkeys(("IN", "TO"), "prep"),
    **dict.fromkeys(("DT", "PD", "WD"), "art"),
    **dict.fromkeys(("PR", "PP", "WP", "EX"), "pron"),
    "JJ": "a",
    "CD": "num",
    "CC": "c",
    "UH": "intj",
}
TAGGED_SUFFIXES = frozenset({"n", *_SUFFIXES.values()})
"""The parts of speech that a tag can show. FrameNet has others, such as `scon` and `idio`."""
_INFLECTED_TAGS = frozenset(
    {"NNS", "NNPS", "NPS", "JJR", "JJS", "RBR", "RBS"}
    | {verb + ending for verb in ("VB", "VH", "VV") for ending in "DGNPZ"}
)


def unit_suffix(tag: str) -> str:
    """The part of speech, as unit names write it, of a Penn tag. Any other tag is a noun."""
    return _SUFFIXES.get(tag[:2].upper(), "n")


def guess_unit(
    tokens: Sequence[str],
    tags: Sequence[str] | None,
    target: Sequence[Span],
    *,
    inflect: bool = True,
) -> str:
    """A name for a target outside the index: "yeeted", tagged VBD, gives `yeet.v`.

    Without tags the name is the words as they stand, with no part of speech.
    """
    places = positions(join_adjacent(target))
    words = [tokens[place].lower() for place in places]
    suffix = ""
    if tags is not None and places:
        target_tags = [tags[place].upper() for place in places]
        head = _head(words, [unit_suffix(tag) for tag in target_tags])
        suffix = "." + unit_suffix(target_tags[head])
        if inflect and target_tags[head] in _INFLECTED_TAGS:
            words[head] = lemmatize(words[head], suffix[1:])
    return " ".join(" ".join(words).split()).replace(" - ", "-") + suffix


def infer_unit(
    tokens: Sequence[str],
    tags: Sequence[str] | None,
    target: Sequence[Span],
    frame: FrameEntry,
    *,
    inflect: bool = True,
) -> str:
    """The unit of a gold frame that the target's words spell, or else a name made from them."""
    matches = spelled_units(tokens, target, frame, inflect=inflect)
    if not matches:
        return guess_unit(tokens, tags, target, inflect=inflect)
    # A frame often has both "attack.n" and "attack.v".
    places = positions(join_adjacent(target))
    suffixes = {unit_suffix(tags[place]) for place in places} if tags is not None else set()
    return min(matches, key=lambda name: (split_unit_name(name)[1] not in suffixes, name))


def spelled_units(
    tokens: Sequence[str], target: Sequence[Span], frame: FrameEntry, *, inflect: bool = True
) -> list[str]:
    """The frame's units that the target's words spell.

    Without the rules of English, a shared beginning will do: "köpte" is taken for `köpa.v`.
    """
    words = fold_all(tokens[place] for place in positions(join_adjacent(target)))
    matches = [unit.name for unit in frame.lexical_units if words in _spelled(unit, inflect)]
    if not matches and not inflect:
        matches = [
            unit.name
            for unit in frame.lexical_units
            if any(_share_stems(words, listed) for listed in _spelled(unit, inflect))
        ]
    return matches


@lru_cache(maxsize=20_000)
def _spelled(unit: LexicalUnit, inflect: bool) -> frozenset[tuple[str, ...]]:
    return frozenset(form.words for form in unit_forms(unit, inflect=inflect))


def _share_stems(words: Sequence[str], listed: Sequence[str]) -> bool:
    """Whether each word begins with its lemma, less up to two letters of a longer lemma."""
    return len(words) == len(listed) and all(
        word.startswith(lemma[: max(3, len(lemma) - 2)])
        for word, lemma in zip(words, listed, strict=True)
    )


def _head(words: Sequence[str], suffixes: Sequence[str]) -> int:
    if "-" in words:
        return len(words) - 1
    if suffixes[0] in ("v", "prep"):
        return 0
    return noun_head(words)
