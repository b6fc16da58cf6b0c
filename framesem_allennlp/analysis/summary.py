"""Counts the frames in parses, and the words that fill their roles."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from framesem_allennlp.analysis.passages import quoted
from framesem_allennlp.annotations import Failure, Record, Span

Ranking = tuple[tuple[str, int], ...]
NO_FRAME = "(no frame)"


@dataclass(frozen=True, slots=True)
class RoleCount:
    name: str
    count: int
    fillers: Ranking


@dataclass(frozen=True, slots=True)
class FrameCount:
    name: str
    count: int
    texts: int
    """How many records have the frame at least once."""
    targets: Ranking
    """By lexical unit, or by the target's words where no unit is known."""
    roles: tuple[RoleCount, ...]


@dataclass(frozen=True, slots=True)
class Summary:
    texts: int
    errors: int
    total: int
    kinds: int
    frames: tuple[FrameCount, ...]
    """The commonest first. There may be fewer than `kinds`."""

    def headline(self) -> str:
        line = f"{counted(self.total, 'frame')} of {counted(self.kinds, 'kind')}"
        line += f" in {counted(self.texts, 'text')}."
        if len(self.frames) < self.kinds:
            line += f" Showing the top {len(self.frames):,}."
        if self.errors:
            line += f" Passed over {counted(self.errors, 'error record')}."
        return line


def summarize(
    items: Iterable[Record | Failure], *, top: int | None = None, fillers: int | None = 5
) -> Summary:
    """The `top` frames, each role with its commonest `fillers`. None stands for all."""
    texts = errors = 0
    targets: dict[str, Counter[str]] = defaultdict(Counter)
    roles: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    texts_with: Counter[str] = Counter()
    for item in items:
        if isinstance(item, Failure):
            errors += 1
            continue
        texts += bool(item.text.strip())  # A blank line is no text.
        texts_with.update({frame.frame or NO_FRAME for frame in item.frames or ()})
        for frame in item.frames or ():
            name = frame.frame or NO_FRAME
            targets[name][frame.lexical_unit or _words(item, frame.target)] += 1
            for argument in frame.arguments:
                roles[name][argument.role][_words(item, argument.spans)] += 1
    totals = {name: counts.total() for name, counts in targets.items()}
    frames = tuple(
        FrameCount(
            name,
            count,
            texts_with[name],
            _commonest(targets[name], fillers),
            tuple(
                RoleCount(role, times, _commonest(roles[name][role], fillers))
                for role, times in _ranked({r: c.total() for r, c in roles[name].items()})
            ),
        )
        for name, count in _ranked(totals)[:top]
    )
    return Summary(texts, errors, sum(totals.values()), len(totals), frames)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _words(record: Record, spans: tuple[Span, ...]) -> str:
    return " ".join(unicodedata.normalize("NFC", quoted(record.text, spans)).split())


def _commonest(counts: Counter[str], limit: int | None) -> Ranking:
    """Counts "The cook" with "the cook", under the commoner spelling, but "US" apart from "us"."""
    spellings: dict[str, str] = {}
    merged: Counter[str] = Counter()
    for words, count in _ranked(counts):
        key = words if words.isupper() and len(words) > 1 else words.casefold()
        merged[spellings.setdefault(key, words)] += count
    return _ranked(merged)[:limit]


def _ranked(counts: dict[str, int]) -> Ranking:
    return tuple(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0])))
