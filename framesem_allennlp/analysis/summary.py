"""Counts the frames in parses, and the words that fill their roles."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from framesem_allennlp.analysis.groups import NO_FRAME, Group, Grouping, GroupTally, Standing
from framesem_allennlp.analysis.passages import quoted
from framesem_allennlp.analysis.profiles import Profile
from framesem_allennlp.analysis.rankings import Ranking, rank_fillers, ranked
from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.lexicon import Lexicon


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
    in_groups: tuple[tuple[Standing, Profile], ...] = ()
    """In the order of the summary's groups."""


@dataclass(frozen=True, slots=True)
class Summary:
    texts: int
    errors: int
    total: int
    kinds: int
    frames: tuple[FrameCount, ...]
    """The commonest first. There may be fewer than `kinds`."""
    by: str | None = None
    groups: tuple[Group, ...] = ()
    """With no key to group by, one of all the records, or none if only roles were counted."""
    distinctive: Mapping[str | None, list[Standing]] = field(default_factory=dict)

    def headline(self) -> str:
        line = f"{counted(self.total, 'frame')} of {counted(self.kinds, 'kind')}"
        line += f" in {counted(self.texts, 'text')}."
        if self.by is not None:
            line += f" By {self.by}, they form {counted(len(self.groups), 'group')}."
        if len(self.frames) < self.kinds and not self.distinctive:
            line += f" Showing the top {len(self.frames):,}."
        if self.errors:
            line += f" Passed over {counted(self.errors, 'error record')}."
        return line

    def rows(self) -> Iterator[dict[str, Any]]:
        """One for each frame in each group. A group's start with those that most set it apart."""
        for place, group in enumerate(self.groups):
            key = {} if self.by is None else {"group": group.name}
            size = {"group_documents": group.documents, "group_words": group.words}
            uses = [frame.in_groups[place] for frame in self.frames]
            for standing, profile in sorted(uses, key=lambda use: -use[0].z):
                yield key | standing.to_json() | size | profile.to_json()


def summarize(
    items: Iterable[Record | Failure],
    *,
    top: int | None = None,
    fillers: int | None = 5,
    grouping: Grouping | None = None,
    lexicon: Lexicon | None = None,
) -> Summary:
    """The `top` frames, each role with its commonest `fillers`. None stands for all.

    A `grouping` adds rates, doers and undergoers. If it has a key, the frames are instead the `top`
    that set each group apart.
    """
    texts = errors = 0
    roles = _RoleTally()
    tally = None if grouping is None else GroupTally(grouping, lexicon)
    for number, item in enumerate(items, 1):
        if isinstance(item, Failure):
            errors += 1
            continue
        texts += bool(item.text.strip())  # A blank line is no text.
        roles.add(item)
        if tally is not None:
            tally.add(number, item)
    totals = roles.totals()
    groups = () if tally is None else tally.finish()
    standings = [] if tally is None else tally.standings(groups)
    distinctive = _distinctive(standings, top) if len(groups) > 1 else {}
    names = [name for name, _ in ranked(totals)]
    featured = {standing.frame for listed in distinctive.values() for standing in listed}
    shown = [name for name in names if name in featured] if featured and top else names[:top]
    in_groups: dict[str, list[tuple[Standing, Profile]]] = {name: [] for name in shown}
    for standing in standings:
        if tally is not None and standing.frame in in_groups:
            in_groups[standing.frame].append((standing, tally.profile(standing, fillers)))
    frames = tuple(roles.count(name, fillers, tuple(in_groups[name])) for name in shown)
    by = None if grouping is None else grouping.by
    return Summary(
        texts, errors, sum(totals.values()), len(totals), frames, by, groups, distinctive
    )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _distinctive(standings: list[Standing], top: int | None) -> dict[str | None, list[Standing]]:
    """The frames that are commoner in each group than in the rest, the surest first."""
    by_group: dict[str | None, list[Standing]] = {standing.group: [] for standing in standings}
    for standing in sorted(standings, key=lambda standing: (-standing.z, standing.frame)):
        if standing.rate.value > (standing.other_rate or 0):
            by_group[standing.group].append(standing)
    return {group: listed[:top] for group, listed in by_group.items()}


class _RoleTally:
    def __init__(self) -> None:
        self._texts: Counter[str] = Counter()
        self._targets: dict[str, Counter[str]] = defaultdict(Counter)
        self._roles: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))

    def add(self, record: Record) -> None:
        names = set()
        for frame in record.frames or ():
            names.add(name := frame.frame or NO_FRAME)
            self._targets[name][frame.lexical_unit or quoted(record.text, frame.target)] += 1
            roles = self._roles[name]
            for argument in frame.arguments:
                roles[argument.role][quoted(record.text, argument.spans)] += 1
        self._texts.update(names)

    def totals(self) -> dict[str, int]:
        return {name: counts.total() for name, counts in self._targets.items()}

    def count(
        self, name: str, fillers: int | None, in_groups: tuple[tuple[Standing, Profile], ...]
    ) -> FrameCount:
        targets, words = self._targets[name], self._roles[name]
        roles = tuple(
            RoleCount(role, times, rank_fillers(words[role], fillers))
            for role, times in ranked({role: counts.total() for role, counts in words.items()})
        )
        return FrameCount(
            name,
            targets.total(),
            self._texts[name],
            rank_fillers(targets, fillers),
            roles,
            in_groups,
        )
