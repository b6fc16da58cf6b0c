"""The table of `--words`: a lexical unit and its frame, or `none`, in each row."""

import os
from pathlib import Path

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import CorpusError, RecordError
from framesem_allennlp.formats.interface import ReadOptions
from framesem_allennlp.formats.registry import FORMATS
from framesem_allennlp.formats.sources import open_source
from framesem_allennlp.lexicon import NO_FRAME, Lexicon, split_unit_name


def read_word_table(path: str | os.PathLike[str], lexicon: Lexicon) -> list[tuple[str, str | None]]:
    """Each unit, spelled as the lexicon spells it, with its frame or None."""
    table = FORMATS.of(Path(path))
    name = table.name if table and table.content == "table" else "csv"
    units = {
        x.name.casefold(): x.name for frame in lexicon.frames.values() for x in frame.lexical_units
    }
    suffixes = sorted({split_unit_name(unit)[1] for unit in units})
    decisions = []
    with open_source(os.path.expanduser(path), ReadOptions(name, column="word")) as source:
        for row in source.items:
            try:
                if isinstance(row, Failure):
                    raise RecordError(row.error)
                unit = _unit(row, suffixes)
                decisions.append((units.get(unit, unit), _frame(row, lexicon)))
            except RecordError as error:
                raise CorpusError(f"{path}, line {row.line}: {error}") from None
    return decisions


def _unit(row: Record, suffixes: list[str]) -> str:
    unit = " ".join(row.text.split()).casefold()
    if not unit or (any(suffixes) and split_unit_name(unit)[1] not in {*suffixes, "v", "n", "a"}):
        raise RecordError(
            f"{row.text!r} is not a word with its part of speech, as `text.v` or `battery.n` is. "
            f"The lexicon has {', '.join(filter(None, suffixes))}."
        )
    return unit


def _frame(row: Record, lexicon: Lexicon) -> str | None:
    cells = [cell for key, cell in row.extra.items() if key.strip().casefold() == "frame"]
    name = str(cells[0] or "").strip() if cells else ""
    if not name:
        raise RecordError(
            f"{row.text!r} needs a frame, or `{NO_FRAME}`, in a column named `frame`."
        )
    if name.casefold() == NO_FRAME and name not in lexicon.frames:
        return None
    return lexicon.frame(name).name
