"""A user's own decisions on words, which need no training."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from framesem_allennlp.lexical.target_index import TargetIndex
from framesem_allennlp.lexicon import FrameEntry, LexicalUnit, Lexicon


class UserWords:
    """From pairs of a lexical unit and a frame. None takes away a unit's listed frames."""

    def __init__(
        self, decisions: Iterable[tuple[str, str | None]] = (), *, english: bool = True
    ) -> None:
        self._english = english
        self.added: dict[str, list[str]] = {}
        self._cleared = set[str]()
        for unit, frame in dict.fromkeys(decisions):
            if frame is None:
                self._cleared.add(unit)
            else:
                self.added.setdefault(unit, []).append(frame)
        self.silenced = self._cleared - self.added.keys()

    def __bool__(self) -> bool:
        return bool(self.added or self.silenced)

    @cached_property
    def index(self) -> TargetIndex:
        """The written forms of the added units."""
        entry = FrameEntry("", (), tuple(map(LexicalUnit.from_name, self.added)))
        return TargetIndex.build(Lexicon("", [entry]), (), inflect=self._english)

    def applied_to(self, lexicon: Lexicon) -> Lexicon:
        def changed(frame: FrameEntry) -> FrameEntry:
            kept = [unit for unit in frame.lexical_units if unit.name not in self._cleared]
            names = {unit.name for unit in kept}
            new = [x for x, frames in self.added.items() if frame.name in frames and x not in names]
            return replace(frame, lexical_units=(*kept, *map(LexicalUnit.from_name, new)))

        return Lexicon(lexicon.name, map(changed, lexicon.frames.values()), lexicon.relations)
