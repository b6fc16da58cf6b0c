"""Ranks every frame for a word or a topic, by a weighted sum of the signs that it fits."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from framesem_allennlp.lexical.forms import fold
from framesem_allennlp.lexicon import Lexicon, split_unit_name
from framesem_allennlp.lookup.definitions import FIELDS, DefinitionIndex
from framesem_allennlp.lookup.related_words import RelatedWords
from framesem_allennlp.lookup.spelling import FUNCTION_WORDS, Speller, is_content, lemma_of
from framesem_allennlp.lookup.word_knowledge import WordKnowledge

# Each sign is between 0 and 1. `scripts/benchmarks/frame-lookup` measures a change to these.
WEIGHTS = {
    "listed": 1.0,
    "senses": 2.0,
    "name": 0.8,
    "words": 0.6,
    "definition": 0.35,
    "roles": 0.2,
    "nearest_word": 1.1,
    "mean_word": 1.2,
}
_COSINE_POWER = 4  # Only a high cosine means much.
_SHARE_FROM_RELATIVES = 0.15
_SHARE_WITHOUT_WORDS = 0.6  # No parse ever has a frame that has no words.
_LEAST_SCORE = 0.1
_LEAST_SHARE_OF_BEST = 0.06
_WORD = re.compile(r"\w+(?:'\w+)?")


@dataclass(frozen=True, slots=True)
class Match:
    frame: str
    score: float
    listed_as: tuple[str, ...]
    """The frame's units that the whole query is a form of."""


class Ranker:
    def __init__(self, lexicon: Lexicon, knowledge: WordKnowledge) -> None:
        self._lexicon = lexicon
        self._senses = knowledge.senses
        self._numbers = {name: number for number, name in enumerate(lexicon.frames)}
        self._speller = Speller(lexicon, knowledge.index, knowledge.senses)
        self._definitions = DefinitionIndex(lexicon)
        self._related = RelatedWords(lexicon, knowledge.vectors) if knowledge.vectors else None
        self._has_words = np.array([bool(x.lexical_units) for x in lexicon.frames.values()])
        links = [
            (self._numbers[relation.parent], self._numbers[relation.child])
            for relation in lexicon.relations
            if {relation.parent, relation.child} <= self._numbers.keys()
        ]
        self._links = np.array(links + [link[::-1] for link in links], dtype=int).reshape(-1, 2)

    def rank(self, query: str) -> list[Match]:
        """The frames that list the query, and then the others that fit it, best first."""
        phrase, units = self._read(query)
        scores = self._topic_scores(phrase, units)
        from_relatives = np.zeros_like(scores)
        np.maximum.at(from_relatives, self._links[:, 0], scores[self._links[:, 1]])
        scores += _SHARE_FROM_RELATIVES * np.minimum(from_relatives, 2 * scores)
        scores *= np.where(self._has_words, 1, _SHARE_WITHOUT_WORDS)
        least = max(_LEAST_SCORE, _LEAST_SHARE_OF_BEST * scores.max())
        listed: dict[str, tuple[str, ...]] = {}
        for unit in units:
            for frame in self._lexicon.frames_of(unit):
                listed[frame] = (*listed.get(frame, ()), unit)
        # So that the order of the scores is the order of the list.
        lead = max(
            (scores[n] for name, n in self._numbers.items() if name not in listed), default=0
        )
        matches = [
            Match(name, round(float(score + lead * (name in listed)), 3), listed.get(name, ()))
            for name, score in zip(self._numbers, scores, strict=True)
            if score >= least or name in listed
        ]
        return sorted(matches, key=lambda match: (-match.score, match.frame))

    def _read(self, query: str) -> tuple[str, list[str]]:
        """The query's folded words and its units. `fire.v` asks for the verb alone."""
        query = unicodedata.normalize("NFKC", query).strip()
        lemma, suffix = split_unit_name(query.lower())
        if self._lexicon.frames_of(query):
            return _words(lemma_of(query)), [query] if suffix else self._speller.units(fold(query))
        if suffix in {"n", "v", "a", "adv", "num", *FUNCTION_WORDS}:
            units = self._speller.units(fold(lemma))
            return _words(lemma), [unit for unit in units if unit.endswith(f".{suffix}")]
        return _words(query), self._speller.units(fold(query)) or self._speller.units(_words(query))

    def _topic_scores(self, phrase: str, units: list[str]) -> np.ndarray:
        scores = self._scores(phrase, units)
        words = list(dict.fromkeys(phrase.split()))
        if len(words) < 2:
            return scores
        by_word = {word: self._speller.units(word) for word in words}
        weights = [self._weight(word, by_word[word]) for word in words]
        # The mean of roots favours a frame that fits every word over one that fits a single word.
        roots = [np.sqrt(self._scores(word, by_word[word])) for word in words]
        return scores + np.average(roots, axis=0, weights=weights) ** 2 * (0.5 if units else 1)

    def _weight(self, word: str, units: Sequence[str]) -> float:
        """The fewer frames mention a word, the more it counts. A preposition hardly does."""
        if not all(map(is_content, units)):
            return 0.01
        mentions = sum(self._definitions.scores(field, [word]) for field in FIELDS)
        # The rarest words weigh alike.
        rarity = np.log((len(self._numbers) + 20) / (np.count_nonzero(mentions) + 10))
        return float(rarity) ** 2

    def _scores(self, phrase: str, units: Sequence[str]) -> np.ndarray:
        spellings = list(dict.fromkeys([phrase, *(_words(lemma_of(unit)) for unit in units)]))
        signs = {field: self._definitions.scores(field, spellings) for field in FIELDS}
        signs["listed"] = np.zeros(len(self._numbers))
        for unit in units:
            signs["listed"][[self._numbers[name] for name in self._lexicon.frames_of(unit)]] = 1
        signs["senses"] = self._sense_shares(units)
        if self._related:
            words = [spelling.replace(" ", "-") for spelling in spellings]
            nearest, mean = self._related.cosines(words if units else [*words, *phrase.split()])
            signs["nearest_word"], signs["mean_word"] = nearest**_COSINE_POWER, mean**_COSINE_POWER
        return np.sum([WEIGHTS[name] * sign for name, sign in signs.items()], axis=0)

    def _sense_shares(self, units: Sequence[str]) -> np.ndarray:
        """How much of the word's use each frame has, where labelled senses or uses say so."""
        shares = np.zeros(len(self._numbers))
        senses = [sense for unit in units for sense in self._senses.get(unit, {}).items()]
        all_uses = sum(sum(evidence[2:]) for _, evidence in senses)
        for frame, (by_table, by_neighbours, *uses) in senses:
            if frame in self._numbers:
                # One or two uses say little.
                share = (by_table + by_neighbours / 2) / 2 + sum(uses) / (all_uses + 3)
                shares[self._numbers[frame]] += share
        return shares / max(shares.max(), 1)


def _words(text: str) -> str:
    return " ".join(_WORD.findall(fold(text)))
