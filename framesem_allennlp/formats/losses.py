"""The account of a conversion: what was written, and what the format could not hold."""

import logging
import re
from collections import Counter
from collections.abc import Collection

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import CorpusError

logger = logging.getLogger(__name__)

_MOST_KEYS = 20
_UNFIT_FOR_A_NAME = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")


class Losses:
    """Counts each kind of loss, and remembers where in the source it first happened."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.place = source
        self.written: Counter[str] = Counter()
        self.counts: Counter[str] = Counter()
        self.first_places: dict[str, str] = {}
        self.keys: dict[str, None] = {}
        self.error_records = 0
        self._number = 0

    def enter(self, item: Record | Failure) -> None:
        """Moves on to the next record, which later losses and refusals then name."""
        self._number += 1
        # An error record carries the line of the parser's input, which is not its own.
        line = item.line if isinstance(item, Record) else None
        where = f"record {self._number}" if line is None else f"line {line}"
        self.place = f"{self.source}, {where}"
        self.error_records += isinstance(item, Failure)

    def add(self, what: str, count: int = 1) -> None:
        """`what` is a plural noun phrase that says what became of them."""
        if count:
            self.counts[what] += count
            self.first_places.setdefault(what, self.place)

    def refusal(self, reason: str) -> CorpusError:
        return CorpusError(f"{self.place}: {reason}")

    def check_names(self, record: Record) -> None:
        """Refuses a name that would break a column or an attribute. Changed, it is another name."""
        names: list[str | None] = [*(record.pos_tags or ())]
        for frame in record.frames or ():
            names += [frame.frame, frame.lexical_unit, *(item.role for item in frame.arguments)]
        for name in names:
            if name and (_UNFIT_FOR_A_NAME.search(name) or name != name.strip()):
                raise self.refusal(
                    f"The name {name[:60]!r} holds a tab, a line break or another control "
                    "character, or starts or ends with a space. Rename it."
                )

    def note_keys(self, record: Record, *, held: Collection[str]) -> None:
        """Notes the record's optional keys, but for those that the format has a place for."""
        found = [*record.extra]
        found += _given(
            pos_tags=record.pos_tags, dependencies=record.dependencies, phrases=record.phrases
        )
        for frame in record.frames or ():
            found += frame.extra
            found += _given(
                lexical_unit=frame.lexical_unit,
                score=frame.score,
                outside_lexicon=frame.outside_lexicon or None,
                unlisted_sense=frame.unlisted_sense or None,
            )
            for argument in frame.arguments:
                keys = [*argument.extra, *_given(score=argument.score, core=argument.core)]
                found += (f"arguments.{key}" for key in keys)
        for key in found:
            if key not in held and len(self.keys) <= _MOST_KEYS:
                self.keys[key] = None

    def log(self) -> None:
        written = ", ".join(f"{count:,} {what}" for what, count in self.written.items())
        logger.info("Wrote %s.", written)
        if self.keys:
            more = " and others" if len(self.keys) > _MOST_KEYS else ""
            keys = ", ".join(list(self.keys)[:_MOST_KEYS])
            logger.info("The format has no place for these keys: %s%s.", keys, more)
        for what, count in self.counts.items():
            logger.warning("%s: %s (first: %s).", what, f"{count:,}", self.first_places[what])


def _given(**values: object) -> list[str]:
    return [key for key, value in values.items() if value is not None]
