"""The ancestors of frames and roles, through which rare ones borrow from their relatives."""

from collections.abc import Collection, Hashable
from typing import TypeVar

from framesem_allennlp.lexicon import Lexicon

Node = TypeVar("Node", bound=Hashable)


class Hierarchy:
    """Follows the relations of the given types, such as Inheritance, from child to parent."""

    def __init__(self, lexicon: Lexicon, relation_types: Collection[str]) -> None:
        self._frames: dict[str, list[str]] = {}
        self._roles: dict[tuple[str, str], list[tuple[str, str]]] = {}
        for relation in lexicon.relations:
            if relation.type in relation_types:
                self._frames.setdefault(relation.child, []).append(relation.parent)
                for parent, child in relation.roles:
                    parents = self._roles.setdefault((relation.child, child), [])
                    parents.append((relation.parent, parent))

    def frame_lineage(self, frame: str) -> list[str]:
        """The frame and then its ancestors, the nearest first."""
        return _lineage(frame, self._frames)

    def role_lineage(self, frame: str, role: str) -> list[str]:
        """The distinct names of the role and its ancestors: Donor, Agent."""
        return list(dict.fromkeys(name for _, name in _lineage((frame, role), self._roles)))


def _lineage(start: Node, parents: dict[Node, list[Node]]) -> list[Node]:
    found = [start]
    for node in found:
        found.extend(parent for parent in sorted(parents.get(node, ())) if parent not in found)  # type: ignore[type-var]
    return found
