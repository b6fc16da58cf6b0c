"""The model-labelled sentences in teaching/, and the records that training reads."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from framesem_allennlp.annotations import Frame, Record, covered_text, join_adjacent
from framesem_allennlp.lexical.open_units import TAG_OF_SUFFIX, UNKNOWN_TAG, open_unit
from framesem_allennlp.lexical.target_index import TargetIndex
from framesem_allennlp.lexicon import NO_FRAME, split_unit_name
from framesem_allennlp.text.alignment import segment

_LABELLED_TOKEN = re.compile(r"(.+?)(?:/(?:([nva]):(\S+)|([N+])))?")
_MARK_TAGS = {"N": "NNP", "+": "RP", None: "X"}

Target = tuple[Sequence[int], str, str]
"""The places of its tokens, its lexical unit and its frame."""


def read_rows(path: Path) -> list[list[str]]:
    """The cells of a file of tab-separated values, without its header."""
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()[1:]]


def tokenized_record(
    tokens: Sequence[str], tags: Sequence[str], targets: Iterable[Target]
) -> Record:
    text = " ".join(tokens)
    starts = accumulate((len(token) + 1 for token in tokens), initial=0)
    spans = tuple((start, start + len(token)) for start, token in zip(starts, tokens, strict=False))
    frames = []
    for places, unit, frame in targets:
        pieces = join_adjacent((place, place + 1) for place in places)
        target = tuple((spans[first][0], spans[after - 1][1]) for first, after in pieces)
        frames.append(Frame(target, frame, unit, text=covered_text(text, target)))
    return Record(
        text, tokens=tuple(tokens), token_spans=spans, pos_tags=tuple(tags), frames=tuple(frames)
    )


def example_record(marked: str, unit: str, frame: str) -> Record:
    """From a sentence with one [target]. Only that word's part of speech is known."""
    before, word, after = re.split(r"[][]", marked)
    start, end = len(before), len(before) + len(word)
    target = Frame(((start, end),), frame, unit, text=word)
    record = segment(Record(before + word + after, frames=(target,)))
    tag = TAG_OF_SUFFIX[split_unit_name(unit)[1]]
    tags = tuple(tag if span == (start, end) else UNKNOWN_TAG for span in record.token_spans)
    return Record(record.text, record.sentences, record.tokens, record.token_spans, (target,), tags)


def name_targets(
    tokens: Sequence[str], places: Iterable[int], index: TargetIndex
) -> Iterator[Target]:
    """A name that is spelled like a listed word evokes nothing."""
    for place in places:
        if index.units_of(tokens, [(place, place + 1)]):
            yield [place], open_unit(index, tokens, place, "n"), NO_FRAME


def sentence_record(line: str, index: TargetIndex) -> Record:
    """From the notation that teaching/README.md describes."""
    marks = [_LABELLED_TOKEN.fullmatch(item).groups() for item in line.split()]
    tokens = [token for token, *_ in marks]
    tags = [TAG_OF_SUFFIX[suffix] if suffix else _MARK_TAGS[mark] for _, suffix, _, mark in marks]
    targets: dict[int, Target] = {}
    for place, (token, suffix, frame, mark) in enumerate(marks):
        if suffix:
            targets[place] = [place], open_unit(index, tokens, place, suffix), frame
        elif mark == "+" and "VB" in tags[:place]:
            verb = max(before for before in range(place) if tags[before] == "VB")
            places, unit, frame = targets[verb]
            targets[verb] = [*places, place], f"{unit[:-2]} {token.lower()}.v", frame
    names = [place for place, tag in enumerate(tags) if tag == "NNP"]
    return tokenized_record(tokens, tags, [*targets.values(), *name_targets(tokens, names, index)])
