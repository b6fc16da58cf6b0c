"""Counts the records that failed, for a command's last message and its exit status."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from framesem_allennlp.annotations import Failure

logger = logging.getLogger(__name__)

_Item = TypeVar("_Item")


@dataclass
class Tally:
    total: int = 0
    failed: int = 0
    first: Failure | None = None

    def add(self, item: object) -> None:
        self.total += 1
        if isinstance(item, Failure):
            self.failed += 1
            self.first = self.first or item

    def count(self, items: Iterable[_Item]) -> Iterator[_Item]:
        for item in items:
            self.add(item)
            yield item

    def report(self, name: str, *, several_files: bool = False) -> int:
        """Says what went wrong, and gives the exit status."""
        if not self.total:
            logger.warning("%s holds no text to parse.", name)
        if self.first is None:
            return 0
        unit = "record" if several_files else "line"
        name = self.first.extra["file"] if several_files else name
        place = f" is line {self.first.line} of {name}"
        logger.error(
            "%s of %s failed; the output has an error record in place of each. The first%s: %s",
            f"{self.failed:,}",
            f"{self.total:,} {unit}{'s' * (self.total > 1)}",
            "" if self.first.line is None else place,
            self.first.error,
        )
        return 1
