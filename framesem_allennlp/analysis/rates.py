"""How often a frame occurs, and how two sets of documents differ, with 95% intervals.

Frames come in bursts: one report of a trial has thirty of Verdict. So counts are divided by their
design effect, which is how much more they vary between documents than chance alone would make them
(Rao and Scott 1992). The intervals are score intervals on these effective counts, with Student's t.
"""

from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

PER_WORDS = 1000
PRIOR_COUNT = 2.0
"""This many effective uses are added at the rate of the whole corpus, so no ratio is infinite."""

# Student's t at 97.5%, for 1 to 10 degrees of freedom.
_T = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228)


class Estimate(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None
    """None where there are too few documents to tell how much they vary."""


@dataclass(slots=True)
class Size:
    """Sums over some documents."""

    documents: int = 0
    words: int = 0
    squares: int = 0

    def add(self, words: int) -> None:
        self.documents += 1
        self.words += words
        self.squares += words * words

    @property
    def degrees_of_freedom(self) -> float:
        """By Kish's effective number, in which one long document and ten notes count as few."""
        return max(self.words**2 / self.squares - 1, 1)

    def __sub__(self, part: "Size") -> "Size":
        return Size(
            self.documents - part.documents, self.words - part.words, self.squares - part.squares
        )


@dataclass(slots=True)
class Uses:
    """Sums over the documents that have a frame."""

    documents: int = 0
    count: int = 0
    squares: int = 0
    by_words: int = 0

    def add(self, count: int, words: int) -> None:
        self.documents += 1
        self.count += count
        self.squares += count * count
        self.by_words += count * words

    def __sub__(self, part: "Uses") -> "Uses":
        return Uses(
            self.documents - part.documents,
            self.count - part.count,
            self.squares - part.squares,
            self.by_words - part.by_words,
        )


def rate(uses: Uses, size: Size) -> Estimate:
    """For each thousand words."""
    scale = PER_WORDS / size.words
    if size.documents < 2:
        return Estimate(uses.count * scale)
    effect, t = _design_effect(uses, size), _t(size.degrees_of_freedom)
    count = uses.count / effect
    centre, radius = count + t * t / 2, t * sqrt(count + t * t / 4)
    low, high = (max(centre + side * radius, 0) * effect * scale for side in (-1, 1))
    return Estimate(uses.count * scale, low, high)


def rate_ratio(
    uses: Uses, size: Size, other_uses: Uses, other_size: Size
) -> tuple[Estimate, float]:
    """One rate over the other, and a score z of how surely that is above 1.

    The ratio's logarithm is the log odds that a use is in the first set, less those of a word.
    """
    effect = max(_design_effect(uses, size), _design_effect(other_uses, other_size))
    word_odds = size.words / other_size.words
    here = uses.count / effect + PRIOR_COUNT * word_odds / (1 + word_odds)
    there = other_uses.count / effect + PRIOR_COUNT / (1 + word_odds)
    ratio, total = here / there / word_odds, here + there
    # Half a use is taken off, since one use in a small group would otherwise come first.
    z = (here - 0.5 - word_odds * (there + 0.5)) / sqrt(total * word_odds)
    if min(size.documents, other_size.documents) < 2:
        return Estimate(ratio), z
    # Satterthwaite's rule: the side that has the uses is the one that shows how they vary.
    t = _t(
        total**2 / (here**2 / size.degrees_of_freedom + there**2 / other_size.degrees_of_freedom)
    )
    # Wilson's interval for the share `here / total`, as odds.
    centre, radius = here + t * t / 2, t * sqrt(here * there / total + t * t / 4)
    low, high = (x / (total + t * t - x) / word_odds for x in (centre - radius, centre + radius))
    return Estimate(ratio, low, high), z


def _design_effect(uses: Uses, size: Size) -> float:
    """The count's variance between documents, over Poisson's. It is never taken to be below 1."""
    if size.documents < 2 or not uses.count:
        return 1.0
    per_word = uses.count / size.words
    residuals = uses.squares - 2 * per_word * uses.by_words + per_word**2 * size.squares
    # The rate was fitted to these same documents, and most of all to the longest.
    return max(residuals / (1 - size.squares / size.words**2) / uses.count, 1.0)


def _t(degrees: float) -> float:
    return (
        _T[round(degrees) - 1] if degrees <= len(_T) else 1.96 + 2.37 / degrees + 3.1 / degrees**2
    )
