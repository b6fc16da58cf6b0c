"""The figures of a comparison as words, and their places on a chart's axis, in percent."""

from collections.abc import Iterable
from math import ceil, log2

from framesem_allennlp.analysis.rates import Estimate

CLEAR = "The frame is in several documents, and its whole interval is above 1."
HOW_TO_READ = (
    "A rate counts a frame in each 1,000 words. A ratio is a group's rate over that of all the "
    "other groups, drawn towards 1 where there is little evidence. Ranges are 95% intervals that "
    "allow for how documents vary, and need two documents on each side. Up to one frame in forty "
    "looks clearly commoner by chance alone."
)


class RatioAxis:
    """Logarithmic, with 1 a quarter of the way along or more, since few ratios shown are lower."""

    def __init__(self, ratios: Iterable[Estimate]) -> None:
        highest = max((ratio.value for ratio in ratios), default=1.0)
        self._step = ceil(max(log2(highest) + 1, 3) / 3)

    def ticks(self) -> list[tuple[str, float]]:
        powers = [2.0 ** (self._step * place) for place in range(-1, 3)]
        return [(f"{x:.0f}×" if x >= 1 else f"1/{1 / x:.0f}", self.place(x)) for x in powers]

    def place(self, ratio: float) -> float:
        """An interval that runs past the axis stops at its end."""
        return round(min(max((log2(max(ratio, 1e-9)) / self._step + 1.25) / 4.25, 0), 1) * 100, 1)


def rate_scale(rates: Iterable[Estimate]) -> float:
    """Percent for each unit. A tiny group's interval must not squeeze the bars, and is cut off."""
    listed = list(rates)
    longest = max(rate.value for rate in listed)
    return 100 / min(max(rate.high or rate.value for rate in listed), 3 * longest)


def figure(value: float) -> str:
    return f"{value:,.{0 if value >= 100 or not value else 1 if value >= 1 else 2}f}"


def interval(estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return "no interval"
    return f"{figure(estimate.low)}–{figure(estimate.high)}"


def percent(part: int, whole: int) -> str:
    return f"{part / whole:.0%}"
