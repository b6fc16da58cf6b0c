"""Fixed word vectors: GloVe's text format, and the compact form that archives hold."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import numpy as np

from framesem_allennlp.errors import CorpusError
from framesem_allennlp.files.lines import numbered_lines
from framesem_allennlp.text.normalization import normalize_token

_LARGEST_LEVEL = 127
_NUMBER = re.compile(r"-?\d+(\.\d+)?$")


@dataclass(frozen=True, eq=False)
class WordVectors:
    """Eight bits a number, with one scale for each word. Row 0 is zero, for unknown words."""

    rows: dict[str, int]
    levels: np.ndarray
    """(words + 1, size), int8."""
    scales: np.ndarray
    """(words + 1, 1), float32."""

    @classmethod
    def from_text(cls, path: str | Path, *, max_words: int | None = None) -> "WordVectors":
        """Reads a word and its numbers from each line, as GloVe, word2vec and fastText write them.

        Words are normalised and put in lower case. Of those that then agree, the first is kept.
        """
        vectors: dict[str, np.ndarray] = {}
        size = 0
        for number, line in islice(numbered_lines(path), max_words):
            fields = line.rstrip().replace("\t", " ").split(" ")
            is_header = number == 1 and len(fields) == 2 and all(map(str.isdigit, fields))
            if is_header or not line.strip():
                continue
            size = size or len(fields) - 1
            word, vector = _parse(fields, size, f"{path}, line {number}")
            vectors.setdefault(normalize_token(word).lower(), vector)
        if not vectors:
            raise CorpusError(f"{path} holds no word vectors.")
        return cls.of(vectors)

    @classmethod
    def of(cls, vectors: Mapping[str, np.ndarray]) -> "WordVectors":
        table = np.pad(np.stack(list(vectors.values())), ((1, 0), (0, 0)))
        scales = np.maximum(np.abs(table).max(axis=1, keepdims=True), 1e-12) / _LARGEST_LEVEL
        rows = {word: row for row, word in enumerate(vectors, start=1)}
        return cls(rows, np.rint(table / scales).astype(np.int8), scales)

    @classmethod
    def load(cls, path: Path) -> "WordVectors":
        with path.open("rb") as file:
            words, levels, scales = (np.load(file) for _ in range(3))
        rows = dict(zip(words.tobytes().decode().split("\n"), count(1)))
        return cls(rows, levels, scales)

    def save(self, path: Path) -> None:
        """Three arrays in a row. Unlike a zip file, they have no dates, so equal is identical."""
        words = np.frombuffer("\n".join(self.rows).encode(), dtype=np.uint8)
        with path.open("wb") as file:
            for array in (words, self.levels, self.scales):
                np.save(file, array)


def _parse(fields: list[str], size: int, place: str) -> tuple[str, np.ndarray]:
    mistake = CorpusError(
        f"{place}: expected a word and then {size or 'some'} numbers, separated by spaces."
    )
    # The largest GloVe file has a few words with spaces in them, but none that ends in a number.
    if not 0 < size < len(fields) or (len(fields) > size + 1 and _NUMBER.match(fields[-size - 1])):
        raise mistake
    try:
        vector = np.array(fields[-size:], dtype=np.float32)
    except ValueError:
        raise mistake from None
    if not np.isfinite(vector).all():
        raise mistake
    return " ".join(fields[:-size]), vector
