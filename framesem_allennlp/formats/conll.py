"""open-sesame's CoNLL 2009 files: one block of rows for each target, with BIOS tags for roles."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from framesem_allennlp.annotations import (
    Failure,
    Frame,
    Record,
    Sentence,
    Span,
    join_adjacent,
    positions,
)
from framesem_allennlp.errors import CorpusError, RecordError
from framesem_allennlp.formats.interface import Input, Output
from framesem_allennlp.formats.losses import Losses
from framesem_allennlp.formats.words import (
    arguments_of,
    fault,
    record_of,
    sentences_of,
    whole_number,
    without_bytes_literals,
)
from framesem_allennlp.text.lemmas import lemmatize
from framesem_allennlp.trees.penn import TAGS, penn_tag

_COLUMNS = 15
_EMPTY = "_"
_OUTSIDE = "O"
# open-sesame splits a unit at its dot, and takes a word with no unit for no target.
_NO_PART_OF_SPEECH = "._"
_INFLECTED = {"NNS": "n"} | dict.fromkeys(("VBD", "VBG", "VBN", "VBP", "VBZ"), "v")


class _Row(NamedTuple):
    line: int
    word: str
    tag: str
    sentence: int
    unit: str
    frame: str
    role: str


class _Block(NamedTuple):
    line: int
    number: int
    sentence: Sentence


def read_conll(given: Input) -> Iterator[Record]:
    """One record for each run of blocks that have the same sentence number and words."""
    runs = groupby(_blocks(given), key=lambda block: (block.number, block.sentence.tokens))
    for _, run in runs:
        blocks = list(run)
        frames = tuple(frame for block in blocks for frame in block.sentence.frames or ())
        given.report.keep("sentences")
        given.report.keep("targets", len(frames))
        line, number, sentence = blocks[0]
        yield record_of(replace(sentence, frames=frames), number, line)


def write_conll(items: Iterable[Record | Failure], output: Output) -> None:
    losses = output.losses
    sentences = sentences_of(items, losses, held=("pos_tags", "lexical_unit"))
    for number, sentence in enumerate(sentences):
        if not sentence.frames:
            # open-sesame cannot train on a block with no target.
            losses.add("Sentences with no target, left out")
            continue
        losses.add("Sentences with no pos_tags, so with no tags or lemmas", sentence.tags is None)
        tags = sentence.tags or [_EMPTY] * len(sentence.tokens)
        starts = [
            f"{index}\t{word}\t_\t{_lemma(word, tag)}\t{tag}\t{tag}\t{number}\t_\t_\t_\t_\t_"
            for index, (word, tag) in enumerate(zip(sentence.tokens, tags, strict=True), start=1)
        ]
        for frame in sentence.frames:
            unit = frame.lexical_unit or _EMPTY
            unit += "" if "." in unit else _NO_PART_OF_SPEECH
            targets = dict.fromkeys(positions(frame.target), f"{unit}\t{frame.frame or _EMPTY}")
            roles = _role_tags(frame, losses)
            for index, start in enumerate(starts):
                target = targets.get(index, f"{_EMPTY}\t{_EMPTY}")
                output.stream.write(f"{start}\t{target}\t{roles.get(index, _OUTSIDE)}\n")
            output.stream.write("\n")
        losses.written.update(sentences=1, targets=len(sentence.frames))
    if not losses.written:
        raise CorpusError(
            f"{losses.source} has no target, and a CoNLL file holds only sentences with targets. "
            "Run it through `framesem parse` first."
        )


def _lemma(word: str, tag: str) -> str:
    """As in open-sesame's files, only nouns and verbs in lower case are lemmatised."""
    return lemmatize(word, _INFLECTED[tag]) if tag in _INFLECTED and word.islower() else word


def _role_tags(frame: Frame, losses: Losses) -> dict[int, str]:
    tags: dict[int, str] = {}
    for argument in frame.arguments:
        for first, after in argument.spans:
            if not tags.keys().isdisjoint(range(first, after)):
                losses.add("Argument pieces that overlap an earlier one, left out")
                continue
            tags |= dict.fromkeys(range(first, after), f"I-{argument.role}")
            tags[first] = f"{'S' if after - first == 1 else 'B'}-{argument.role}"
    return tags


