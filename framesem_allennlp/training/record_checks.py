"""Finds what is valid in a file of training records, but is seldom what its author meant."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise

from framesem_allennlp.annotations import Frame, Record
from framesem_allennlp.errors import suggest
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.text.layout import describe, named_pieces

logger = logging.getLogger(__name__)

_MISNAMED = "no `arguments`, which teaches that no role is filled, but a list under another key"
_CUT_SHORT = "a span that stops one letter short of a word's end, though ends are not included"
_OVERLAPPING = "arguments that overlap, of which a model can learn only one"
_UNLISTED = "a lexical unit that the lexicon does not list for that frame"

# "did|n't" is a proper cut.
_BEFORE_LAST_LETTER = re.compile(r"(?<=\w)\w(?!\w|['’]t\b)")


class RecordChecks:
    """Gives one warning for each kind of fault, with its count and its first place."""

    def __init__(self, lexicon: Callable[[], Lexicon], *, units_are_listed: bool = True) -> None:
        """`lexicon` is called only for a record with frames, so a treebank needs none."""
        self._lexicon = lexicon
        self._units_are_listed = units_are_listed
        self._frames = 0
        self._counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def add(self, place: str, record: Record) -> None:
        """`record` is as it was read, since tokenizing splits a word wherever a span ends."""
        for frame in record.frames or ():
            self._frames += 1
            for kind, detail in self._faults(frame, record):
                self._counts[kind] += 1
                self._first.setdefault(kind, f"{place}: {detail}")

    def warn(self) -> None:
        for kind, first in self._first.items():
            count = f"{self._counts[kind]:,} of {self._frames:,}"
            logger.warning("Frames with %s: %s. The first is in %s", kind, count, first)

    def _faults(self, frame: Frame, record: Record) -> Iterator[tuple[str, str]]:
        text = record.text
        keys = [key for key, value in frame.extra.items() if _holds_objects(value)]
        if keys and not frame.arguments:
            yield _MISNAMED, f"it has {keys[0]!r}."

        # With the record's own tokens, a span that ends inside one is an error.
        for span, what in named_pieces(frame) if record.tokens is None else ():
            if _BEFORE_LAST_LETTER.match(text, span[1]):
                longer = describe(text, (span[0], span[1] + 1))
                yield _CUT_SHORT, f"the {what} {describe(text, span)}. Did you mean {longer}?"
                break

        pieces = sorted({(span, each.role) for each in frame.arguments for span in each.spans})
        for (span, role), (later, other) in pairwise(pieces):
            if later[0] < span[1]:
                both = f"{role} {describe(text, span)} and {other} {describe(text, later)}"
                yield _OVERLAPPING, f"{both}."
                break

        entry, unit = self._lexicon().frames.get(frame.frame or ""), frame.lexical_unit
        if not (self._units_are_listed and entry and entry.lexical_units and unit):
            return
        if entry.name not in self._lexicon().frames_of(unit):
            # Suggesting is slow, and only the first is shown.
            units = () if _UNLISTED in self._first else entry.lexical_units
            yield _UNLISTED, f"{unit!r} in {entry.name}.{suggest(unit, (x.name for x in units))}"


def _holds_objects(value: object) -> bool:
    """Whether it could be arguments: a list of objects or lists, or spans by their roles."""
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(isinstance(item, dict | list) for item in items)
