"""SEMAFOR's frame-elements files, with their file of tokenised sentences."""

import logging
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TextIO

from framesem_allennlp.annotations import (
    Failure,
    Frame,
    Record,
    Sentence,
    Span,
    join_adjacent,
    positions,
)
from framesem_allennlp.errors import CorpusError, FramesemError, RecordError
from framesem_allennlp.files.lines import format_suffix, numbered_lines
from framesem_allennlp.formats.interface import Input, Output
from framesem_allennlp.formats.losses import Losses
from framesem_allennlp.formats.semafor_json import write_semafor_json
from framesem_allennlp.formats.words import (
    arguments_of,
    fault,
    is_same_word,
    named_sentences,
    record_of,
    whole_number,
    without_bytes_literals,
)

logger = logging.getLogger(__name__)

_NAME_ENDING = re.compile(r"(?i)(?:(?:\.frame)?\.elements|\.fes?)?(?:\.gz)?$")
_WORD = re.compile(r"[^ \t]+")
_NO_UNIT = "_"


class _Row(NamedTuple):
    line: int
    rank: int
    sentence: int
    frame: Frame
    indices: list[int]
    """The target's tokens, and then its words, as the row gives them."""
    words: tuple[str, ...]


def sentences_path(path: Path) -> Path:
    """Where the sentences of a frame-elements file go: `dev.tokenized` for `dev.frame.elements`."""
    return path.with_name(_NAME_ENDING.sub("", path.name, count=1) + ".tokenized")


def find_sentences(path: Path) -> Path:
    """Like `sentences_path`, but a compressed file will do."""
    plain = sentences_path(path)
    compressed = plain.with_name(plain.name + ".gz")
    return compressed if compressed.exists() and not plain.exists() else plain


def companions(path: Path) -> list[Path]:
    return [find_sentences(path)]


def read_frame_elements(given: Input) -> Iterator[Record]:
    """One record for each line of the sentences' file. Rows may come in any order."""
    path, report = given.path, given.report
    rows = _rows_by_sentence(given)
    companion = find_sentences(path)
    if not companion.exists():
        raise CorpusError(
            f"{path} holds only token numbers, so its sentences must be in {companion}, which "
            "does not exist. Put them there, one a line, with spaces between the tokens."
        )
    count = 0
    for count, words in enumerate(_sentences(companion), start=1):
        sentence_rows = rows.pop(count - 1, [])
        placed = []
        for row in sentence_rows:
            try:
                placed.append((row.rank, _placed(row, words)))
            except RecordError as error:
                where = f"Sentence {row.sentence} is line {count} of {companion}."
                raise fault(path, row.line, f"{error} {where}") from None
        frames = _best_ranked(placed)
        report.keep("sentences")
        report.keep("targets", len(frames))
        report.skip("analyses of a lower rank", len(sentence_rows) - len(frames))
        yield record_of(
            Sentence(words, frames), count - 1, sentence_rows[0].line if sentence_rows else None
        )
    for row, *_ in rows.values():
        raise fault(
            path,
            row.line,
            f"There is no sentence {row.sentence}: {companion} has {count:,}, numbered from 0.",
        )


def write_semafor(items: Iterable[Record | Failure], output: Output) -> None:
    """Frame elements with their sentences beside them, or JSON if the file's name says so."""
    path = output.path
    if path is None:
        _write_frame_elements(items, output.stream, output.losses, sentences=None)
        logger.warning(
            "The sentences were not written. For both files, add -o NAME.frame.elements."
        )
    elif format_suffix(path) in (".json", ".jsonl"):
        write_semafor_json(items, output)
    else:
        companion = sentences_path(path)
        if companion.exists() and not path.exists():
            raise FramesemError(
                f"The sentences of {path} would replace {companion}. Choose another output."
            )
        with output.open_beside(companion) as sentences:
            _write_frame_elements(items, output.stream, output.losses, sentences=sentences)
        logger.info("The sentences are in %s.", companion)


def _write_frame_elements(
    items: Iterable[Record | Failure], output: TextIO, losses: Losses, *, sentences: TextIO | None
) -> None:
    for number, sentence in enumerate(
        named_sentences(items, losses, held=("lexical_unit", "score"))
    ):
        if sentences is not None:
            sentences.write(" ".join(sentence.tokens) + "\n")
        for frame in sentence.frames or ():
            indices = positions(frame.target)
            pieces = [
                f"{argument.role}\t{first}" + (f":{after - 1}" if after - first > 1 else "")
                for argument in frame.arguments
                for first, after in argument.spans
            ]
            fields = (
                1,  # The rank of every row in SEMAFOR's gold files and in open-sesame's output.
                float(frame.score or 0),
                1 + len(pieces),
                frame.frame,
                frame.lexical_unit or _NO_UNIT,
                "_".join(map(str, indices)),
                " ".join(sentence.tokens[index] for index in indices),
                number,
                *pieces,
            )
            output.write("\t".join(map(str, fields)) + "\n")


