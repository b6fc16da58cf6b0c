"""How near a word is to each frame's own words, by their vectors."""

import numpy as np

from framesem_allennlp.lexical.forms import fold
from framesem_allennlp.lexical.vectors import WordVectors
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.lookup.spelling import is_content, lemma_of


class RelatedWords:
    def __init__(self, lexicon: Lexicon, vectors: WordVectors) -> None:
        self._vectors = vectors
        self._size = len(lexicon.frames)
        pairs = {
            (number, row)
            for number, frame in enumerate(lexicon.frames.values())
            for word in (
                *fold(frame.name).split(),
                *(lemma_of(unit.name) for unit in frame.lexical_units if is_content(unit.name)),
            )
            if (row := vectors.rows.get(word))
        }
        self._frames, rows = np.array(sorted(pairs), dtype=int).reshape(-1, 2).T
        # All common words point much the same way, which says nothing of their meaning.
        common = vectors.levels[1:10_000] * vectors.scales[1:10_000]
        self._origin = common.mean(axis=0)
        self._words = self._directions(rows)
        self._centres = np.zeros((self._size, self._words.shape[1]), dtype=np.float32)
        np.add.at(self._centres, self._frames, self._words)
        self._centres = _unit_length(self._centres)

    def cosines(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """From the mean of the words to each frame's nearest word, and to its words' mean."""
        rows = [row for word in words if (row := self._vectors.rows.get(word))]
        nearest = np.zeros(self._size)
        if not rows:
            return nearest, nearest
        query = _unit_length(self._directions(np.array(rows)).sum(axis=0))
        np.maximum.at(nearest, self._frames, self._words @ query)
        return nearest, np.maximum(self._centres @ query, 0)

    def _directions(self, rows: np.ndarray) -> np.ndarray:
        return _unit_length(self._vectors.levels[rows] * self._vectors.scales[rows] - self._origin)


def _unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
