"""Features as numbers. Archives depend on these functions, which must never change."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from framesem_allennlp.kernels.hashed_weights import ABSENT, BITS


@lru_cache(maxsize=2**16)
def hashed(name: str) -> int:
    return _digest(name) >> (64 - BITS)


def hashed_rows(rows: Iterable[Iterable[str]]) -> np.ndarray:
    """The hashes of each row of features, padded to the longest row."""
    return stacked([np.array([[*map(hashed, row)]], dtype=np.int32) for row in rows])


def stacked(blocks: Sequence[np.ndarray]) -> np.ndarray:
    """Puts matrices of hashes one below the other, and pads the narrower ones."""
    width = max((block.shape[1] for block in blocks), default=0)
    matrix = np.full((sum(map(len, blocks)), width), ABSENT, dtype=np.int32)
    row = 0
    for block in blocks:
        matrix[row : row + len(block), : block.shape[1]] = block
        row += len(block)
    return matrix


class Templates:
    """Conjunctions of named properties, such as "path voice", hashed for many rows at once.

    Each is a multiply-shift hash of its properties' hashes, so all are one matrix product.
    """

    def __init__(self, properties: Sequence[str], templates: Sequence[str]) -> None:
        self._salts = np.array([_digest(template) for template in templates], dtype=np.uint64)
        self._factors = np.zeros((len(properties), len(templates)), dtype=np.uint64)
        for column, template in enumerate(templates):
            for name in template.split():
                self._factors[properties.index(name), column] = _digest(f"{name}: {template}") | 1

    def __call__(self, rows: Sequence[Sequence[str]]) -> np.ndarray:
        """From each row's values of the properties to hashes (rows, templates)."""
        values = np.fromiter(map(hashed, chain.from_iterable(rows)), dtype=np.uint64)
        mixed = values.reshape(len(rows), len(self._factors)) @ self._factors + self._salts
        return (mixed >> np.uint64(64 - BITS)).astype(np.int32)


def _digest(name: str) -> int:
    encoded = name.encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(encoded, digest_size=8).digest(), "little")
