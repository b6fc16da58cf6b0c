"""The folder in which a teacher's labels wait for its student, and its dataset reader.

It holds pairs of files: a part's sentences as JSON, and their states as one array.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from allennlp.data import DatasetReader, Instance
from overrides import overrides

from framesem_allennlp.annotations import Argument, Frame, Span
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.stages.sentence_field import SentenceField
from framesem_allennlp.stages.taught import TaughtSentence

Spans = tuple[Span, ...]


class _Stored(msgspec.Struct):
    """Spans count tokens."""

    tokens: tuple[str, ...]
    tags: tuple[str, ...]
    candidates: list[tuple[Spans, str, dict[str, float], list[tuple[str, Spans]]]]
    """The target, its unit, its frames from the likeliest down, and that one's arguments."""
    listed: list[tuple[Spans, str, str]]
    """The target, its frame and its unit."""


def write_part(path: Path, sentences: Sequence[TaughtSentence]) -> None:
    """`path` ends in .json. It appears last, and whole."""
    states = [each.states for each in sentences if each.states is not None]
    np.save(path.with_suffix(".npy"), np.concatenate(states).astype(np.float16))
    unfinished = path.with_suffix(".partial")
    unfinished.write_bytes(msgspec.json.encode([_to_stored(each) for each in sentences]))
    unfinished.replace(path)


def read_part(path: Path) -> Iterator[TaughtSentence]:
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=list[_Stored])
        states = np.asarray(np.load(path.with_suffix(".npy"), mmap_mode="r"))
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise CorpusError(f"Cannot read a teacher's labels in {path}: {error}") from error
    for each, end in zip(stored, accumulate(len(x.tokens) for x in stored), strict=True):
        frames = tuple(
            Frame(target, next(iter(chances)), unit, tuple(Argument(*x) for x in arguments))
            for target, unit, chances, arguments in each.candidates
        )
        yield TaughtSentence(
            each.tokens,
            frames,
            each.tags,
            labelling="open",
            chances={target: chances for target, _, chances, _ in each.candidates},
            listed=tuple(Frame(*fields) for fields in each.listed),
            states=states[end - len(each.tokens) : end],
        )


@DatasetReader.register("framesem_taught")
class TaughtReader(DatasetReader):
    """Reads a folder that `scripts/recipes/label-for-student` wrote."""

    @overrides
    def _read(self, file_path: Any) -> Iterable[Instance]:
        parts = sorted(Path(file_path).glob("*.json"))
        if not parts:
            raise CorpusError(
                f"{file_path} holds no teacher's labels. "
                "scripts/recipes/label-for-student writes them."
            )
        for part in parts:
            yield from (Instance({"sentences": SentenceField(x)}) for x in read_part(part))


def _to_stored(sentence: TaughtSentence) -> _Stored:
    candidates = [
        (
            frame.target,
            frame.lexical_unit or "",
            dict(sentence.chances[frame.target]),
            [(argument.role, argument.spans) for argument in frame.arguments],
        )
        for frame in sentence.frames or ()
    ]
    listed = [(x.target, x.frame or "", x.lexical_unit or "") for x in sentence.listed]
    return _Stored(sentence.tokens, sentence.tags or (), candidates, listed)
