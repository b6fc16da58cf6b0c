"""A dependency parse as a tree. Tokens count from 0."""

from collections.abc import Iterable, Sequence

from framesem_allennlp.annotations import ROOT, Dependencies, Span, positions


class DependencyTree:
    """A parse may have several roots. All of them hang from ROOT, which is not a token."""

    def __init__(self, dependencies: Dependencies) -> None:
        self.heads, self.labels = dependencies.heads, dependencies.labels
        self.children: list[list[int]] = [[] for _ in self.heads]
        top_down: list[int] = []
        for token, head in enumerate(self.heads):
            (top_down if head == ROOT else self.children[head]).append(token)
        self.depths = [0] * len(self.heads)
        for token in top_down:
            for child in self.children[token]:
                self.depths[child] = self.depths[token] + 1
                top_down.append(child)
        if len(top_down) < len(self.heads):
            raise ValueError("The heads form a cycle: check them with `find_cycle` first.")

    def ancestors(self, token: int) -> list[int]:
        """The token, its head, and so on up to a root."""
        chain = [token]
        while self.heads[chain[-1]] != ROOT:
            chain.append(self.heads[chain[-1]])
        return chain

    def path(self, source: int, goal: int) -> tuple[list[int], list[int]]:
        """The tokens whose arcs lead up from `source`, and those whose arcs lead down to `goal`.

        The lowest common ancestor lies between the two lists, and is in neither.
        """
        up, down = self.ancestors(source), self.ancestors(goal)
        while up and down and up[-1] == down[-1]:
            up.pop()
            down.pop()
        return up, down[::-1]

    def subtree(self, token: int) -> list[int]:
        """The token and all below it, in the order of the sentence."""
        found = [token]
        for each in found:
            found += self.children[each]
        return sorted(found)

    def head_of(self, spans: Iterable[Span]) -> int:
        """The token of these spans that is nearest a root. Of several, the first."""
        return min(positions(spans), key=lambda token: (self.depths[token], token))


def find_cycle(heads: Sequence[int]) -> list[int]:
    """The tokens of one cycle, or none. Each head must be a token or ROOT."""
    reaches_root = {ROOT}
    for token in range(len(heads)):
        chain: dict[int, int] = {}
        while token not in reaches_root:
            if token in chain:
                return list(chain)[chain[token] :]
            chain[token] = len(chain)
            token = heads[token]
        reaches_root.update(chain)
    return []


def cut_dependencies(dependencies: Dependencies, start: int, end: int) -> Dependencies:
    """The parse of a run of tokens. A token whose head is outside it becomes a root."""
    heads = (
        head - start if start <= head < end else ROOT for head in dependencies.heads[start:end]
    )
    return Dependencies(tuple(heads), dependencies.labels[start:end])
