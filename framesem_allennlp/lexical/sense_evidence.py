"""What is known of the frames of words, beside the lexicon's list."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from framesem_allennlp.errors import CorpusError

SOURCES = ("table", "neighbours", "listed_uses", "open_uses")
"""The share of a word's uses that a table of senses gives to a frame; the share that it gives by
related senses; and how often the word evokes the frame in text that is labelled by FrameNet's
convention, and in text whose every content word is labelled.
"""
_DIGITS = 2


class _Saved(msgspec.Struct):
    units: dict[str, msgspec.Raw]
    """A text uses few of them, so each is decoded when it is asked for."""
    notice: str = ""


class SenseEvidence:
    """For each lexical unit and frame, a number from each of the `SOURCES`."""

    def __init__(
        self, units: Mapping[str, Mapping[str, Sequence[float]] | msgspec.Raw], notice: str = ""
    ) -> None:
        """`notice` is the licence that must go with every copy of what the sources gave."""
        self._units = units
        self._notice = notice

    @classmethod
    def of(cls, notice: str, **sources: Mapping[str, Mapping[str, float]]) -> "SenseEvidence":
        units: dict[str, dict[str, list[float]]] = {}
        for name, by_unit in sources.items():
            for unit, by_frame in by_unit.items():
                for frame, value in by_frame.items():
                    if rounded := round(value, _DIGITS):
                        row = units.setdefault(unit, {}).setdefault(frame, [0] * len(SOURCES))
                        row[SOURCES.index(name)] = rounded
        return cls(units, notice)

    @classmethod
    def load(cls, path: str | Path) -> "SenseEvidence":
        try:
            saved = msgspec.json.decode(Path(path).read_bytes(), type=_Saved)
            return cls(saved.units, saved.notice)
        except (OSError, ValueError, msgspec.DecodeError) as error:
            raise CorpusError(
                f"Cannot read the evidence of senses in {path} ({error!r}). "
                "scripts/recipes/write-teaching-data writes that file."
            ) from error

    def save(self, path: str | Path) -> None:
        units = {unit: self.frames_of(unit) for unit in self._units}
        saved = {"sources": SOURCES, "units": units, "notice": self._notice}
        Path(path).write_bytes(json.dumps(saved, sort_keys=True, separators=(",", ":")).encode())

    def __contains__(self, unit: str) -> bool:
        return unit in self._units

    def frames_of(self, unit: str) -> Mapping[str, Sequence[float]]:
        """`NO_FRAME` may be among them."""
        frames = self._units.get(unit, {})
        return msgspec.json.decode(frames) if isinstance(frames, msgspec.Raw) else frames
