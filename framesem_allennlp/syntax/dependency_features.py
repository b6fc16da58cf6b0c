"""What Table 2 reads from a dependency parse."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from framesem_allennlp.annotations import ROOT, Dependencies, Span
from framesem_allennlp.trees.dependency_tree import DependencyTree

START, UP, DOWN = MOVES = range(3)
"""How a path comes to a node."""


class SpanHeads(NamedTuple):
    """Both have the shape (max_width, tokens), by width and start. Past the end is padding."""

    heads: np.ndarray
    """The span's token that is nearest a root. Of several, the first."""
    outside: np.ndarray
    """out#: how many of the span's tokens have their head outside it. A root's is outside."""


class TokenPaths(NamedTuple):
    """The last step of the path from a target's head to each token. Shapes: (tokens,)"""

    before: np.ndarray
    """The token that the step comes from, or -1 at the target's head."""
    moves: np.ndarray
    arcs: np.ndarray
    """The token whose arc the step follows."""


@lru_cache(maxsize=2**12)
def span_heads(parse: Dependencies, max_width: int) -> SpanHeads:
    length = len(parse.heads)
    starts = np.arange(length)
    # Shape: (max_width, tokens). The last token of each span.
    lasts = np.minimum(starts + np.arange(max_width)[:, None], length - 1)
    ranks = np.array(DependencyTree(parse).depths) * length + starts
    heads = np.minimum.accumulate(ranks[lasts]) % length

    # An arc is inside the spans that start at or before its left end and reach its right end.
    inside = np.zeros((max_width, length), dtype=np.int64)
    for token, head in enumerate(parse.heads):
        if head != ROOT:
            left, right = sorted((token, head))
            reaching = starts[max(right - max_width + 1, 0) : left + 1]
            inside[right - reaching, reaching] += 1
    outside = lasts - starts + 1 - inside.cumsum(axis=0)
    return SpanHeads(heads.astype(np.int32), outside.astype(np.int16))


def token_paths(parse: Dependencies, target: tuple[Span, ...]) -> TokenPaths:
    """Other roots count as children of the target's root, so that every token has a path."""
    tree = DependencyTree(parse)
    chain = tree.ancestors(tree.head_of(target))
    before = np.array(parse.heads)
    before[before == ROOT] = chain[-1]
    before[chain] = [-1, *chain[:-1]]
    moves = np.full(len(before), DOWN)
    moves[chain] = [START] + [UP] * (len(chain) - 1)
    return TokenPaths(before, moves, np.where(moves == UP, before, np.arange(len(before))))
