"""Targets by rule: every form of a lexical unit, but no preposition."""

from collections.abc import Iterable, Sequence

from framesem_allennlp.annotations import Frame, positions
from framesem_allennlp.lexical.unit_names import unit_suffix
from framesem_allennlp.lexicon import split_unit_name

_PREPOSITION = "prep"


def select_targets(candidates: Iterable[Frame], tags: Sequence[str] | None) -> list[Frame]:
    """Of candidates that share a token, the one with more tokens wins, and then the first."""
    chosen = []
    taken: set[int] = set()
    for frame in sorted(candidates, key=lambda each: (-len(positions(each.target)), each.target)):
        if taken.isdisjoint(positions(frame.target)) and not _is_preposition(frame, tags):
            taken.update(positions(frame.target))
            chosen.append(frame)
    return sorted(chosen, key=lambda frame: frame.target)


def _is_preposition(frame: Frame, tags: Sequence[str] | None) -> bool:
    """By its unit, or by the tag of a word that stands alone: "like", or "on" in "put it on"."""
    if split_unit_name(frame.lexical_unit or "")[1] == _PREPOSITION:
        return True
    return tags is not None and any(
        end - start == 1 and unit_suffix(tags[start]) == _PREPOSITION for start, end in frame.target
    )
