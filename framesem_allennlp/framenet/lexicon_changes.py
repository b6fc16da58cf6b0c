"""Adds to a lexicon, and says how two lexicons differ."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import astuple, replace

from framesem_allennlp.lexicon import FrameEntry, Lexicon, Relation, RoleConstraints

_NAMES_SHOWN = 3


def extended(
    lexicon: Lexicon, frames: Iterable[FrameEntry], relations: Iterable[Relation] = ()
) -> Lexicon:
    """A frame that the lexicon has already gains the roles and units that it lacks.

    A new relation that pairs no roles gets the pairs of those with the same name.
    """
    entries = dict(lexicon.frames)
    for frame in frames:
        entries[frame.name] = (
            _joined(entries[frame.name], frame) if frame.name in entries else frame
        )
    links = {(each.type, each.parent, each.child) for each in lexicon.relations}
    added = [
        each if each.roles else replace(each, roles=_same_roles(each, entries))
        for each in relations
        if (each.type, each.parent, each.child) not in links
    ]
    return Lexicon(lexicon.name, entries.values(), [*lexicon.relations, *added])


def _joined(old: FrameEntry, new: FrameEntry) -> FrameEntry:
    roles, units = {x.name for x in old.roles}, {x.name for x in old.lexical_units}
    groups = zip(astuple(old.constraints), astuple(new.constraints), strict=True)
    return FrameEntry(
        old.name,
        (*old.roles, *(x for x in new.roles if x.name not in roles)),
        (*old.lexical_units, *(x for x in new.lexical_units if x.name not in units)),
        old.definition or new.definition,
        RoleConstraints(*(tuple(dict.fromkeys(one + other)) for one, other in groups)),
    )


def _same_roles(relation: Relation, frames: dict[str, FrameEntry]) -> tuple[tuple[str, str], ...]:
    inherited = {role.name for role in frames[relation.parent].roles}
    return tuple((x.name, x.name) for x in frames[relation.child].roles if x.name in inherited)


def differences(first: Lexicon, second: Lexicon) -> str:
    """Sentences that say how the frames of two lexicons differ, or "" if they do not."""
    return " ".join(_differences(first, second))


def _differences(first: Lexicon, second: Lexicon) -> Iterator[str]:
    shared = [(x, second.frames[name]) for name, x in first.frames.items() if name in second.frames]
    changed = [pair for pair in shared if pair[0] != pair[1]]
    for which, one, other, side in (("first", first, second, 0), ("second", second, first, 1)):
        pairs = [(pair[side], pair[1 - side]) for pair in changed]
        alone = {
            "frame": one.frames.keys() - other.frames.keys(),
            "role": [
                f"{name} in {x.name}"
                for x, y in pairs
                for name in _roles(x)
                if name not in _roles(y)
            ],
            "lexical unit": [
                f"{name} in {x.name}" for x, y in pairs for name in _units(x) - _units(y)
            ],
        }
        for what, names in alone.items():
            if names:
                yield f"Only the {which} has {_some(what, names)}."
    tests = {
        "The order or the core types of the roles differ": lambda x: (
            [(role.name, role.core_type) for role in x.roles]
        ),
        "The definitions differ": lambda x: (x.definition, {y.definition for y in x.roles}),
        "The order or the lexemes of the units differ": lambda x: x.lexical_units,
    }
    alike = [(x, y) for x, y in changed if (_roles(x), _units(x)) == (_roles(y), _units(y))]
    for statement, view in tests.items():
        if frames := [x.name for x, y in alike if view(x) != view(y)]:
            yield f"{statement} in {_some('frame', frames)}."


def _roles(frame: FrameEntry) -> set[str]:
    return {role.name for role in frame.roles}


def _units(frame: FrameEntry) -> set[str]:
    return {unit.name for unit in frame.lexical_units}


def _some(what: str, names: Collection[str]) -> str:
    shown = ", ".join(sorted(names)[:_NAMES_SHOWN]) + ", ..." * (len(names) > _NAMES_SHOWN)
    return f"the {what} {shown}" if len(names) == 1 else f"{len(names):,} {what}s ({shown})"
