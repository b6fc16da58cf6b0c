"""The inventory of frames: their roles, the lexical units that evoke them, and their relations."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from framesem_allennlp.errors import RecordError, suggest

NO_FRAME = "none"
"""Where a frame's name would stand, it says that a word evokes nothing."""


@dataclass(frozen=True, slots=True)
class Role:
    name: str
    core_type: str = "Core"
    """FrameNet's `coreType`: Core, Core-Unexpressed, Peripheral or Extra-Thematic."""
    definition: str = ""

    @property
    def core(self) -> bool:
        """Whether the official score gives the role full weight."""
        return self.core_type == "Core"


@dataclass(frozen=True, slots=True)
class Lexeme:
    """One word of a lexical unit."""

    lemma: str
    part_of_speech: str = ""
    """In lower case, as at the end of a unit's name: v, n, a, adv, prep and so on."""
    break_before: bool = False
    """Whether other words may come before this one, as in "gave the plan up"."""


@dataclass(frozen=True, slots=True)
class LexicalUnit:
    name: str
    """The lemma and its part of speech, such as `give up.v`."""
    lexemes: tuple[Lexeme, ...]

    @classmethod
    def from_name(cls, name: str) -> "LexicalUnit":
        """The unit whose lexemes are the words of its name."""
        lemma, part_of_speech = split_unit_name(name)
        return cls(name, tuple([Lexeme(word, part_of_speech) for word in lemma.split()]))


@dataclass(frozen=True, slots=True)
class RoleConstraints:
    """What FrameNet says about which roles of a frame occur together."""

    core_sets: tuple[tuple[str, ...], ...] = ()
    """Sets of core roles, any one of which can stand for the others."""
    requires: tuple[tuple[str, str], ...] = ()
    """Pairs in which the first role needs the second, though that may be left implicit."""
    excludes: tuple[tuple[str, str], ...] = ()
    """Pairs in which the first role rules out the second."""


@dataclass(frozen=True, slots=True)
class FrameEntry:
    name: str
    roles: tuple[Role, ...]
    lexical_units: tuple[LexicalUnit, ...] = ()
    definition: str = ""
    constraints: RoleConstraints = field(default=RoleConstraints(), compare=False)
    """No model reads them, so an archive that lacks them still fits one that has them."""


@dataclass(frozen=True, slots=True)
class Relation:
    type: str
    """Inheritance, Using, See_also and so on."""
    parent: str
    child: str
    roles: tuple[tuple[str, str], ...] = ()
    """Pairs of the parent's role and the child's."""


class Lexicon:
    """Frames in order of name, so that ids never depend on the order of files."""

    def __init__(
        self, name: str, frames: Iterable[FrameEntry], relations: Iterable[Relation] = ()
    ) -> None:
        self.name = name
        self.frames: Mapping[str, FrameEntry] = {
            frame.name: frame for frame in sorted(frames, key=lambda frame: frame.name)
        }
        self.relations = tuple(relations)

    def frame(self, name: str) -> FrameEntry:
        """The frame of that name, or an error that suggests the nearest names."""
        if name not in self.frames:
            raise RecordError(
                f"The frame {name!r} is not in the lexicon {self.name}."
                + suggest(name, self.frames)
            )
        return self.frames[name]

    def frames_of(self, lexical_unit: str) -> tuple[str, ...]:
        """The frames that a unit can evoke: none, if it is outside the lexicon."""
        return self._frames_by_unit.get(lexical_unit, ())

    def is_none(self, frame: str | None) -> bool:
        """Whether the name says that its target evokes nothing, as "none" and "None" do."""
        return frame is not None and frame not in self.frames and frame.casefold() == NO_FRAME

    def fault_of_unit(self, name: str) -> str | None:
        """Why a name cannot be that of a new unit, if the lexicon's units have parts of speech."""
        suffix = split_unit_name(name)[1].lower()
        if name and (suffix in {*self._suffixes, "v", "n", "a"} or not any(self._suffixes)):
            return None
        return (
            f"{name!r} is not a word with its part of speech, as `text.v` or `battery.n` is. "
            f"The lexicon has {', '.join(filter(None, self._suffixes))}."
        )

    def is_core(self, frame: str, role: str) -> bool:
        """False too for a role that the frame does not define."""
        return (frame, role) in self._core_roles

    def inheritance_of(self, frame: str) -> tuple[Relation, ...]:
        """The relations by which a frame inherits from its parents."""
        return self._inheritance_by_child.get(frame, ())

    @cached_property
    def _inheritance_by_child(self) -> dict[str, tuple[Relation, ...]]:
        links: dict[str, tuple[Relation, ...]] = {}
        for relation in self.relations:
            if relation.type == "Inheritance":
                links[relation.child] = (*links.get(relation.child, ()), relation)
        return links

    @cached_property
    def _frames_by_unit(self) -> dict[str, tuple[str, ...]]:
        frames: dict[str, dict[str, None]] = {}
        for frame in self.frames.values():
            for unit in frame.lexical_units:
                frames.setdefault(unit.name, {})[frame.name] = None
        return {unit: tuple(names) for unit, names in frames.items()}

    @cached_property
    def _suffixes(self) -> list[str]:
        return sorted({split_unit_name(unit)[1].lower() for unit in self._frames_by_unit})

    @cached_property
    def _core_roles(self) -> frozenset[tuple[str, str]]:
        return frozenset(
            (frame.name, role.name)
            for frame in self.frames.values()
            for role in frame.roles
            if role.core
        )


def split_unit_name(name: str) -> tuple[str, str]:
    """`give up.v` gives `("give up", "v")`. A name with no suffix has no part of speech."""
    lemma, _, part_of_speech = name.rpartition(".")
    return (lemma, part_of_speech) if lemma and part_of_speech else (name, "")
