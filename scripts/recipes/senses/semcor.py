"""SemCor: the sentences of the Brown corpus in which Princeton marked WordNet's senses."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from framesem_allennlp.lexical.open_units import UNKNOWN_TAG

# The third part, brownv, marks only verbs, and so gives a quarter as many senses for each word.
_PARTS = ("brown1", "brown2")
_SUFFIXES = {"1": "n", "2": "v", "3": "a", "4": "adv", "5": "a"}
# After a verb, these are never prepositions, as the "on" of "depend on" is.
_PARTICLES = frozenset({"up", "down", "out", "off", "away", "back"})


class MarkedWord(NamedTuple):
    places: list[int]
    lexical_unit: str
    sense_key: str


class MarkedSentence(NamedTuple):
    tokens: list[str]
    tags: list[str]
    """Penn tags, or the unknown one where SemCor's is no guide to the word by itself."""
    words: list[MarkedWord]
    people: list[int]
    """The place of the last word of each person's name. The others may be titles."""


def read_semcor(folder: Path) -> Iterator[MarkedSentence]:
    paths = [path for part in _PARTS for path in sorted((folder / part).glob("tagfiles/*.xml"))]
    if not paths:
        raise SystemExit(f"{folder} holds no SemCor. Run `framesem download semcor`.")
    for path in paths:
        for sentence in etree.parse(path).iter("s"):
            yield _read_sentence(sentence)


def _read_sentence(sentence: Any) -> MarkedSentence:
    tokens: list[str] = []
    tags: list[str] = []
    words: dict[int, MarkedWord] = {}
    people: list[int] = []
    for number, element in enumerate(sentence):
        parts = [part for part in (element.text or "").split("_") if part]
        places = list(range(len(tokens), len(tokens) + len(parts)))
        tokens += ["--" if part == "-" else part for part in parts]
        # `dc` leads from a particle that stands apart back to its verb.
        if "dc" in element.attrib:
            tags += ["RP" if part in _PARTICLES else UNKNOWN_TAG for part in parts]
            if verb := words.get(number + int(element.get("dc"))):
                verb.places.extend(places)
            continue
        tags += _tags(element, parts)
        if element.get("pn") == "person":
            people += places[-1:]
        lemma, sense = element.get("lemma"), element.get("lexsn", "")
        # A word with two senses, or a name, is left unmarked.
        if lemma and sense[:1] in _SUFFIXES and ";" not in sense and "pn" not in element.attrib:
            unit = f"{lemma.replace('_', ' ')}.{_SUFFIXES[sense[0]]}"
            words[number] = MarkedWord(places, unit, f"{lemma}%{sense}")
    whole = [x for x in words.values() if len(x.places) == len(x.lexical_unit.split())]
    return MarkedSentence(tokens, tags, whole, people)


def _tags(element: Any, parts: list[str]) -> list[str]:
    tag = element.get("pos", ".")
    if "pn" in element.attrib:
        return ["NNP" if part[0].isupper() else UNKNOWN_TAG for part in parts]
    if len(parts) > 1:
        is_verb = tag == "VB" and "lemma" in element.attrib
        rest = ["RP" if is_verb and part in _PARTICLES else UNKNOWN_TAG for part in parts[1:]]
        return [tag if is_verb else UNKNOWN_TAG, *rest]
    # The words that have no sense in WordNet were tagged as the idiom that they stand in.
    return [UNKNOWN_TAG if "ot" in element.attrib else tag] * len(parts)
