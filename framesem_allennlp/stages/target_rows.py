"""A batch seen as one row for each target."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from framesem_allennlp.annotations import Frame, Sentence


class TargetRows:
    """Targets with a frame come first, in order. A tree's stand-in target has none."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._batch = sentences
        pairs = [
            (number, frame)
            for number, sentence in enumerate(sentences)
            for frame in sentence.frames or ()
        ]
        self._order = sorted(range(len(pairs)), key=lambda row: pairs[row][1].frame is None)
        self.frames = [pairs[row][1] for row in self._order]
        self.framed = sum(frame.frame is not None for frame in self.frames)
        # Shapes: (rows,)
        self.sentence_numbers = np.array([pairs[row][0] for row in self._order])
        self.sentences = [sentences[number] for number in self.sentence_numbers]
        self.lengths = np.array([len(sentence.tokens) for sentence in self.sentences])
        # Shape: (rows, 2). From the start of a target's first piece to the end of its last.
        self.extents = np.array([(each.target[0][0], each.target[-1][1]) for each in self.frames])

    def distinct_sentences(self) -> tuple[list[Sentence], np.ndarray]:
        """One sentence for each run of tokens, and each row's place among them."""
        distinct = {sentence.tokens: sentence for sentence in self.sentences}
        places = {tokens: place for place, tokens in enumerate(distinct)}
        return list(distinct.values()), np.array([places[each.tokens] for each in self.sentences])

    def in_target(self) -> np.ndarray:
        """(rows, tokens): whether each token is a part of the row's target."""
        mask = np.zeros((len(self.frames), self.lengths.max()), dtype=np.bool_)
        for row, frame in enumerate(self.frames):
            for start, end in frame.target:
                mask[row, start:end] = True
        return mask

    def with_frames(self, frames: Iterable[Frame]) -> list[Sentence]:
        """The batch, with a new frame for each row."""
        ordered = (frame for _, frame in sorted(zip(self._order, frames, strict=True)))
        return [
            replace(sentence, frames=tuple(next(ordered) for _ in sentence.frames or ()))
            for sentence in self._batch
        ]