def _blocks(given: Input) -> Iterator[_Block]:
    path, previous = given.name, None
    for is_blank, lines in groupby(given.sound_lines(), key=lambda line: not line[1].strip()):
        if is_blank:
            continue
        rows = []
        for index, (number, line) in enumerate(lines, start=1):
            try:
                rows.append(_row(line, number, index))
            except RecordError as error:
                raise fault(path, number, error) from None
        block = _block(rows, path)
        if previous is not None and _is_cut(block, previous):
            raise fault(
                path,
                rows[-1].line,
                f"Sentence {block.number} stops at token {len(rows)}, but has "
                f"{len(previous.sentence.tokens)} tokens at line {previous.line}. Is the file cut?",
            )
        previous = block
        yield block


def _is_cut(block: _Block, previous: _Block) -> bool:
    words, whole = block.sentence.tokens, previous.sentence.tokens
    return block.number == previous.number and words != whole and words == whole[: len(words)]


def _row(line: str, number: int, index: int) -> _Row:
    fields = [field.strip(" ") for field in line.strip(" \t").split("\t")]
    if len(fields) != _COLUMNS:
        raise RecordError(
            f"open-sesame's CoNLL 2009 format has {_COLUMNS} columns, separated by tabs, "
            f"but this row has {len(fields)}."
        )
    if "" in fields:
        raise RecordError(f"Column {fields.index('') + 1} is empty. Write _ for no value.")
    if whole_number(fields[0], "The token number, in column 1,") != index:
        raise RecordError(
            f"Token {index} should come next, not token {fields[0]}. "
            "Tokens count from 1, and a blank line ends each block."
        )
    sentence = whole_number(fields[6], "The sentence number, in column 7,")
    return _Row(number, fields[1], fields[4], sentence, *fields[12:])


def _block(rows: Sequence[_Row], path: str) -> _Block:
    for row in rows:
        if row.sentence != rows[0].sentence:
            change = f"from {rows[0].sentence} to {row.sentence}"
            raise fault(path, row.line, f"The sentence number changes {change} inside a block.")
    words = without_bytes_literals([row.word for row in rows])
    # Column 5 is the corpus's own tag, which in the exemplars is not one of Penn's.
    tags = tuple(penn_tag(row.tag, word) for row, word in zip(rows, words, strict=True))
    is_tagged = TAGS.issuperset(tags) and all(row.tag != _EMPTY for row in rows)
    sentence = Sentence(words, _frames(rows, path), tags if is_tagged else None)
    return _Block(rows[0].line, rows[0].sentence, sentence)


def _frames(rows: Sequence[_Row], path: str) -> tuple[Frame, ...]:
    """The block's frame, if it has one."""
    pieces = _role_pieces(rows, path)
    target = [index for index, row in enumerate(rows) if (row.unit, row.frame) != (_EMPTY, _EMPTY)]
    if not target:
        if pieces:
            reason = "This block has a role, but no target in columns 13 and 14."
            raise fault(path, rows[pieces[0][1][0]].line, reason)
        return ()
    first = rows[target[0]]
    for row in (rows[index] for index in target):
        if (row.unit, row.frame) != (first.unit, first.frame):
            raise fault(
                path,
                row.line,
                f"This block already has the target {first.unit} ({first.frame}), at line "
                f"{first.line}. Give each target a block of its own.",
            )
    unit = first.unit.removesuffix(_NO_PART_OF_SPEECH)
    frame = Frame(
        target=join_adjacent((index, index + 1) for index in target),
        frame=None if first.frame == _EMPTY else first.frame,
        lexical_unit=None if unit == _EMPTY else unit,
        arguments=arguments_of(pieces),
    )
    return (frame,)


def _role_pieces(rows: Sequence[_Row], path: str) -> list[tuple[str, Span]]:
    pieces: list[tuple[str, Span]] = []
    for index, row in enumerate(rows):
        if row.role in (_OUTSIDE, _EMPTY):
            continue
        kind, _, role = row.role.partition("-")
        if kind not in ("B", "I", "S") or not role:
            reason = f"The role tag must be O, S-Role, B-Role or I-Role, not {row.role[:60]!r}."
            raise fault(path, row.line, reason)
        if kind != "I":
            pieces.append((role, (index, index + 1)))
        elif index and rows[index - 1].role in (f"B-{role}", f"I-{role}"):
            pieces[-1] = (role, (pieces[-1][1][0], index + 1))
        else:
            raise fault(path, row.line, f"I-{role} must follow B-{role} or I-{role}.")
    return pieces
