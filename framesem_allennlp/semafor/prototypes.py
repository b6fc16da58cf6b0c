"""The latent prototypes: each frame's lexical units, and how WordNet links them to a target."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from framesem_allennlp.lexical.wordnet import WordNet
from framesem_allennlp.lexicon import Lexicon, split_unit_name
from framesem_allennlp.semafor.hashing import hashed_rows, stacked

SAME_UNIT, SAME_LEMMA = "same unit", "same lemma"

_BRACKETS = re.compile(r"\[[^\]]*\]|\(+[^)]*\)+")


class Links(NamedTuple):
    """All the prototypes of all frames, as one target's unit sees them.

    Nearly all are unrelated to it. Those have the same features, so they are only counted.
    """

    frames: np.ndarray
    """Of each related prototype. (related,)"""
    is_own: np.ndarray
    """Whether it is the target's own unit. (related,)"""
    features: np.ndarray
    """(related, features)"""
    unrelated_counts: np.ndarray
    """With another part of speech, and with the target's. (2, frames)"""
    unrelated_features: np.ndarray
    """(2, features)"""


class Prototypes:
    """Each frame also has one blank prototype, so that a frame with no unit stays possible."""

    def __init__(self, lexicon: Lexicon, wordnet: WordNet) -> None:
        self._wordnet = wordnet
        self._by_word: dict[str, list[tuple[int, str]]] = {}
        self._words_by_lemma: dict[str, set[str]] = {}
        self._counts: dict[str, np.ndarray] = {}
        self._totals = np.ones(len(lexicon.frames), dtype=np.int16)
        for number, frame in enumerate(lexicon.frames.values()):
            for unit in sorted({unit.name for unit in frame.lexical_units}):
                word = wordnet_word(unit)
                lemma, suffix = split_unit_name(word)
                self._by_word.setdefault(word, []).append((number, unit))
                self._words_by_lemma.setdefault(lemma, set()).add(word)
                self._counts.setdefault(suffix, np.zeros_like(self._totals))[number] += 1
                self._totals[number] += 1
        self.links = lru_cache(maxsize=4096)(self._links)

    def _links(self, unit: str) -> Links:
        word = wordnet_word(unit)
        lemma, suffix = split_unit_name(word)
        relatives = self._wordnet.relatives(word)
        for namesake in self._words_by_lemma.get(lemma, ()):
            relatives.setdefault(namesake, set()).add(SAME_LEMMA)

        alike = self._counts.get(suffix, np.zeros_like(self._totals))
        unrelated = np.stack([self._totals - alike, alike])
        frames, is_own, features = [], [], []
        for relative in sorted(relatives.keys() & self._by_word.keys()):
            is_alike = split_unit_name(relative)[1] == suffix
            for frame, prototype in self._by_word[relative]:
                relations = [SAME_UNIT] if prototype == unit else relatives[relative]
                unrelated[int(is_alike), frame] -= 1
                frames.append(frame)
                is_own.append(prototype == unit)
                features.append(_link_hashes(frozenset(relations), suffix, is_alike))
        return Links(
            np.array(frames, dtype=np.int64),
            np.array(is_own, dtype=np.bool_),
            stacked(features),
            unrelated,
            stacked([_link_hashes(frozenset(), suffix, is_alike) for is_alike in (False, True)]),
        )


def link_features(relations: Iterable[str], part_of_speech: str, is_alike: bool) -> list[str]:
    """`is_alike` says whether the prototype has the target's part of speech. No frame is named."""
    relations = sorted(relations)
    return [
        f"relations {relations}",
        f"related {bool(relations)}, {part_of_speech}, alike {is_alike}",
        *(f"relation {relation}" for relation in relations),
        *(f"relation {relation}, {part_of_speech}" for relation in relations),
    ]


def frame_traits(lexicon: Lexicon) -> list[tuple[int, int]]:
    """Pairs of a frame's number and that of a trait which it shares: a core role, or a parent."""
    traits = {
        name: {f"role {role.name}" for role in frame.roles if role.core} | {f"frame {name}"}
        for name, frame in lexicon.frames.items()
    }
    for relation in lexicon.relations:
        if relation.type == "Inheritance" and relation.child in traits:
            traits[relation.child].add(f"frame {relation.parent}")
    uses = Counter(trait for of_frame in traits.values() for trait in of_frame)
    numbers = {trait: number for number, trait in enumerate(sorted(x for x in uses if uses[x] > 1))}
    return [
        (frame, numbers[trait])
        for frame, of_frame in enumerate(traits.values())
        for trait in sorted(of_frame & numbers.keys())
    ]


def wordnet_word(unit: str) -> str:
    """`Can_[container].n` gives `can.n`."""
    lemma, suffix = split_unit_name(unit.lower())
    return f"{' '.join(_BRACKETS.sub(' ', lemma).replace('_', ' ').split())}.{suffix}"


@lru_cache(maxsize=4096)
def _link_hashes(relations: frozenset[str], part_of_speech: str, is_alike: bool) -> np.ndarray:
    return hashed_rows([link_features(relations, part_of_speech, is_alike)])
