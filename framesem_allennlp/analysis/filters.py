"""Keeps only the frames and arguments that a user asks to see."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

from framesem_allennlp.analysis.event_kinds import is_event
from framesem_allennlp.analysis.usage import framenet_usage
from framesem_allennlp.annotations import Failure, Frame, Record
from framesem_allennlp.errors import FramesemError
from framesem_allennlp.lexicon import Lexicon

ONLY_CHOICES = ("events",)
WITH_HEIRS = "+"

Names = str | Iterable[str] | None
"""Frames' names. Any string may hold several, between commas."""

_Item = TypeVar("_Item", bound=Record | Failure)


@dataclass(frozen=True, slots=True)
class FrameFilter:
    """What a user asked for, as a value that can be sent to another process.

    Its methods take the lexicon that says which frames inherit from which. None is FrameNet 1.7.
    """

    frames: tuple[str, ...] = ()
    """Empty for all."""
    exclude_frames: tuple[str, ...] = ()
    only: str | None = None
    min_score: float = 0.0

    @classmethod
    def of(
        cls,
        frames: Names = None,
        exclude_frames: Names = None,
        only: str | None = None,
        min_score: float = 0.0,
    ) -> "FrameFilter":
        """From a user's values, which are checked."""
        if only not in (None, *ONLY_CHOICES):
            raise FramesemError(f"`only` must be {' or '.join(ONLY_CHOICES)}, not {only!r}.")
        if not (isinstance(min_score, int | float) and 0 <= min_score <= 1):
            raise FramesemError(f"`min_score` must be a number from 0 to 1, not {min_score!r}.")
        wanted = _split(frames, "frames")
        if frames is not None and not wanted:
            raise FramesemError("`frames` names no frame. To keep them all, leave it out.")
        return cls(wanted, _split(exclude_frames, "exclude_frames"), only, min_score)

    @property
    def keeps_all(self) -> bool:
        return not (self.frames or self.exclude_frames or self.only or self.min_score)

    def check(self, lexicon: Lexicon) -> None:
        """Raises an error that suggests the nearest names, for one that the lexicon lacks."""
        for name in (*self.frames, *self.exclude_frames):
            if name not in lexicon.frames:
                lexicon.frame(name.removesuffix(WITH_HEIRS))

    def wants(self, frame: Frame, lexicon: Lexicon | None) -> bool:
        """Goes by the frame's name, unit and score, so it can be asked before it has arguments."""
        return (
            self._passes(frame.score)
            and (not self.frames or frame.frame in named_frames(self.frames, lexicon))
            and frame.frame not in named_frames(self.exclude_frames, lexicon)
            and (self.only is None or is_event(frame.frame, frame.lexical_unit, lexicon))
        )

    def apply(self, item: _Item, lexicon: Lexicon | None) -> _Item:
        if self.keeps_all or not isinstance(item, Record) or not item.frames:
            return item
        wanted = (frame for frame in item.frames if self.wants(frame, lexicon))
        return replace(item, frames=tuple(map(self._with_likely_arguments, wanted)))

    def _with_likely_arguments(self, frame: Frame) -> Frame:
        likely = tuple(argument for argument in frame.arguments if self._passes(argument.score))
        return frame if len(likely) == len(frame.arguments) else replace(frame, arguments=likely)

    def _passes(self, score: float | None) -> bool:
        """What has no score was given, not predicted, and passes any `min_score`."""
        return score is None or score >= self.min_score


NO_FILTER = FrameFilter()


@lru_cache(maxsize=64)
def named_frames(names: tuple[str, ...], lexicon: Lexicon | None) -> frozenset[str]:
    """`Killing+` stands for Killing and every frame that inherits from it, at any distance."""
    families = {
        name.removesuffix(WITH_HEIRS)
        for name in names
        if name.endswith(WITH_HEIRS) and not (lexicon and name in lexicon.frames)
    }
    links = list(_inheritance(lexicon)) if families else []
    while heirs := {child for parent, child in links if parent in families} - families:
        families |= heirs
    return frozenset({*names, *families})


def _inheritance(lexicon: Lexicon | None) -> Iterator[tuple[str, str]]:
    """Each parent with its child."""
    if lexicon is None:
        frames = framenet_usage()["frames"]
        return ((parent, name) for name, usage in frames.items() for parent in usage["parents"])
    return ((link.parent, name) for name in lexicon.frames for link in lexicon.inheritance_of(name))


def _split(names: Names, option: str) -> tuple[str, ...]:
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if names is not None and not all(isinstance(each, str) for each in listed):
        raise FramesemError(f"`{option}` must be frames' names, such as ['Giving'], not {names!r}.")
    return tuple(
        name.strip() for each in listed if each for name in each.split(",") if name.strip()
    )
