"""The best set of arguments in which each role has at most one span and no two spans overlap.

That is job interval selection, which is NP-hard. A dynamic program over token boundaries solves it
in O(options x 2^k), where k roles are remembered as used. It starts with none, and adds a role
only when the best solution so far uses it twice. So the result is exact, and k stays small.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from framesem_allennlp.errors import FramesemError

_MOST_REMEMBERED = 16


class Option(NamedTuple):
    role: int
    start: int
    end: int
    gain: float
    """The score of this span for the role, less the score of leaving the role empty."""


def best_for_each_role(options: Sequence[Option]) -> list[Option]:
    """Each role by itself, so spans may overlap."""
    best = {each.role: each for each in sorted(options, key=lambda x: x.gain) if each.gain > 0}
    return list(best.values())


def best_without_overlap(options: Sequence[Option]) -> list[Option]:
    alone = sorted(best_for_each_role(options), key=lambda each: each.start)
    if all(one.end <= other.start for one, other in pairwise(alone)):
        return alone
    useful = sorted((each for each in options if each.gain > 0), key=lambda each: each.end)
    remembered: list[int] = []
    while len(remembered) <= _MOST_REMEMBERED:
        chosen = _best_schedule(useful, remembered)
        role, uses = max(
            Counter(each.role for each in chosen).items(), key=lambda x: x[1], default=(0, 0)
        )
        if uses < 2:
            return chosen
        remembered.append(role)
    raise FramesemError(
        f"More than {_MOST_REMEMBERED} roles of one frame compete for the same spans, which is too "
        "many to decode jointly. Train the model further, or use the decoder `independent`."
    )


def _best_schedule(options: Sequence[Option], remembered: Sequence[int]) -> list[Option]:
    """No overlap, and each remembered role at most once. `options` are in order of their ends."""
    bits = {role: 1 << place for place, role in enumerate(remembered)}
    subsets = np.arange(1 << len(remembered))
    ends = sorted({0, *(each.end for each in options)})
    # The last boundary at or before each option's start
    befores = np.searchsorted(ends, [each.start for each in options], side="right") - 1
    # Shapes: (boundaries, subsets). The best up to a boundary, using only the subset's roles.
    best = np.zeros((len(ends), len(subsets)))
    last = np.full(best.shape, -1, dtype=np.int32)
    row = 0
    for number, option in enumerate(options):
        if option.end != ends[row]:
            row += 1
            best[row], last[row] = best[row - 1], last[row - 1]
        bit = bits.get(option.role, 0)
        totals = best[befores[number], subsets & ~bit] + option.gain
        is_better = (totals > best[row]) & (subsets & bit == bit)
        best[row, is_better], last[row, is_better] = totals[is_better], number

    chosen = []
    subset = subsets[-1]
    while (number := int(last[row, subset])) >= 0:
        chosen.append(options[number])
        row, subset = befores[number], subset & ~bits.get(options[number].role, 0)
    return chosen[::-1]
