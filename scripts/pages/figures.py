"""The files in results/, as the cells of a table. A figure that has no file says so."""

import copy
import json
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any

NOT_RUN = "not run"


class Figures:
    """A name with {} in it, such as "baseline-{}", stands for each of the five seeds."""

    def __init__(self, folder: Path) -> None:
        self._seeds = range(1, 6)
        self._results = {
            path.relative_to(folder).with_suffix("").as_posix(): json.loads(path.read_bytes())
            for path in folder.rglob("*.json")
        }

    def of_seeds(self, count: int) -> "Figures":
        """The same figures, for a table that has only the first seeds."""
        fewer = copy.copy(self)
        fewer._seeds = range(1, count + 1)
        return fewer

    def values(self, name: str, *keys: str) -> list[Any]:
        """One for each run that has finished. A key that a finished run lacks is an error."""
        found = []
        for each in dict.fromkeys(map(name.format, self._seeds)):
            if value := self._results.get(each):
                for key in keys:
                    if key not in value:
                        raise LookupError(f"results/{each}.json has no {' > '.join(keys)}.")
                    value = value[key]
                found.append(value)
        return found

    def percent(self, name: str, *keys: str) -> str:
        """Of several seeds, the mean and the sample standard deviation."""
        runs = len(self._seeds) if "{}" in name else 1
        return _summary([100 * value for value in self.values(name, *keys)], runs)

    def prf(self, name: str, corpus: str, metric: str) -> str:
        """Three cells. Only F1 has its spread."""
        if not self.values(name):
            return f"| | {NOT_RUN}"
        means = (
            100 * statistics.mean(self.values(name, corpus, f"{metric}_{part}"))
            for part in ("precision", "recall")
        )
        f1 = self.percent(name, corpus, f"{metric}_f1")
        return " | ".join([*(f"{mean:.1f}" for mean in means), f"**{f1}**"])

    def number(self, name: str, *keys: str, digits: int = 0) -> str:
        values = self.values(name, *keys)
        return f"{statistics.mean(values):,.{digits}f}" if values else NOT_RUN

    def change(self, name: str, before: Sequence[str], after: Sequence[str]) -> str:
        """The difference in points between two figures of one run."""
        pairs = zip(self.values(name, *before), self.values(name, *after), strict=True)
        return _summary([100 * (new - old) for old, new in pairs], 1, sign="+")

    def minutes(self, name: str) -> str:
        """Of the quickest run, since other work on the machine only ever adds time."""
        durations = [map(int, each.split(":")) for each in self.values(name, "training_duration")]
        if not durations:
            return NOT_RUN
        return f"{min(60 * hours + minutes + rest / 60 for hours, minutes, rest in durations):.0f}"

    def gain(self, name: str, base: str, *keys: str) -> str:
        """The difference in points, over the seeds that both have."""
        pairs = (
            (self.values(name.format(seed), *keys), self.values(base.format(seed), *keys))
            for seed in self._seeds
        )
        return _summary(
            [100 * (a[0] - b[0]) for a, b in pairs if a and b], len(self._seeds), sign="+"
        )


def _summary(values: Sequence[float], runs: int, sign: str = "") -> str:
    if not values:
        return NOT_RUN
    text = f"{statistics.mean(values):{sign}.1f}"
    if len(values) > 1:
        text += f" ± {statistics.stdev(values):.1f}"
    if len(values) < runs:
        text += f" ({len(values)} of {runs} seeds)"
    return text
