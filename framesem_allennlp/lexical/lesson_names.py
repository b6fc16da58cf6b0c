"""The list of what `framesem adapt` has taught a model. Its weights are in the same order."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from framesem_allennlp.errors import ArchiveError

TARGET, WORD_CLASS, SENSE, NEW_FRAME, ARGUMENTS = KINDS = (
    "target",
    "word_class",
    "sense",
    "new_frame",
    "arguments",
)
"""Where a unit is a target; where its word has the unit's part of speech; where it evokes a frame,
or none; where any word evokes a new frame; and what fills a frame's roles.
"""


class Lesson(NamedTuple):
    kind: str
    unit: str = ""
    frame: str = ""


class LessonNames:
    def __init__(self, lessons: Iterable[Lesson] = ()) -> None:
        distinct = sorted(set(lessons))
        self.on_words = [each for each in distinct if each.kind != ARGUMENTS]
        self.on_arguments = [each for each in distinct if each.kind == ARGUMENTS]

    @classmethod
    def load(cls, path: str | Path) -> "LessonNames":
        try:
            return cls(Lesson(*each) for each in json.loads(Path(path).read_bytes()))
        except (TypeError, ValueError) as error:
            raise ArchiveError(f"The list of lessons {path} is damaged: {error!r}.") from error

    def save(self, path: str | Path) -> None:
        Path(path).write_bytes(json.dumps(self.on_words + self.on_arguments).encode())
