"""Ranks the words that fill a role, counting together those that differ only in spelling."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Ranking:
    commonest: tuple[tuple[str, int], ...]
    more: int
    """How many different fillers are left out."""

    def __iter__(self) -> Iterator[tuple[str, int]]:
        return iter(self.commonest)

    def to_json(self) -> list[dict[str, object]]:
        return [{"text": words, "count": count} for words, count in self]


def rank_fillers(
    counts: Mapping[str, int], limit: int | None, trim: Callable[[str], str] = str
) -> Ranking:
    """Counts "The cook" with "the cook", under the commoner spelling, but "US" apart from "us"."""
    plain: Counter[str] = Counter()
    for words, count in counts.items():
        plain[trim(" ".join(unicodedata.normalize("NFC", words).split()))] += count
    spellings: dict[str, str] = {}
    merged: Counter[str] = Counter()
    for words, count in ranked(plain):
        key = words if words.isupper() and len(words) > 1 else words.casefold()
        merged[spellings.setdefault(key, words)] += count
    commonest = ranked(merged)[:limit]
    return Ranking(commonest, len(merged) - len(commonest))


def ranked(counts: Mapping[str, int]) -> tuple[tuple[str, int], ...]:
    return tuple(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0])))
