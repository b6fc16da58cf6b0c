"""Opens what `score` and `compare` read: a gold corpus, files of predictions and a lexicon."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from framesem_allennlp.errors import FramesemError
from framesem_allennlp.files.lines import open_file_or_pipe
from framesem_allennlp.formats.corpus import read_corpus, split_spec
from framesem_allennlp.formats.jsonl import read_records
from framesem_allennlp.formats.sources import is_corpus
from framesem_allennlp.framenet.lexicon_files import read_lexicon
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.scoring.names import NameCheck
from framesem_allennlp.scoring.pairing import PairedSentence, Source, pair_sentences


class Inputs:
    def __init__(self, gold: str, predictions: Sequence[str], lexicon: Path | None) -> None:
        if gold == "-" or predictions.count("-") > 1:
            raise FramesemError("Only one file of predictions can be standard input (-).")
        path, split = split_spec(gold)
        if lexicon is None and split is None and not path.is_dir():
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
        def names() -> NameCheck:
            return NameCheck(self.lexicon, allow_unknown_frames=allow_unknown_frames)

        with ExitStack() as stack:
            predictions = []
            for path in self._predictions:
                if is_corpus(path):
                    predictions.append(Source(path, read_corpus(path), names()))
                    continue
                stream, name = stack.enter_context(open_file_or_pipe(path))
                predictions.append(Source(name, read_records(stream, name), names()))
            yield from pair_sentences(
                Source(self._gold, read_corpus(self._gold), names()), predictions
            )
