"""The count of what a reader kept, and of what it skipped and why."""

import logging
from collections import Counter

logger = logging.getLogger(__name__)


class Report:
    def __init__(self, source: str) -> None:
        self.source = source
        self.kept: Counter[str] = Counter()
        self.skipped: Counter[str] = Counter()

    def keep(self, what: str, count: int = 1) -> None:
        """`what` is a plural noun phrase, such as "targets"."""
        self.kept[what] += count

    def skip(self, reason: str, count: int = 1) -> None:
        """`reason` is a plural noun phrase, such as "labels off token boundaries"."""
        self.skipped[reason] += count

    def summary(self) -> str:
        kept, skipped = _listed(self.kept), _listed(self.skipped)
        return f"{self.source}: kept {kept}. Skipped {skipped}."

    def log(self) -> None:
        logger.info("%s", self.summary())


def _listed(counts: Counter[str]) -> str:
    return "; ".join(f"{count:,} {what}" for what, count in counts.items() if count) or "nothing"
