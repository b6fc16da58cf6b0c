"""Lexical units that the annotation of full text never reached.

FrameNet's lexicon went on growing after most documents were annotated. "Give up" occurs twice in
them and is marked neither time, which says nothing of whether it evokes a frame.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from framesem_allennlp.annotations import Sentence, Span
from framesem_allennlp.lexical.unit_names import unit_suffix
from framesem_allennlp.lexicon import split_unit_name

_PARTICLE = "RP"


class OverlookedUnits:
    """Counts as training goes, so it is exact from the second epoch on.

    A unit is overlooked if full text never marks it, and passes it over at most `limit` times.
    One that is passed over more often, such as "be", is left out on purpose.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._counted: set[tuple[str, ...]] = set()
        self._marked: set[str | None] = set()
        self._uses: Counter[str] = Counter()

    def count(self, sentence: Sentence, used_units: Iterable[str]) -> None:
        if sentence.has_all_targets and sentence.tokens not in self._counted:
            self._counted.add(sentence.tokens)
            self._marked.update(frame.lexical_unit for frame in sentence.frames or ())
            self._uses.update(used_units)

    def __contains__(self, unit: str) -> bool:
        return unit not in self._marked and 0 < self._uses[unit] <= self._limit


def fitting_units(
    units: Iterable[str], target: Sequence[Span], tags: Sequence[str] | None
) -> list[str]:
    """The units that the tags bear out. The name "Bob" is no use of `bob.v`."""
    if tags is None:
        return list(units)
    if len(target) > 1 and tags[target[-1][0]] != _PARTICLE:
        return []
    suffix = unit_suffix(tags[target[0][0]])
    is_name = tags[target[0][0]].startswith("NNP")
    return [unit for unit in units if split_unit_name(unit)[1] == suffix and not is_name]
