"""Finds the events in stored parses that pass a filter and meet some conditions."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from framesem_allennlp.analysis.conditions import Condition
from framesem_allennlp.analysis.events import ROW_KEYS, Event, events_of, own_values
from framesem_allennlp.analysis.filters import WITH_HEIRS, FrameFilter
from framesem_allennlp.analysis.usage import framenet_usage
from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import FramesemError, RecordError, suggest
from framesem_allennlp.formats import sources
from framesem_allennlp.formats.records import is_error_record, record_or_failure
from framesem_allennlp.formats.skimming import skim_line
from framesem_allennlp.lexicon import Lexicon

logger = logging.getLogger(__name__)


def search(
    items: Iterable[Record | Failure],
    wanted: FrameFilter,
    lexicon: Lexicon | None = None,
    conditions: Sequence[Condition] = (),
) -> Iterator[Event]:
    """An error record has no events, but is numbered, so that numbers match the input's lines."""
    keys = set(ROW_KEYS)
    found = False
    for number, item in enumerate(items, 1):
        if isinstance(item, Failure):
            continue
        events = events_of(number, wanted.apply(item, lexicon), lexicon)
        if conditions and not found:
            keys.update(
                item.extra, (a.role for frame in item.frames or () for a in frame.arguments)
            )
        if conditions:
            events = [event for event in events if _meets(event.to_row(), conditions)]
        found = found or bool(events)
        yield from events
    for condition in () if found else conditions:
        _check_key(condition.key, keys, lexicon)


def narrowed(
    items: Iterable[Record | Failure],
    wanted: FrameFilter,
    lexicon: Lexicon | None = None,
    conditions: Sequence[Condition] = (),
) -> Iterator[Record | Failure]:
    """The records with only the frames that `search` finds, for counting.

    A condition on a key of the user's leaves out whole records, so that a rate does not count
    their words. A Failure stands in for each, which keeps the numbers of the rest.
    """
    of_events = {*ROW_KEYS, *_roles(lexicon)} if conditions else set()
    keys = set(ROW_KEYS)
    found = False
    for number, item in enumerate(items, 1):
        item = wanted.apply(item, lexicon)
        if conditions and isinstance(item, Record):
            own = own_values(item)
            keys.update(own)
            on_record = [x for x in conditions if x.key in own or x.key not in of_events]
            if _meets({**own, "roles": {}}, on_record):
                events = events_of(number, item, lexicon)
                kept = (event.frame for event in events if _meets(event.to_row(), conditions))
                item, found = replace(item, frames=tuple(kept)), True
            else:
                item = Failure("The record does not meet the conditions.")
        yield item
    for condition in conditions:
        _check_key(condition.key, keys, lexicon)
    if conditions and not found:
        raise FramesemError("No record meets --where, so there is nothing to count.")


def rows_of(
    items: Iterable[Record | Failure], wanted: FrameFilter, lexicon: Lexicon | None
) -> Iterator[dict[str, Any]]:
    names = FrameNames(wanted, lexicon)
    yield from map(Event.to_row, search(names.watch(items), wanted, lexicon))
    names.report("the parses")


def given_parses(parses: Any) -> Iterator[Record | Failure]:
    """What a program passes to `events`: a path, a parse, or many parses or their dicts."""
    if isinstance(parses, str | os.PathLike):
        with sources.open_parses(os.fspath(parses), read=skim_line) as source:
            yield from _all_parsed(source.items)
    else:
        many = [parses] if isinstance(parses, Record | Mapping) else parses
        yield from _all_parsed(_as_record(item, index) for index, item in enumerate(many))


class FrameNames:
    """Notices a name in a filter that no parse has. With no lexicon, it may be a user's frame."""

    def __init__(self, wanted: FrameFilter, lexicon: Lexicon | None) -> None:
        if lexicon is not None:
            wanted.check(lexicon)
        self._wanted = wanted
        self._known = framenet_usage()["frames"] if lexicon is None else lexicon.frames
        self._seen: set[str | None] = set()

    def watch(self, items: Iterable[Record | Failure]) -> Iterator[Record | Failure]:
        for item in items:
            if isinstance(item, Record) and (self._wanted.frames or self._wanted.exclude_frames):
                self._seen.update([frame.frame for frame in item.frames or ()])
            yield item

    def report(self, place: str) -> None:
        seen = set(filter(None, self._seen))
        for written in (*self._wanted.frames, *self._wanted.exclude_frames):
            name = written if written in seen else written.removesuffix(WITH_HEIRS)
            if name not in self._known and name not in seen:
                nearest = suggest(name, seen) or suggest(name, self._known)
                logger.warning("The frame %r is not in %s.%s", name, place, nearest)
            elif name not in self._known and name != written:
                logger.warning("To find what inherits from your own %r, name its lexicon.", name)
            elif written == name and name in self._wanted.frames and name not in seen:
                logger.warning("The frame %r is not in %s.", name, place)


def _meets(row: Mapping[str, Any], conditions: Sequence[Condition]) -> bool:
    return all(condition.holds(row) for condition in conditions)


def _roles(lexicon: Lexicon | None) -> set[str]:
    roles = {role for usage in framenet_usage()["frames"].values() for role in usage["roles"]}
    if lexicon is not None:
        roles |= {role.name for frame in lexicon.frames.values() for role in frame.roles}
    return roles


def _check_key(key: str, seen: set[str], lexicon: Lexicon | None) -> None:
    roles = _roles(lexicon)
    if key.removeprefix("input_") not in seen | roles:
        raise FramesemError(
            f"--where names {key!r}, which is not a role, nor a key of the rows or the records."
            + (suggest(key, seen) or suggest(key, roles))
            + " For a role of your own, name its lexicon." * (lexicon is None and key[:1].isupper())
        )


def _as_record(item: object, index: int) -> Record | Failure:
    if isinstance(item, Record | Failure):
        return item
    if isinstance(item, str):
        raise RecordError(
            f"The item at index {index} is a string. `events` takes parses: "
            "give it `parser.pipe(texts)`, or the path of a file that `framesem parse` wrote."
        )
    record = record_or_failure(item)
    if isinstance(record, Failure) and not (isinstance(item, Mapping) and is_error_record(item)):
        raise RecordError(f"The item at index {index}: {record.error}")
    return record


def _all_parsed(items: Iterable[Record | Failure]) -> Iterator[Record | Failure]:
    for number, item in enumerate(items, 1):
        if isinstance(item, Record) and item.frames is None:
            raise RecordError(f"Record {number} has no 'frames'. Parse it first.")
        yield item
