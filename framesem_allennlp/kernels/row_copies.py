"""Moves chosen rows of a matrix, inside a kernel."""

import numpy as np

from framesem_allennlp.kernels.compiler import kernel
from framesem_allennlp.kernels.lanes import LANES, load, splat, store


@kernel
def take_rows(out: np.ndarray, source: np.ndarray, places: np.ndarray) -> None:
    """`out[: len(places)] = source[places]`"""
    for row, place in enumerate(places):
        for k in range(0, source.shape[1], LANES):
            store(out, row, k, load(source, place, k))


@kernel
def add_to_rows(out: np.ndarray, places: np.ndarray, source: np.ndarray) -> None:
    """`np.add.at(out, places, source[: len(places)])`"""
    for row, place in enumerate(places):
        for k in range(0, source.shape[1], LANES):
            store(out, place, k, load(out, place, k) + load(source, row, k))


@kernel
def take_sums(out: np.ndarray, source: np.ndarray, places: np.ndarray) -> None:
    """`out[: len(places)] = source[places].sum(axis=1)`"""
    for row in range(len(places)):
        for k in range(0, source.shape[1], 2 * LANES):
            low = high = splat(0)
            for term in range(places.shape[1]):
                low += load(source, places[row, term], k)
                high += load(source, places[row, term], k + LANES)
            store(out, row, k, low)
            store(out, row, k + LANES, high)
