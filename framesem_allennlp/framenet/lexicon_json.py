"""The JSON format of a lexicon, which docs/data.md describes."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from functools import partial
from typing import Any, TypeVar

from framesem_allennlp.errors import suggest
from framesem_allennlp.files.json_values import ObjectWithRepeatedKey, fault_of, shown
from framesem_allennlp.framenet.lexicon_changes import extended
from framesem_allennlp.lexicon import (
    FrameEntry,
    Lexeme,
    LexicalUnit,
    Lexicon,
    Relation,
    Role,
    RoleConstraints,
    split_unit_name,
)

FORMAT_VERSION = 2  # It added the constraints on roles.
CORE_TYPES = ("Core", "Core-Unexpressed", "Peripheral", "Extra-Thematic")

_LEXICON_KEYS = frozenset({"format_version", "name", "frames", "relations"})
_FRAME_KEYS = frozenset(
    {"name", "definition", "roles", "lexical_units", "core_sets", "requires", "excludes"}
)
_ROLE_KEYS = frozenset({"name", "core_type", "definition"})
_UNIT_KEYS = frozenset({"name", "lexemes"})
_LEXEME_KEYS = frozenset({"lemma", "part_of_speech", "break_before"})
_RELATION_KEYS = frozenset({"type", "parent", "child", "roles"})

Item = TypeVar("Item")


class LexiconFormatError(ValueError):
    """A fault in the JSON. Each list that it passes through on the way out adds to `place`."""

    def __init__(self, problem: str, *path: str | int) -> None:
        super().__init__(problem)
        self.place: list[str] = []
        self.path = list(path)
        """The keys and indices that lead to the faulty value."""

    def __str__(self) -> str:
        return ": ".join(filter(None, [", ".join(self.place), self.args[0]]))


def lexicon_from_json(value: object, *, default_name: str, base: Lexicon | None = None) -> Lexicon:
    """With a `base`, the JSON has only what is new, and the result has both."""
    # The version comes first, since a newer format may well have keys that are unknown here.
    version = value.get("format_version", FORMAT_VERSION) if isinstance(value, dict) else 1
    if type(version) is not int or version < 1:
        raise LexiconFormatError(
            f"format_version must be from 1 to {FORMAT_VERSION}, not {shown(version)}."
        )
    if version > FORMAT_VERSION:
        raise LexiconFormatError(
            f"The lexicon has format_version {version}, and this program reads only up to "
            f"{FORMAT_VERSION}. Upgrade framesem-allennlp."
        )
    fields = _object(value, _LEXICON_KEYS)
    frames = _items(fields, "frames", partial(_frame, base=base))
    if not (frames or base):
        raise LexiconFormatError("The lexicon needs 'frames', with at least one frame.")
    _check_distinct("frame", "frames", [frame.name for frame in frames])
    known = extended(base, frames).frames.values() if base else frames
    roles = {frame.name: {role.name for role in frame.roles} for frame in known}
    relations = _items(fields, "relations", lambda item: _relation(item, roles))
    if base:
        return extended(base, frames, relations)
    return Lexicon(_string(fields, "name", default_name), frames, relations)


def lexicon_to_json(lexicon: Lexicon) -> dict[str, Any]:
    """It has the lowest version that can hold it, so that older programs open what they can."""
    is_constrained = any(each.constraints != RoleConstraints() for each in lexicon.frames.values())
    return {
        "format_version": FORMAT_VERSION if is_constrained else 1,
        "name": lexicon.name,
        "frames": [
            {
                "name": frame.name,
                **({"definition": frame.definition} if frame.definition else {}),
                "roles": [_role_to_json(role) for role in frame.roles],
                "lexical_units": [_unit_to_json(unit) for unit in frame.lexical_units],
                **_constraints_to_json(frame.constraints),
            }
            for frame in lexicon.frames.values()
        ],
        "relations": [
            {
                "type": relation.type,
                "parent": relation.parent,
                "child": relation.child,
                "roles": [list(pair) for pair in relation.roles],
            }
            for relation in lexicon.relations
        ],
    }


def _constraints_to_json(constraints: RoleConstraints) -> dict[str, list[list[str]]]:
    return {key: list(map(list, groups)) for key, groups in asdict(constraints).items() if groups}


def _role_to_json(role: Role) -> object:
    if role == Role(role.name):
        return role.name
    return {"name": role.name, "core_type": role.core_type, "definition": role.definition}


def _unit_to_json(unit: LexicalUnit) -> object:
    if unit == LexicalUnit.from_name(unit.name):
        return unit.name
    _, part_of_speech = split_unit_name(unit.name)
    lexemes = [
        lexeme.lemma
        if lexeme == Lexeme(lexeme.lemma, part_of_speech)
        else {
            "lemma": lexeme.lemma,
            "part_of_speech": lexeme.part_of_speech,
            "break_before": lexeme.break_before,
        }
        for lexeme in unit.lexemes
    ]
    return {"name": unit.name, "lexemes": lexemes}


def _frame(value: object, base: Lexicon | None) -> FrameEntry:
    fields = _object(value, _FRAME_KEYS)
    name = _name(fields.get("name"), "name")
    old_roles = base.frames[name].roles if base and name in base.frames else ()
    roles = _items(fields, "roles", _role)
    units = _items(fields, "lexical_units", partial(_added_unit, base) if base else _unit)
    _check_distinct("role", "roles", [role.name for role in roles])
    _check_distinct("lexical unit", "lexical_units", [unit.name for unit in units])
    constraints = _constraints(fields, [role.name for role in (*old_roles, *roles)])
    return FrameEntry(name, roles, units, _string(fields, "definition", ""), constraints)


def _constraints(fields: dict[str, Any], roles: list[str]) -> RoleConstraints:
    def group(value: object) -> tuple[str, ...]:
        if not isinstance(value, list) or not value:
            raise LexiconFormatError(f"Expected a list of roles, not {shown(value)}.")
        return tuple(_defined(_name(item, "role"), roles, "a role of this frame") for item in value)

    def pair(value: object) -> tuple[str, str]:
        names = group(value)
        if len(names) != 2:
            raise LexiconFormatError(f"Expected a list of two roles, not {shown(value)}.")
        return names[0], names[1]

    return RoleConstraints(
        _items(fields, "core_sets", group),
        _items(fields, "requires", pair),
        _items(fields, "excludes", pair),
    )


def _role(value: object) -> Role:
    if isinstance(value, str):
        return Role(_name(value, "name"))
    fields = _object(value, _ROLE_KEYS)
    core_type = fields.get("core_type", "Core")
    if core_type not in CORE_TYPES:
        raise LexiconFormatError(
            f"core_type must be one of {', '.join(CORE_TYPES)}, not {shown(core_type)}."
        )
    return Role(_name(fields.get("name"), "name"), core_type, _string(fields, "definition", ""))


def _unit(value: object) -> LexicalUnit:
    if isinstance(value, str):
        return LexicalUnit.from_name(_name(value, "name"))
    fields = _object(value, _UNIT_KEYS)
    name = _name(fields.get("name"), "name")
    _, part_of_speech = split_unit_name(name)
    lexemes = _items(fields, "lexemes", lambda item: _lexeme(item, part_of_speech))
    return LexicalUnit(name, lexemes) if lexemes else LexicalUnit.from_name(name)


def _added_unit(base: Lexicon, value: object) -> LexicalUnit:
    unit = _unit(value)
    if problem := base.fault_of_unit(unit.name):
        raise LexiconFormatError(problem)
    return unit


def _lexeme(value: object, part_of_speech: str) -> Lexeme:
    if isinstance(value, str):
        return Lexeme(_name(value, "lemma"), part_of_speech)
    fields = _object(value, _LEXEME_KEYS)
    break_before = fields.get("break_before", False)
    if not isinstance(break_before, bool):
        raise LexiconFormatError(f"break_before must be true or false, not {shown(break_before)}.")
    return Lexeme(
        _name(fields.get("lemma"), "lemma"),
        _string(fields, "part_of_speech", part_of_speech).lower(),
        break_before,
    )


def _relation(value: object, roles: Mapping[str, set[str]]) -> Relation:
    fields = _object(value, _RELATION_KEYS)
    parent, child = (
        _defined(_name(fields.get(key), key), roles, "a frame of this lexicon")
        for key in ("parent", "child")
    )
    parent_role, child_role = f"a role of {parent}", f"a role of {child}"

    def pair(item: object) -> tuple[str, str]:
        if not isinstance(item, list) or len(item) != 2:
            raise LexiconFormatError(
                f"Expected the parent's role and the child's, as a list of two, not {shown(item)}."
            )
        return (
            _defined(_name(item[0], "role"), roles[parent], parent_role),
            _defined(_name(item[1], "role"), roles[child], child_role),
        )

    return Relation(_name(fields.get("type"), "type"), parent, child, _items(fields, "roles", pair))


def _defined(name: str, known: Iterable[str], what: str) -> str:
    if name not in known:
        raise LexiconFormatError(f"{shown(name)} is not {what}.{suggest(name, known)}")
    return name


def _check_distinct(what: str, key: str, names: list[str]) -> None:
    if len(set(names)) < len(names):
        [(name, _)] = Counter(names).most_common(1)
        second = names.index(name, names.index(name) + 1)
        raise LexiconFormatError(
            f"The {what} {shown(name)} is listed twice. Keep one.", key, second
        )


def _object(value: object, keys: frozenset[str]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise LexiconFormatError(
            f"Expected an object with keys from {', '.join(sorted(keys))}, not {shown(value)}."
        )
    if isinstance(value, ObjectWithRepeatedKey):
        raise LexiconFormatError(f"The key {shown(value.repeated)} is given twice. Keep one.")
    if not keys.issuperset(value):
        key = next(key for key in value if key not in keys)
        raise LexiconFormatError(
            f"The key {shown(key)} is not one of {', '.join(sorted(keys))}.{suggest(key, keys)}",
            key,
        )
    return value


def _items(fields: dict[str, Any], key: str, read: Callable[[object], Item]) -> tuple[Item, ...]:
    values = fields.get(key, [])
    if not isinstance(values, list):
        raise LexiconFormatError(f"{key} must be a list, not {shown(values)}.", key)
    items: list[Item] = []
    try:
        for value in values:
            items.append(read(value))
    except LexiconFormatError as error:
        name = value.get("name") if isinstance(value, dict) else None
        error.place.insert(0, f"{key}[{len(items)}]" + (f" ({shown(name)})" if name else ""))
        error.path[:0] = key, len(items)
        raise
    return tuple(items)


def _string(fields: dict[str, Any], key: str, default: str) -> str:
    return _text(fields.get(key, default), key)


def _name(value: object, key: str) -> str:
    # Nearly every one of a large lexicon's 70,000 names passes here, and loading must be quick.
    if isinstance(value, str) and value.isascii() and value.strip():
        return value
    if value is None or not (name := _text(value, key)).strip():
        raise LexiconFormatError(f"The {key} is missing or empty.")
    return name


def _text(value: object, key: str) -> str:
    if not isinstance(value, str):
        raise LexiconFormatError(f"{key} must be a string, not {shown(value)}.")
    if not value.isascii() and (fault := fault_of(value)):
        raise LexiconFormatError(f"{key} {fault}.")
    return value
