"""The list of what `framesem adapt` has taught a model. Its weights are in the same order."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.lexicon import Lexicon

TARGET, WORD_CLASS, ARGUMENTS = "target", "word_class", "arguments"
"""Where a unit is a target; where its word has its part of speech; what fills a frame's roles."""
SWITCH = "switch"
"""Where a unit evokes a frame, or none. With no unit, where any word evokes a new frame."""
LISTING = "listing"
"""That a sense was added to the lexicon. It has no weights."""
SENSE, NEW_FRAME = "sense", "new_frame"
"""What release 0.2.0 taught in place of switches. They add to the frame head's scores."""


class Lesson(NamedTuple):
    kind: str
    unit: str = ""
    frame: str = ""
    round: int = 0
    """Of a switch: how many times the model had been given switches before."""


class LessonNames:
    def __init__(self, lessons: Iterable[Lesson] = ()) -> None:
        self._all = sorted(set(lessons))
        self.on_words = self._of(TARGET, WORD_CLASS, SENSE, NEW_FRAME)
        self.on_arguments, self.switches = self._of(ARGUMENTS), self._of(SWITCH)
        self.added_senses = {(each.unit, each.frame) for each in self._of(LISTING)}
        self.added_frames = {each.frame for each in self._of(SWITCH, NEW_FRAME) if not each.unit}
        self.next_round = 1 + max((each.round for each in self.switches), default=-1)

    def __iter__(self) -> Iterator[Lesson]:
        return iter(self._all)

    def without_added_senses(self, lexicon: Lexicon) -> Lexicon:
        """The frame head goes on as if they were not listed. Only their switches choose them."""
        if not self.added_senses:
            return lexicon
        frames = dict(lexicon.frames)
        for unit, name in self.added_senses:
            kept = tuple(each for each in frames[name].lexical_units if each.name != unit)
            frames[name] = replace(frames[name], lexical_units=kept)
        return Lexicon(lexicon.name, frames.values(), lexicon.relations)

    @classmethod
    def load(cls, path: str | Path) -> "LessonNames":
        try:
            return cls(Lesson(*each) for each in json.loads(Path(path).read_bytes()))
        except (TypeError, ValueError) as error:
            raise ArchiveError(f"The list of lessons {path} is damaged: {error!r}.") from error

    def save(self, path: str | Path) -> None:
        Path(path).write_bytes(json.dumps(self._all).encode())

    def _of(self, *kinds: str) -> list[Lesson]:
        return [each for each in self._all if each.kind in kinds]
