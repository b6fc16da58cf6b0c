"""Partial credit, from the distance between two frames, or two roles, in FrameNet's relations."""

from collections import defaultdict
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
        # Bounded, since one search can reach thousands of roles.
        self.routes_from = lru_cache(maxsize=256)(self._search)

    def _search(self, origin: Hashable) -> dict[Hashable, Route]:
        routes = {origin: Route(0, 1)}
        level: Iterable[Hashable] = [origin]
        for distance in range(1, MAXIMUM_DISTANCE + 1):
            arrivals: dict[Hashable, int] = defaultdict(int)
            for node in level:
                for neighbour in self._neighbours.get(node, ()):
                    if neighbour not in routes:
                        arrivals[neighbour] += 1
            routes.update((node, Route(distance, paths)) for node, paths in arrivals.items())
            level = arrivals
        return routes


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
        route = self._frames.routes_from(gold).get(predicted)
        return 0.0 if route is None else CREDIT_PER_STEP**route.distance

    def of_role(self, gold: tuple[str, str], predicted: tuple[str, str]) -> float:
        """Takes two pairs of a frame and its role."""
        frames = self._frames.routes_from(gold[0]).get(predicted[0])
        roles = self._roles.routes_from(gold).get(predicted)
        if frames is None or roles is None or roles.distance != frames.distance:
            return 0.0
        return CREDIT_PER_STEP**roles.distance * min(1.0, roles.paths / frames.paths)
