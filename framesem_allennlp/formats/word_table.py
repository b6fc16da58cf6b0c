"""The table of `--words`: a lexical unit and its frame, or `none`, in each row."""

import logging
import os
from collections import defaultdict
from pathlib import Path

from framesem_allennlp.annotations import Record
from framesem_allennlp.errors import CorpusError, RecordError
from framesem_allennlp.formats.option_tables import table_rows
from framesem_allennlp.lexical.forms import without_brackets
from framesem_allennlp.lexicon import NO_FRAME, Lexicon, split_unit_name

logger = logging.getLogger(__name__)

_HEADER = "A table of words starts with the row `word,frame`."


def read_word_table(path: str | os.PathLike[str], lexicon: Lexicon) -> list[tuple[str, str | None]]:
    """Each unit, spelled as the lexicon spells it, with its frame or None."""
    names = _UnitNames(lexicon)
    decisions: list[tuple[str, str | None]] = []
    for row in table_rows(Path(os.path.expanduser(path)), "word", _HEADER):
        try:
            unit, frame = names.spelled(row.text), _frame(row, lexicon)
        except RecordError as error:
            raise CorpusError(f"{path}, line {row.line}: {error}") from None
        decisions.append((unit, frame))
        if frame is None:
            decisions += [(other, None) for other in names.with_brackets[unit]]
    if not decisions:
        logger.warning("%s has no row below its header, so it changes no word.", path)
    return decisions


class _UnitNames:
    def __init__(self, lexicon: Lexicon) -> None:
        self._listed = {x.name for frame in lexicon.frames.values() for x in frame.lexical_units}
        # Of `March.n` and `march.n`, the lower case comes last, and stays.
        self._by_folded = {name.casefold(): name for name in sorted(self._listed)}
        self._lexicon = lexicon
        self.with_brackets: dict[str, list[str]] = defaultdict(list)
        """For `paper.n`, the units such as `paper [article].n`, which are senses of that word."""
        for name in sorted(self._listed):
            lemma, suffix = split_unit_name(name)
            if (bare := without_brackets(lemma)) != lemma:
                self.with_brackets[f"{' '.join(bare.replace('_', ' ').split())}.{suffix}"] += [name]

    def spelled(self, cell: str) -> str:
        """Case counts only where it tells two of the lexicon's units apart."""
        unit = " ".join(cell.split())
        if fault := self._lexicon.fault_of_unit(unit):
            raise RecordError(fault)
        return unit if unit in self._listed else self._by_folded.get(unit.casefold(), unit.lower())


def _frame(row: Record, lexicon: Lexicon) -> str | None:
    cells = [cell for key, cell in row.extra.items() if key.strip().casefold() == "frame"]
    name = str(cells[0] or "").strip() if cells else ""
    if not name:
        raise RecordError(
            f"{row.text!r} needs a frame, or `{NO_FRAME}`, in a column named `frame`."
        )
    if lexicon.is_none(name):
        return None
    return lexicon.frame(name).name
