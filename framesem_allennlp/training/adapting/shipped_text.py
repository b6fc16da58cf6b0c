"""The general English that ships with the package, so that adapting needs no corpus.

All of it was written by a language model, and the labels are model-labelled.
"""

import gzip
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from framesem_allennlp.annotations import Record, Sentence, join_adjacent, positions
from framesem_allennlp.lexicon import NO_FRAME, split_unit_name
from framesem_allennlp.text.alignment import segment, to_sentences
from framesem_allennlp.training.adapting.examples import Example

_GENERAL = Path(__file__).with_name("general_sentences.txt")
LABELLED = Path(__file__).with_name("labelled_sentences.tsv.gz")


def general_sentences() -> dict[str, Sentence]:
    """By their text. Nothing learns from these, so they show what adapting has changed."""
    texts = _GENERAL.read_text(encoding="utf-8").splitlines()
    records = (Record(text, sentences=((0, len(text)),)) for text in texts)
    return {record.text: to_sentences(segment(record))[0] for record in records}


class Label(NamedTuple):
    """A target as the file has it. Few of the 50,000 are needed, so it is read no further."""

    sentence: str
    places: str
    unit: str
    frame: str

    def example(self, weight: float) -> Example:
        target = join_adjacent((int(x), int(x) + 1) for x in self.places.split(","))
        return Example(tuple(self.sentence.split(" ")), target, self.unit, None, weight=weight)


class LabelledText:
    """The sentences of teaching/, whose content words have frames. Other languages have none."""

    def __init__(self, path: Path | None) -> None:
        self.sentences = list(read_labelled(path)) if path else []
        self.by_lemma: dict[str, list[Label]] = defaultdict(list)
        self.by_frame: dict[str, list[Label]] = defaultdict(list)
        for labels in self.sentences:
            for label in labels:
                self.by_lemma[split_unit_name(label.unit)[0]].append(label)
                self.by_frame[label.frame].append(label)

    def unlabelled(self, unit: str, forms: Iterable[str]) -> list[Label]:
        """Where these tokens have no label, as function words and names have none."""
        places = (each for form in sorted(forms) for each in self._unlabelled.get(form, ()))
        return [Label(sentence, str(place), unit, NO_FRAME) for sentence, place in places]

    @cached_property
    def _unlabelled(self) -> dict[str, list[tuple[str, int]]]:
        """From the sentences in which every content word is labelled, but for their first word."""
        found = defaultdict(list)
        for labels in (each for each in self.sentences if len(each) > 1):
            taken = {0, *(int(place) for x in labels for place in x.places.split(","))}
            for place, token in enumerate(labels[0].sentence.split(" ")):
                if place not in taken:
                    found[token].append((labels[0].sentence, place))
        return found


def write_labelled(sentences: Iterable[Sentence], path: Path = LABELLED) -> None:
    """A line has a sentence's tokens, and then the places, unit and frame of each target."""
    lines = []
    for sentence in sentences:
        cells = [" ".join(sentence.tokens)]
        for frame in sentence.frames or ():
            places = positions(frame.target)
            is_name = sentence.tags is not None and sentence.tags[places[0]] == "NNP"
            if not is_name:
                cells += [
                    ",".join(map(str, places)),
                    frame.lexical_unit or "",
                    frame.frame or NO_FRAME,
                ]
        if len(cells) > 1 and cells[0].count(" ") + 1 == len(sentence.tokens):
            lines.append("\t".join(cells) + "\n")
    path.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


def read_labelled(path: Path) -> Iterator[list[Label]]:
    for line in gzip.decompress(path.read_bytes()).decode().splitlines():
        sentence, *cells = line.split("\t")
        yield [Label(sentence, *cells[first : first + 3]) for first in range(0, len(cells), 3)]
