"""Opens what `score` and `compare` read: a gold corpus, files of predictions and a lexicon."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import FramesemError
from framesem_allennlp.files.lines import open_file_or_pipe
from framesem_allennlp.formats.corpus import read_corpus, split_spec
from framesem_allennlp.formats.jsonl import read_records
from framesem_allennlp.formats.records import record_or_failure
from framesem_allennlp.formats.sources import is_corpus
from framesem_allennlp.framenet.lexicon_files import read_lexicon
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.scoring.names import NameCheck
from framesem_allennlp.scoring.pairing import PairedSentence, Source, pair_sentences
from framesem_allennlp.scoring.scorer import Scorer

_Corpus = str | Iterable[Record | Failure]
"""A string names a corpus or a file."""


class Inputs:
    def __init__(self, gold: str, predictions: Sequence[str], lexicon: Path | None) -> None:
        if gold == "-" or predictions.count("-") > 1:
            raise FramesemError("Only one file of predictions can be standard input (-).")
        path, _ = split_spec(gold)
        if lexicon is None and _release_in(gold) is None:
            raise FramesemError(
                f"Scoring {gold} needs a lexicon, for the roles' weights and the frames' "
                "relations. Pass --framenet with a FrameNet folder, such as data/fndata-1.7, or a "
                "JSON lexicon."
            )
        self._gold = gold
        self._predictions = predictions
        self._lexicon_path = lexicon or path
        self.paths = [path, *map(Path, predictions), self._lexicon_path]

    @cached_property
    def lexicon(self) -> Lexicon:
        return read_lexicon(self._lexicon_path)

    def sentences(self, *, allow_unknown_frames: bool = False) -> Iterator[PairedSentence]:
        return _paired(self._gold, self._predictions, self.lexicon, allow_unknown_frames)


def score_given(
    gold: Any, predictions: Any, lexicon: Lexicon | None, allow_unknown_frames: bool
) -> dict[str, float]:
    """What a program passes to `score`: on each side a path, a parse, or many parses or dicts."""
    gold = _as_corpus(gold, "gold")
    if lexicon is None:
        if not isinstance(gold, str) or (release := _release_in(gold)) is None:
            raise FramesemError(
                "Scoring needs a lexicon, for the roles' weights and the frames' relations. Pass "
                '`lexicon=parser.lexicon`, a model\'s name such as "fast", or a path.'
            )
        lexicon = read_lexicon(release)
    scorer = Scorer(lexicon)
    sentences = _paired(
        gold, [_as_corpus(predictions, "predictions")], lexicon, allow_unknown_frames
    )
    for _, gold_frames, (predicted,) in sentences:
        scorer.add(gold_frames, predicted)
    return scorer.metrics()


def _release_in(gold: str) -> Path | None:
    path, split = split_spec(gold)
    return path if split is not None or path.is_dir() else None


def _as_corpus(given: Any, name: str) -> _Corpus:
    if isinstance(given, str | os.PathLike):
        return os.fspath(given)
    if not isinstance(given, Record | Iterable) or hasattr(given, "columns"):
        raise FramesemError(
            f"`{name}` must be a path, or parses or records as dicts, not {type(given).__name__}."
        )
    items = [given] if isinstance(given, Record | Mapping) else given
    return (x if isinstance(x, Record) else record_or_failure(x) for x in items)


def _paired(
    gold: _Corpus, predictions: Sequence[_Corpus], lexicon: Lexicon, allow_unknown_frames: bool
) -> Iterator[PairedSentence]:
    def source(corpus: _Corpus, argument: str) -> Source:
        names = NameCheck(lexicon, allow_unknown_frames=allow_unknown_frames)
        if not isinstance(corpus, str):
            return Source(f"`{argument}`", corpus, names)
        if argument == "gold" or is_corpus(corpus):
            return Source(corpus, read_corpus(corpus), names)
        stream, name = stack.enter_context(open_file_or_pipe(corpus))
        return Source(name, read_records(stream, name), names)

    with ExitStack() as stack:
        predicted = [source(corpus, "predictions") for corpus in predictions]
        yield from pair_sentences(source(gold, "gold"), predicted)