def _sentences(path: Path) -> Iterator[tuple[str, ...]]:
    """A blank line is an empty sentence, unless only blank lines follow it."""
    last = 0
    for number, line in numbered_lines(path):
        if line.strip():
            yield from [()] * (number - last - 1)
            yield tuple(_WORD.findall(line))
            last = number


def _rows_by_sentence(given: Input) -> dict[int, list[_Row]]:
    rows: dict[int, list[_Row]] = {}
    for number, line in given.sound_lines():
        if line.strip():
            try:
                row = _row(line, number)
            except RecordError as error:
                raise fault(given.name, number, error) from None
            rows.setdefault(row.sentence, []).append(row)
    if not rows:
        raise CorpusError(f"{given.name} holds no frames.")
    return rows


def _row(line: str, number: int) -> _Row:
    fields = [field.strip(" ") for field in line.strip(" \t").split("\t")]
    if "" in fields:
        raise RecordError(f"Column {fields.index('') + 1} is empty.")
    if len(fields) < 6 or len(fields) % 2:
        raise RecordError(
            f"The row has {len(fields)} tab-separated column{'s' * (len(fields) > 1)}. It needs "
            "rank, score, count, frame, lexical unit, target tokens, target words and sentence "
            "number, and then pairs of a role and its span."
        )
    # SEMAFOR 2.0 has no rank and score, so its third column is the lexical unit.
    if not fields[2].isdecimal() and not fields[1][0].isdecimal():
        fields = ["1", "0", *fields]
    if len(fields) < 8:
        raise RecordError("The row ends before the target's words and the sentence number.")
    rank, score, count, name, unit, target, words, sentence, *pairs = fields
    if whole_number(count, "The count of spans") != 1 + len(pairs) // 2:
        raise RecordError(
            f"The row says that it has {count} spans, but has {1 + len(pairs) // 2}: "
            "one for the target, and one for each role."
        )
    frame = Frame(
        target=(),
        frame=name,
        lexical_unit=None if unit == _NO_UNIT else unit,
        arguments=arguments_of(zip(pairs[::2], map(_span, pairs[1::2]), strict=True)),
        score=_score(score) or None,
    )
    return _Row(
        line=number,
        rank=whole_number(rank, "The rank"),
        sentence=whole_number(sentence, "The sentence number"),
        frame=frame,
        indices=[whole_number(index, "A target's token") for index in target.split("_")],
        words=without_bytes_literals(_WORD.findall(words)),
    )


def _score(field: str) -> float:
    try:
        score = float(field)
    except ValueError:
        score = math.nan
    if not math.isfinite(score):
        raise RecordError(f"The score must be a finite number, not {field[:40]!r}.")
    return score


def _span(field: str) -> Span:
    start, colon, end = field.partition(":")
    first = whole_number(start, "The start of a span")
    last = whole_number(end, "The end of a span") if colon else first
    if last < first:
        raise RecordError(f"The span {field} ends before it starts.")
    return first, last + 1


def _placed(row: _Row, words: Sequence[str]) -> Frame:
    """The row's frame with its target, once it is known to fit the sentence."""
    ends = (after - 1 for argument in row.frame.arguments for _, after in argument.spans)
    if (last := max([*row.indices, *ends])) >= len(words):
        raise RecordError(
            f"There is no token {last}: the sentence has {len(words)}, numbered from 0."
        )
    indices = sorted(row.indices)
    if len(indices) == 2 and len(row.words) > 2:
        # open-sesame lists all of a target's words, but only its first and last token.
        between = iter(range(indices[0] + 1, indices[1]))
        for word in row.words[1:-1]:
            found = next((index for index in between if is_same_word(word, words[index])), None)
            indices[-1:-1] = [] if found is None else [found]
    found_words = [words[index] for index in indices]
    if len(indices) != len(row.words) or not all(map(is_same_word, row.words, found_words)):
        raise RecordError(
            f"The target is {' '.join(row.words)[:80]!r}, but the sentence has "
            f"{' '.join(found_words)[:80]!r} there. Do the two files belong together?"
        )
    return replace(row.frame, target=join_adjacent((index, index + 1) for index in indices))


def _best_ranked(ranked: Sequence[tuple[int, Frame]]) -> tuple[Frame, ...]:
    """SEMAFOR can list several analyses of a target. Ranks start at 0 there, and at 1 in gold."""
    best: dict[tuple[Span, ...], int] = {}
    for rank, frame in ranked:
        best[frame.target] = min(rank, best.get(frame.target, rank))
    return tuple(frame for rank, frame in ranked if rank == best[frame.target])
