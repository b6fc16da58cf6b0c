"""The best set of arguments in which each role has at most one span and no two spans overlap.

That is job interval selection, which is NP-hard. A dynamic program over token boundaries solves it
in O(options x 2^k), where k roles are remembered as used. It starts with none, and adds a role
only when the best solution so far uses it twice. So the result is exact, and k stays small. Only
scores that hardly tell roles apart can take k to its limit, past which the search is greedy.
"""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

logger = logging.getLogger(__name__)

_MOST_REMEMBERED = 10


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
    chosen = _best_schedule(useful, remembered)
    while (role := _repeated_role(chosen)) is not None and len(remembered) < _MOST_REMEMBERED:
        remembered.append(role)
        chosen = _best_schedule(useful, remembered)
    if role is None:
        return chosen
    logger.warning(
        "More than %d roles of a frame compete for the same spans. Its arguments do not overlap, "
        "but may not be the best set. Train further, or lower `empty_penalty`.",
        _MOST_REMEMBERED,
    )
    return _greedy_schedule(useful)


def _repeated_role(chosen: Sequence[Option]) -> int | None:
    commonest = Counter(each.role for each in chosen).most_common(1)
    return next((role for role, uses in commonest if uses > 1), None)


def _greedy_schedule(options: Sequence[Option]) -> list[Option]:
    chosen: list[Option] = []
    for new in sorted(options, key=lambda each: -each.gain):
        if all(x.role != new.role and (x.end <= new.start or new.end <= x.start) for x in chosen):
            chosen.append(new)
    return chosen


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
