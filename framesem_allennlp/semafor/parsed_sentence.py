"""A sentence as the features of frames and arguments read it."""

from collections.abc import Sequence

from framesem_allennlp.annotations import ROOT, Dependencies
from framesem_allennlp.trees.dependency_tree import DependencyTree

# spaCy's English labels, and those of Universal Dependencies.
_MARKERS = frozenset({"case", "mark"})
_PREPOSITIONAL_OBJECTS = frozenset({"pobj", "pcomp"})
_NOT_COMPLEMENTS = frozenset({"cc", "conj", "dep", "punct"})
_NOTHING = "<none>"


class ParsedSentence(DependencyTree):
    def __init__(
        self, tokens: Sequence[str], tags: Sequence[str] | None, dependencies: Dependencies
    ) -> None:
        super().__init__(dependencies)
        self.words = [token.lower() for token in tokens]
        self.tags = tags or [""] * len(tokens)

    def word(self, token: int) -> str:
        """Also of ROOT, and of the place after the last token."""
        return self.words[token] if ROOT < token < len(self.words) else _NOTHING

    def tag(self, token: int) -> str:
        return self.tags[token] if ROOT < token < len(self.words) else _NOTHING

    def voice(self, token: int) -> str:
        """Empty unless the token is a verb. A participle is passive unless it is a perfect."""
        if not self.tags[token].startswith("V"):
            return ""
        labels = [self.labels[child] for child in self.children[token]]
        is_bare_participle = self.tags[token].endswith("N") and "aux" not in labels
        return "passive" if is_bare_participle or any("pass" in x for x in labels) else "active"

    def dependents(self, token: int) -> list[int]:
        """Its children, less punctuation and coordination."""
        return [x for x in self.children[token] if self.labels[x] not in _NOT_COMPLEMENTS]

    def valence(self, token: int) -> str:
        """The set of its dependents' labels."""
        return " ".join(sorted({self.labels[child] for child in self.dependents(token)}))

    def content_word(self, token: int) -> int:
        """The object of a preposition, or else the token itself."""
        objects = (x for x in self.children[token] if self.labels[x] in _PREPOSITIONAL_OBJECTS)
        return next(objects, token)

    def marker(self, token: int) -> str:
        """The preposition, the conjunction or the "to" that introduces the token's phrase."""
        if self.content_word(token) != token:
            return self.words[token]
        markers = (
            self.words[child]
            for child in self.children[token]
            if self.labels[child] in _MARKERS or self.tags[child] == "TO"
        )
        return next(markers, "")
