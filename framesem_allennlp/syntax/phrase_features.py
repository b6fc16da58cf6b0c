"""What Table 1 reads from a phrase-structure parse.

Node 0 stands above the whole sentence and is not a phrase. Node i is the parse's i-th phrase.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from framesem_allennlp.annotations import Phrases, Span
from framesem_allennlp.syntax.dependency_features import DOWN, START, UP

TOP = ""
"""The label of node 0."""


class SpanNodes(NamedTuple):
    """Both have the shape (max_width, tokens), by width and start. Past the end is padding."""

    nodes: np.ndarray
    """The highest phrase with exactly the span's tokens, or else the lowest node that has them."""
    is_phrase: np.ndarray


class PhrasePath(NamedTuple):
    """A path, as one step on from a shorter one."""

    before: int
    """The number of that shorter path, or -1."""
    move: int
    label: str
    """Of the node that it ends at."""
    lca: str
    """The label of its highest node, the lowest common ancestor of its ends."""


@lru_cache(maxsize=2**12)
def span_nodes(parse: Phrases, length: int, max_width: int) -> SpanNodes:
    nodes = np.zeros((max_width, length), dtype=np.int32)
    is_phrase = np.zeros((max_width, length), dtype=np.bool_)
    ends = np.arange(length) + np.arange(max_width)[:, None] + 1
    for node, (_, start, end) in enumerate(parse, start=1):
        within = np.s_[:, start:end]
        nodes[within][(ends[within] <= end) & ~is_phrase[within]] = node
        if end - start <= max_width:
            is_phrase[end - start - 1, start] = True
    return SpanNodes(nodes, is_phrase)


class PhrasePaths:
    """Numbers the distinct paths of a batch. Many trees have the same ones."""

    def __init__(self) -> None:
        self.numbers: dict[PhrasePath, int] = {}

    def add(self, parse: Phrases, target: tuple[Span, ...]) -> np.ndarray:
        """The number of the path to each node, from the lowest node that has the whole target."""
        labels = [TOP, *(phrase.label for phrase in parse)]
        first, after = target[0][0], target[-1][1]
        above = [n for n, x in enumerate(parse, start=1) if x.start <= first and after <= x.end]
        # For each node, the number of its path and the label of that path's highest node.
        found: dict[int, tuple[int, str]] = {}
        number = -1
        for node in reversed([0, *above]):
            number = self._number(number, UP if found else START, labels[node], labels[node])
            found[node] = number, labels[node]
        open_nodes = [0]
        for node, phrase in enumerate(parse, start=1):
            while open_nodes[-1] and parse[open_nodes[-1] - 1].end <= phrase.start:
                open_nodes.pop()
            if node not in found:
                before, lca = found[open_nodes[-1]]
                found[node] = self._number(before, DOWN, phrase.label, lca), lca
            open_nodes.append(node)
        return np.array([found[node][0] for node in range(len(labels))])

    def _number(self, before: int, move: int, label: str, lca: str) -> int:
        return self.numbers.setdefault(PhrasePath(before, move, label, lca), len(self.numbers))
