"""Chooses the sentences that a teacher labels for its student. None is a dev or test sentence."""

import random
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from framesem_allennlp.annotations import Record
from framesem_allennlp.corpora.held_out import HeldOut
from framesem_allennlp.corpora.training_data import read_sentences
from framesem_allennlp.files.report import Report
from framesem_allennlp.text.alignment import segment, to_sentences

Tokens = tuple[str, ...]

RELEASE = "data/fndata-1.7"
HELD_OUT = (f"{RELEASE}@dev", f"{RELEASE}@test")
OPEN_TEXT = Path("data/open-text")
OPEN_SHARES = {
    "news-wikinews.txt": 11_000,
    "masc_tagged": 13_000,
    "reddit-goemotions.txt": 17_000,
    "dialogue-topicalchat.txt": 9_000,
    "medical-medquad.txt": 4_500,
    "medical-dialogue-mts.txt": 4_500,
    "legal-github-policy.txt": 2_000,
}
FEWEST_TOKENS, MOST_TOKENS = 4, 45
# The teacher's own training encoded these, so they cost little. Each has its longest sentence.
CORPORA = {
    f"{RELEASE}@train": MOST_TOKENS,
    f"{RELEASE}@exemplars": 16,
    "data/treebanks/mctb@train_trees": 30,
    **{f"data/teaching/{name}.jsonl": MOST_TOKENS for name in ("sentences", "examples", "semcor")},
}
_EXEMPLARS_PER_UNIT = 4
_LONG_ENOUGH_TO_TELL = 60  # Characters. Shorter sentences recur by chance.


def choose_sentences() -> list[Tokens]:
    """In an order that is random, and always the same."""
    chosen = list(dict.fromkeys([*open_sentences(), *corpus_sentences()]))
    random.Random(0).shuffle(chosen)
    return chosen


def open_sentences() -> Iterator[Tokens]:
    held_out = HeldOut.of(HELD_OUT)
    for name, count in OPEN_SHARES.items():
        path = OPEN_TEXT / name
        lines = sorted(set(_masc_lines(path, held_out) if path.is_dir() else _lines(path)))
        random.Random(0).shuffle(lines)
        fitting = (
            sentence.tokens
            for line in lines
            if line not in held_out
            for sentence in to_sentences(segment(Record(line)))
            if FEWEST_TOKENS <= len(sentence.tokens) <= MOST_TOKENS
        )
        yield from islice((x for x in fitting if " ".join(x) not in held_out), count)


def corpus_sentences() -> Iterator[Tokens]:
    for corpus, longest in CORPORA.items():
        sample = {"exemplars_per_unit": _EXEMPLARS_PER_UNIT, "max_exemplar_tokens": longest}
        for _, sentence in read_sentences(corpus, Report(corpus), held_out=HELD_OUT, **sample):
            if FEWEST_TOKENS <= len(sentence.tokens) <= longest:
                yield sentence.tokens


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def _masc_lines(folder: Path, held_out: HeldOut) -> Iterable[str]:
    """Some of MASC's documents are FrameNet's dev or test documents, and are left out whole."""
    for path in sorted(folder.glob("*/*.txt")):
        lines = [" ".join(x.rpartition("_")[0] for x in line.split()) for line in _lines(path)]
        if not any(line in held_out for line in lines if len(line) >= _LONG_ENOUGH_TO_TELL):
            yield from lines
