"""Partial credit, from the distance between two frames, or two roles, in FrameNet's relations."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import NamedTuple

from framesem_allennlp.lexicon import Relation

IGNORED_RELATIONS = frozenset({"See_also", "CoreSet", "Excludes", "Requires"})
CREDIT_PER_STEP = 0.8
MAXIMUM_DISTANCE = 9


class Route(NamedTuple):
    distance: int
    paths: int
    """The edges that reach the node from the level before: not the number of shortest paths."""


class _Graph:
    """An undirected graph in which parallel edges count apart."""

    def __init__(self, edges: Iterable[tuple[Hashable, Hashable]]) -> None:
        self._neighbours: dict[Hashable, list[Hashable]] = defaultdict(list)
        for one, other in edges:
            self._neighbours[one].append(other)
            self._neighbours[other].append(one)
        self.route = lru_cache(maxsize=65_536)(self._search)

    def _search(self, origin: Hashable, goal: Hashable, limit: int) -> Route | None:
        """Breadth first, for at most `limit` steps."""
        seen = {origin}
        level = {origin: 1}
        for distance in range(limit):
            if goal in level:
                return Route(distance, level[goal])
            level = Counter(
                neighbour
                for node in level
                for neighbour in self._neighbours.get(node, ())
                if neighbour not in seen
            )
            seen.update(level)
        return Route(limit, level[goal]) if goal in level else None


class PartialCredit:
    """The share of its weight that a prediction earns. The order of gold and predicted matters."""

    def __init__(self, relations: Iterable[Relation]) -> None:
        counted = [relation for relation in relations if relation.type not in IGNORED_RELATIONS]
        self._frames = _Graph((relation.parent, relation.child) for relation in counted)
        self._roles = _Graph(
            ((relation.parent, parent_role), (relation.child, child_role))
            for relation in counted
            for parent_role, child_role in relation.roles
        )

    def of_frame(self, gold: str, predicted: str) -> float:
        route = self._frames.route(gold, predicted, MAXIMUM_DISTANCE)
        return 0.0 if route is None else CREDIT_PER_STEP**route.distance

    def of_role(self, gold: tuple[str, str], predicted: tuple[str, str]) -> float:
        """Takes two pairs of a frame and its role."""
        frames = self._frames.route(gold[0], predicted[0], MAXIMUM_DISTANCE)
        if frames is None:
            return 0.0
        roles = self._roles.route(gold, predicted, frames.distance)
        if roles is None or roles.distance != frames.distance:
            return 0.0
        return CREDIT_PER_STEP**roles.distance * min(1.0, roles.paths / frames.paths)
