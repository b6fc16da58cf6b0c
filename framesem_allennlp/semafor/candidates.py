"""The spans that a role may pick."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from framesem_allennlp.annotations import Span, join_adjacent, positions
from framesem_allennlp.semafor.parsed_sentence import ParsedSentence

_SEPARATORS = frozenset({",", ".", ";", ":", "!", "?", "-", "--", "...", "—", "–"})


class Candidate(NamedTuple):
    span: Span
    head: int
    origin: str
    """`subtree`, `word`, or what is left without the target's branch: `rest` or `side`."""


class CandidateFinder:
    """Single words, and contiguous subtrees with and without the target's own branch.

    Where taking the branch out leaves words on both sides of it, each run is a candidate.
    Punctuation is trimmed from the edges, since a parse hangs it where no argument has it.
    """

    def __init__(self, sentence: ParsedSentence) -> None:
        self._sentence = sentence
        self._subtrees = [sentence.subtree(token) for token in range(len(sentence.words))]
        self._for_any_target = [
            Candidate(runs[0], token, "subtree")
            for token, subtree in enumerate(self._subtrees)
            if len(runs := list(self._runs(subtree))) == 1
        ]

    def candidates(self, target: Sequence[Span]) -> list[Candidate]:
        """In order of span. A span that arises in several ways has the first origin."""
        words = (Candidate((x, x + 1), x, "word") for x in range(len(self._subtrees)))
        found: dict[Span, Candidate] = {}
        for candidate in (*self._for_any_target, *self._without_target(target), *words):
            found.setdefault(candidate.span, candidate)
        return sorted(found.values())

    def _without_target(self, target: Sequence[Span]) -> Iterator[Candidate]:
        target_tokens = set(positions(target))
        branch: list[int] = []
        for ancestor in self._sentence.ancestors(self._sentence.head_of(target)):
            for run in self._runs(set(self._subtrees[ancestor]).difference(branch, target_tokens)):
                head = self._sentence.head_of([run])
                yield Candidate(run, head, "rest" if head == ancestor else "side")
            branch = self._subtrees[ancestor]

    def _runs(self, tokens: Iterable[int]) -> Iterator[Span]:
        words = self._sentence.words
        for start, end in join_adjacent((token, token + 1) for token in tokens):
            kept = [token for token in range(start, end) if words[token] not in _SEPARATORS]
            if kept:
                yield kept[0], kept[-1] + 1
