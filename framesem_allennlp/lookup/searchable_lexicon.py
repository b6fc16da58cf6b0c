"""The lexicon that `parser.lexicon` and `framesem frames` offer."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from framesem_allennlp.errors import FramesemError
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.lookup.ranking import Ranker
from framesem_allennlp.lookup.word_knowledge import WordKnowledge

DEFAULT_LIMIT = 10
_LONGEST_QUERY = 1000


class SearchableLexicon(Lexicon):
    """Results are plain dicts, the same as in `framesem frames --json`."""

    def __init__(self, lexicon: Lexicon, knowledge: Callable[[], WordKnowledge]) -> None:
        """`knowledge` is called at the first search, which most parsers never make."""
        super().__init__(lexicon.name, lexicon.frames.values(), lexicon.relations)
        self._knowledge = knowledge

    def search(self, query: str, *, limit: int | None = DEFAULT_LIMIT) -> list[dict[str, Any]]:
        """The frames that fit a word or a topic, best first, with those that list it in front.

        Each is as `describe` gives it, with a `score` and the units that the query is `listed_as`.
        """
        if not isinstance(query, str) or not query.strip():
            raise FramesemError(f"Give a word or a topic to look up, not {query!r}.")
        if len(query) > _LONGEST_QUERY:
            raise FramesemError(
                f"The query has over {_LONGEST_QUERY:,} characters. To find a text's frames, "
                "parse it."
            )
        if limit is not None and limit < 1:
            raise FramesemError(f"`limit` must be at least 1, or None for all, not {limit!r}.")
        return [
            {"frame": match.frame, "score": match.score, "listed_as": list(match.listed_as)}
            | self.describe(match.frame)
            for match in self._ranker.rank(query)[:limit]
        ]

    def describe(self, name: str) -> dict[str, Any]:
        """A frame's definition, words, roles and relatives. An unknown name raises RecordError."""
        frame = self.frame(name)
        inheritance = [each for each in self.relations if each.type == "Inheritance"]
        return {
            "frame": name,
            "definition": frame.definition,
            "lexical_units": sorted((unit.name for unit in frame.lexical_units), key=str.casefold),
            "roles": [
                {"role": role.name, "core_type": role.core_type, "definition": role.definition}
                for role in frame.roles
            ],
            "parents": sorted(each.parent for each in inheritance if each.child == name),
            "children": sorted(each.child for each in inheritance if each.parent == name),
            "relations": [
                {"type": each.type, "parent": each.parent, "child": each.child}
                for each in self.relations
                if name in (each.parent, each.child) and each.type != "Inheritance"
            ],
        }

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self, self._knowledge())

    def __getstate__(self) -> dict[str, Any]:
        # A database connection cannot be pickled. The copy makes its own.
        return {key: value for key, value in vars(self).items() if key != "_ranker"}
