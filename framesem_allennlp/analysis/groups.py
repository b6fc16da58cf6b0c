"""Compares the groups of records that share a value of some key, such as their outlet."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from framesem_allennlp.analysis.events import events_of
from framesem_allennlp.analysis.profiles import Profile, ProfileTally
from framesem_allennlp.analysis.rates import Estimate, Size, Uses, rate, rate_ratio
from framesem_allennlp.annotations import Record
from framesem_allennlp.errors import FramesemError, suggest
from framesem_allennlp.lexicon import Lexicon

logger = logging.getLogger(__name__)

NO_FRAME = "(no frame)"
NO_VALUE = "(none)"
DOCUMENT_KEYS = ("file", "doc")
"""What `parse` gives the records of a folder, and those of FrameNet's own documents."""


@dataclass(frozen=True, slots=True)
class Grouping:
    by: str | None = None
    """None puts every record in one group."""
    document: str | None = None
    examples: int = 0


@dataclass(frozen=True, slots=True)
class Group:
    name: str | None
    documents: int
    words: int
    frames: int


@dataclass(frozen=True, slots=True)
class Standing:
    """One frame in one group."""

    group: str | None
    frame: str
    count: int
    documents: int
    rate: Estimate
    other_rate: float | None = None
    ratio: Estimate | None = None
    z: float = 0.0
    """The last three compare the group with all the others together, if there are any."""

    @property
    def is_clear(self) -> bool:
        """Whether the whole interval of the ratio is above 1, on more than one document's word."""
        return self.documents > 1 and self.ratio is not None and (self.ratio.low or 0) > 1

    def to_json(self) -> dict[str, Any]:
        names = ("rate", "rate_low", "rate_high", "other_rate", "ratio", "ratio_low", "ratio_high")
        values = (*self.rate, self.other_rate, *(self.ratio or (None,) * 3))
        figures = {
            name: value and float(f"{value:.4g}") for name, value in zip(names, values, strict=True)
        }
        return {"frame": self.frame, "count": self.count, "documents": self.documents, **figures}


@dataclass(slots=True)
class _Document:
    words: int = 0
    frames: dict[str, int] = field(default_factory=dict)


class GroupTally:
    def __init__(self, grouping: Grouping, lexicon: Lexicon | None) -> None:
        self._grouping, self._lexicon = grouping, lexicon
        self._document_keys = (grouping.document,) if grouping.document else DOCUMENT_KEYS
        self._keys: set[str] = set()
        self._ungrouped = 0
        self._open: dict[tuple[str | None, str], _Document] = defaultdict(_Document)
        self._sizes: dict[str | None, Size] = defaultdict(Size)
        self._uses: dict[tuple[str | None, str], Uses] = defaultdict(Uses)
        self._all_size = Size()
        self._all_uses: dict[str, Uses] = defaultdict(Uses)
        self._profiles: dict[tuple[str | None, str], ProfileTally] = defaultdict(
            partial(ProfileTally, grouping.examples)
        )

    def add(self, number: int, record: Record) -> None:
        self._keys.update(record.extra)
        group = None
        if self._grouping.by is not None:
            group = _label(record, self._grouping.by)
            self._ungrouped += group is None
            group = group or NO_VALUE
        name = next(filter(None, [_label(record, key) for key in self._document_keys]), None)
        document = _Document() if name is None else self._open[group, name]
        document.words += len(record.text.split())
        for event in events_of(number, record, self._lexicon):
            frame = event.frame.frame or NO_FRAME
            count = document.frames[frame] = document.frames.get(frame, 0) + 1
            self._profiles[group, frame].add(event, name, count == 1)
        if name is None:
            self._close(group, document)

    def finish(self) -> tuple[Group, ...]:
        """The groups, in order of name. Call it after the last record, and before the rest."""
        for key, option in ((self._grouping.by, "--by"), (self._grouping.document, "--document")):
            if key is not None and key not in self._keys:
                raise FramesemError(
                    f"{option} names {key!r}, which no record has.{self._hint(key)}"
                )
        while self._open:
            (group, _), document = self._open.popitem()
            self._close(group, document)
        if self._ungrouped:
            logger.warning(
                "Records with no %r, which are grouped as %s: %d.",
                self._grouping.by,
                NO_VALUE,
                self._ungrouped,
            )
        frames: Counter[str | None] = Counter()
        for (group, _), uses in self._uses.items():
            frames[group] += uses.count
        return tuple(
            Group(name, size.documents, size.words, frames[name])
            for name, size in sorted(self._sizes.items(), key=lambda entry: _order(entry[0] or ""))
        )

    def standings(self, groups: Iterable[Group]) -> list[Standing]:
        """Of every frame in every group."""
        return [self._standing(group.name, frame) for group in groups for frame in self._all_uses]

    def profile(self, standing: Standing, fillers: int | None) -> Profile:
        return self._profiles[standing.group, standing.frame].profile(fillers)

    def _standing(self, group: str | None, frame: str) -> Standing:
        uses, size = self._uses.get((group, frame)) or Uses(), self._sizes[group]
        other_uses, other_size = self._all_uses[frame] - uses, self._all_size - size
        own = (group, frame, uses.count, uses.documents, rate(uses, size))
        if not other_size.documents:
            return Standing(*own)
        ratio, z = rate_ratio(uses, size, other_uses, other_size)
        return Standing(*own, rate(other_uses, other_size).value, ratio, z)

    def _close(self, group: str | None, document: _Document) -> None:
        if document.words:
            self._sizes[group].add(document.words)
            self._all_size.add(document.words)
            for frame, count in document.frames.items():
                self._uses[group, frame].add(count, document.words)
                self._all_uses[frame].add(count, document.words)

    def _hint(self, key: str) -> str:
        if not self._keys:
            return " They have no keys of their own. `framesem parse --metadata` adds some."
        return suggest(key, self._keys) or f" Their keys are: {', '.join(sorted(self._keys)[:20])}."


def _label(record: Record, key: str) -> str | None:
    value = record.extra.get(key)
    if value is None or isinstance(value, str):
        return (value or "").strip() or None
    return json.dumps(value, ensure_ascii=False, default=str)


def _order(name: str) -> tuple[bool, int, str]:
    """Week 9 comes before week 10, and the records with no value come last."""
    return name == NO_VALUE, len(name) if name.isdecimal() else 2**31, name.casefold()
