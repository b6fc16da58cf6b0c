"""The factors of a matrix product in 16-bit integers, which VNNI multiplies twice as fast.

Each row of the left factor and each column of the right is scaled to one length, and rounded. So
a row's result does not depend on its batch, and by Cauchy-Schwarz no sum overflows 32 bits. A sum's
error is about 1e-5 of the product of the two lengths.

A rounded vector is a run of 32-bit words, kept in a float32 array. Word k holds number k of each
half of the vector, and the last word is the float that undoes the scaling.
"""

import numpy as np

from framesem_allennlp.kernels.compiler import kernel
from framesem_allennlp.kernels.lanes import (
    LANES,
    add_lanes,
    aligned_empty,
    in_pairs,
    load,
    splat,
    square_root,
    store,
)

_LENGTH = np.float32(32767)
_LEAST_SQUARES = np.float32(1e-36)  # So that zeros have a scale, and no sum is subnormal.


@kernel
def round_rows(matrix: np.ndarray) -> np.ndarray:
    half = -(-matrix.shape[1] // 2)
    words = np.empty((len(matrix), half + 1), np.float32)
    # In a loop of its own, so that no row waits for its square root.
    for row in range(len(matrix)):
        squares = splat(_LEAST_SQUARES)
        for k in range(0, matrix.shape[1], LANES):
            squares += load(matrix, row, k) * load(matrix, row, k)
        words[row, half] = np.sqrt(add_lanes(squares)) / _LENGTH
    for row in range(len(matrix)):
        scale = words[row, half]
        factor = np.float32(1) / scale
        for k in range(0, half, LANES):
            first, second = load(matrix, row, k), load(matrix, row, half + k)
            store(words, row, k, in_pairs(first * factor, second * factor))
        words[row, half] = scale
    return words


@kernel
def round_columns(matrix: np.ndarray) -> np.ndarray:
    half = -(-len(matrix) // 2)
    words = aligned_empty(half + 1, matrix.shape[1])
    for k in range(0, matrix.shape[1], LANES):
        upper = lower = splat(_LEAST_SQUARES)
        for row in range(half):
            upper += load(matrix, row, k) * load(matrix, row, k)
            if half + row < len(matrix):
                lower += load(matrix, half + row, k) * load(matrix, half + row, k)
        factor = _LENGTH / square_root(upper + lower)
        for row in range(half):
            second = load(matrix, half + row, k) if half + row < len(matrix) else splat(0)
            store(words, row, k, in_pairs(load(matrix, row, k) * factor, second * factor))
        store(words, half, k, 1 / factor)
    return words
