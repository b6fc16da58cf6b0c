"""Catches frames and roles that the lexicon lacks, which would otherwise just lower a score."""

import logging
from collections import Counter
from dataclasses import replace

from framesem_allennlp.annotations import Record
from framesem_allennlp.errors import CorpusError, suggest
from framesem_allennlp.lexicon import Lexicon

logger = logging.getLogger(__name__)

_NAMES_LISTED = 5


class NameCheck:
    """Checks the records of one file.

    An unknown frame most often means the wrong release, so it is an error. An unknown role gets a
    warning, because FrameNet's own annotation uses a few roles that it never defines.
    """

    def __init__(self, lexicon: Lexicon, *, allow_unknown_frames: bool = False) -> None:
        self._lexicon = lexicon
        self._allow_unknown_frames = allow_unknown_frames
        self._roles = {
            frame.name: {role.name for role in frame.roles} for frame in lexicon.frames.values()
        }
        self._unknown: Counter[str] = Counter()
        self._first = ""

    def check(self, record: Record, place: str) -> None:
        for frame in record.frames or ():
            if frame.frame is None:
                continue
            roles = self._roles.get(frame.frame)
            if roles is None:
                self._unknown_frame(frame.frame, place)
                continue
            for argument in frame.arguments:
                if argument.role not in roles:
                    self._unknown_role(frame.frame, argument.role, place)

    def without_non_targets(self, record: Record) -> Record:
        """A training record may say that a word evokes `none`, which is no frame to score."""
        frames = tuple(x for x in record.frames or () if not self._lexicon.is_none(x.frame))
        return record if len(frames) == len(record.frames or ()) else replace(record, frames=frames)

    def log(self) -> None:
        if not self._unknown:
            return
        names = [f"{name} ({count:,})" for name, count in self._unknown.most_common(_NAMES_LISTED)]
        if len(self._unknown) > _NAMES_LISTED:
            names.append(f"and {len(self._unknown) - _NAMES_LISTED:,} more")
        logger.warning(
            "%s An unknown name matches only itself, and an unknown role weighs 0.5. "
            "Unknown names in this file: %s.",
            self._first,
            ", ".join(names),
        )

    def _unknown_frame(self, frame: str, place: str) -> None:
        self._unknown[frame] += 1
        if self._allow_unknown_frames and self._first:
            return
        self._first = (
            f"{place}: the frame {frame!r} is not in the lexicon {self._lexicon.name}."
            + suggest(frame, self._roles)
        )
        if not self._allow_unknown_frames:
            raise CorpusError(
                f"{self._first} Check that --framenet names the right release, or pass "
                "--allow-unknown-frames to score it as it is. In Python, those are `lexicon` and "
                "`allow_unknown_frames`."
            )

    def _unknown_role(self, frame: str, role: str, place: str) -> None:
        self._unknown[f"{frame}.{role}"] += 1
        self._first = self._first or (
            f"{place}: the frame {frame!r} has no role {role!r} in the lexicon "
            f"{self._lexicon.name}." + suggest(role, sorted(self._roles[frame]))
        )
