"""The table that `parse` writes, read as a corpus after a person has corrected it."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from framesem_allennlp.annotations import Argument, Frame, Record, Span, covered_text
from framesem_allennlp.errors import CorpusError, RecordError
from framesem_allennlp.files.report import Report
from framesem_allennlp.formats.formulas import as_meant
from framesem_allennlp.lexicon import NO_FRAME
from framesem_allennlp.text.quotations import Pieces, find_quoted, places_of

NEEDED_COLUMNS = "A table of frames needs the columns `text`, `frame` and `target`."

# What a spreadsheet makes of "007", "1/2", "March 5", "5 pm" or "true" when it opens the file
_REFORMATTED = re.compile(
    r"(?i)true|false|(?=.*\d)(?:[\d\s.,:/%$€£E+-]|[AP]M|"
    r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)+"
)
_SPANS = re.compile(r"\[\s*(?:\[\s*\d{1,9}\s*,\s*\d{1,9}\s*\]\s*,?\s*)+(?<!,)\]")


@dataclass(frozen=True)
class _Row:
    line: int
    text: str
    record: str = ""
    sentence_number: str = ""
    frame_number: str = ""
    frame: str = ""
    lexical_unit: str = ""
    target: str = ""
    target_spans: str = ""
    role: str = ""
    argument: str = ""
    argument_spans: str = ""
    id: str = ""


_COLUMNS = {name.replace("_", ""): name for name in list(_Row.__dataclass_fields__)[2:]}


def records_of_table(table: Iterable[Record], name: str, report: Report) -> Iterator[Record]:
    """One record for each sentence, from rows whose `text` is that sentence, in any order."""
    ends: dict[str, int] = {}
    for rows in _by_sentence(_rows(table, name, report)):
        first = rows[0]
        start = _start_in_record(rows, ends.get(first.record, 0))
        ends[first.record] = start + len(first.text)
        record = _record(rows, start, name)
        report.keep("sentences")
        report.keep("targets", len(record.frames or ()))
        yield record


def _rows(table: Iterable[Record], name: str, report: Report) -> Iterator[_Row]:
    above = None
    for item in table:
        keys = {re.sub(r"[\s_]+", "", key).casefold(): key for key in reversed(list(item.extra))}
        if missing := [column for column in ("frame", "target") if column not in keys]:
            raise CorpusError(f"{name} has no column named {missing[0]!r}. {NEEDED_COLUMNS}")
        cells = {
            column: as_meant(str(item.extra[keys[key]] or "")).strip()
            for key, column in _COLUMNS.items()
            if key in keys
        }
        row = _Row(item.line or 0, as_meant(item.text), **cells)
        if not row.text.strip():
            if not (row.frame or row.target or row.role or row.argument):
                report.skip("rows with no text")
                continue
            if above is None:
                raise CorpusError(f"{name}, line {row.line}: The row needs its sentence in `text`.")
            row = replace(
                row, text=above.text, record=above.record, sentence_number=above.sentence_number
            )
        # A row that was added for one more argument need not repeat the row above it.
        if above and row.text == above.text and (row.role or row.argument) and not row.target:
            row = replace(
                above,
                line=row.line,
                frame=row.frame or above.frame,
                role=row.role,
                argument=row.argument,
                argument_spans=row.argument_spans,
            )
        above = row
        yield row


def _by_sentence(rows: Iterable[_Row]) -> Iterable[list[_Row]]:
    """A row that lacks the numbers belongs to the latest sentence of the same text."""
    sentences: dict[tuple[str, str, str], list[_Row]] = {}
    latest: dict[str, tuple[str, str, str]] = {}
    for row in rows:
        text = row.text.strip()
        key = (text, row.record, row.sentence_number)
        if not (row.record and row.sentence_number):
            key = latest.get(text, key)
        elif (text, "", "") in sentences:
            sentences.setdefault(key, []).extend(sentences.pop((text, "", "")))
        latest[text] = key
        sentences.setdefault(key, []).append(row)
    return sentences.values()


def _start_in_record(rows: Sequence[_Row], earliest: int) -> int:
    """The offsets count from the start of the record, which the table does not hold.

    So the sentence starts where most of its words lie under their offsets.
    """
    text = rows[0].text
    quoted = {(x.target, x.target_spans) for x in rows} | {
        (x.argument, x.argument_spans) for x in rows
    }
    votes: Counter[int] = Counter()
    for words, cell in quoted:
        if words and (spans := _spans(cell)):
            first = re.escape(words[: spans[0][1] - spans[0][0]])
            starts = (spans[0][0] - found.start() for found in re.finditer(f"(?={first})", text))
            votes.update(x for x in starts if x >= 0 and _under(text, spans, x) == words)
    return min(votes, key=lambda x: (-votes[x], x < earliest, x), default=earliest)


def _record(rows: Sequence[_Row], start: int, name: str) -> Record:
    text = rows[0].text
    frames: dict[tuple[Pieces, str], Frame] = {}
    lines: dict[tuple[Pieces, str], dict[str, int]] = {}
    # Rows that have their frame's number come first, so that the others can join them.
    for row in sorted(rows, key=lambda row: not row.frame_number):
        if not (row.frame or row.target or row.role or row.argument):
            continue
        try:
            target = _target(row, text, start)
            same = (key for key in frames if key[0] == target and not row.frame_number)
            key = next(same, (target, row.frame_number))
            places = lines.setdefault(key, {"": row.line})
            frames[key] = _with_row(frames.get(key), row, target, text, start, places[""])
            places.setdefault(row.role, row.line)
        except RecordError as error:
            raise CorpusError(f"{name}, line {row.line}: {error}") from None
    keys = sorted(frames, key=lambda key: key[0])
    return Record(
        text,
        frames=tuple(_finished(frames[key], f"{name}, line {lines[key]['']}") for key in keys),
        extra={"id": rows[0].id} if rows[0].id else {},
        line=min(row.line for row in rows),
        frame_lines=tuple(lines[key] for key in keys),
    )


def _target(row: _Row, text: str, start: int) -> Pieces:
    if not row.target:
        raise RecordError("The row needs a `target`: the word that evokes its frame.")
    return _pieces(text, row.target, row.target_spans, start, "The target", may_be_split=True)


def _with_row(
    frame: Frame | None, row: _Row, target: Pieces, text: str, start: int, first_line: int
) -> Frame:
    if frame is None:
        # The unit of a row that was copied, or moved to another word, is the old word's.
        was_moved = row.target_spans and _under(text, _spans(row.target_spans), start) != row.target
        is_stale = was_moved and row.lexical_unit[:3].casefold() != row.target[:3].casefold()
        unit = None if is_stale else row.lexical_unit or None
        frame = Frame(target, None, unit, text=covered_text(text, target))
    names = list(dict.fromkeys(filter(None, [frame.frame, row.frame])))
    if NO_FRAME in map(str.casefold, names):
        return replace(frame, frame=NO_FRAME, arguments=())
    if len(names) > 1:
        raise RecordError(
            f"The target {row.target!r} has the frame {row.frame} here, and {frame.frame} on line "
            f"{first_line}. Give the same frame in all its rows."
        )
    frame = replace(frame, frame=names[0] if names else None)
    if not (row.role or row.argument):
        return frame
    if not (row.role and row.argument):
        raise RecordError("Give both a `role` and its `argument`, or leave both empty.")
    spans = _pieces(text, row.argument, row.argument_spans, start, f"The {row.role}")
    others = [each for each in frame.arguments if each.role != row.role]
    earlier = [x for each in frame.arguments if each.role == row.role for x in each.spans]
    if earlier:
        spans = tuple(sorted({*earlier, *spans}))
    return replace(frame, arguments=(*others, Argument(row.role, spans, covered_text(text, spans))))


def _finished(frame: Frame, place: str) -> Frame:
    if frame.frame is None and frame.arguments:
        raise CorpusError(
            f"{place}: The target {frame.text!r} has arguments but no frame. Give it one, or "
            f"write `{NO_FRAME}` if it evokes nothing."
        )
    return replace(frame, frame=frame.frame or NO_FRAME)


def _pieces(
    text: str, words: str, cell: str, start: int, what: str, *, may_be_split: bool = False
) -> Pieces:
    """The offsets hold while they agree with the words. Edited words win over them."""
    spans = _spans(cell)
    stale = tuple((first - start, end - start) for first, end in spans)
    under = _under(text, spans, start)
    is_mangled = _REFORMATTED.fullmatch(words) and _REFORMATTED.search(under or "")
    if under == words or (under and is_mangled and not places_of(text, words)):
        return stale

    def overlaps(pieces: Pieces) -> bool:
        return any(one[0] < other[1] and other[0] < one[1] for one in pieces for other in stale)

    return find_quoted(text, words, what, may_be_split=may_be_split, is_likelier=overlaps)


def _spans(cell: str) -> Pieces:
    """None are given if the cell is not as `parse` wrote it."""
    try:
        return tuple(map(tuple, json.loads(cell))) if _SPANS.fullmatch(cell) else ()
    except ValueError:
        return ()


def _under(text: str, spans: Sequence[Span], start: int) -> str | None:
    """The words under offsets that count from `start` characters before the text."""
    inside = [(first - start, end - start) for first, end in spans]
    if not inside or not all(0 <= x <= len(text) for x in chain.from_iterable(inside)):
        return None
    return covered_text(text, inside).strip()
