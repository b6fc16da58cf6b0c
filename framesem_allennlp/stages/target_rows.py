"""A batch seen as one row for each target."""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from framesem_allennlp.annotations import Frame, Sentence, replace

REACH = 24
"""In a window of a long sentence, how many tokens on either side of a target its row keeps."""


class TargetRows:
    """Targets with a frame come first, in order. A tree's stand-in target has none."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._batch = sentences
        frames = [frame for sentence in sentences for frame in sentence.frames or ()]
        numbers = np.arange(len(sentences)).repeat([len(x.frames or ()) for x in sentences])
        is_bare = np.array([frame.frame is None for frame in frames], dtype=np.bool_)
        self._order = is_bare.argsort(kind="stable")
        self.frames = [frames[row] for row in self._order.tolist()]
        self.framed = len(frames) - int(is_bare.sum())
        # Shapes: (rows,)
        self.sentence_numbers = numbers[self._order]
        self.sentences = [sentences[number] for number in self.sentence_numbers.tolist()]
        self.lengths = np.array([len(each.tokens) for each in sentences])[self.sentence_numbers]
        self.offsets = np.zeros_like(self.lengths)
        """Where each row starts in its sentence. The lengths and the extents count from there."""
        starts = [frame.target[0][0] for frame in self.frames]
        ends = [frame.target[-1][1] for frame in self.frames]
        # Shape: (rows, 2). From the start of a target's first piece to the end of its last.
        self.extents = np.column_stack([starts, ends])

    def narrow(self) -> None:
        """Cuts each row of a window down to `REACH`, so that it costs as much as a sentence's."""
        is_window = np.array([x.cut_from is not None for x in self._batch])[self.sentence_numbers]
        self.offsets = is_window * np.maximum(self.extents[:, 0] - REACH, 0)
        ends = np.minimum(self.lengths, self.extents[:, 1] + REACH)
        self.lengths = np.where(is_window, ends - self.offsets, self.lengths)
        self.extents = self.extents - self.offsets[:, None]

    def distinct_sentences(self) -> tuple[list[Sentence], np.ndarray]:
        """One sentence for each run of tokens, and each row's place among them."""
        distinct = {each.tokens: each for each in self._batch if each.frames}
        places = {tokens: place for place, tokens in enumerate(distinct)}
        numbers = np.array([places.get(each.tokens, 0) for each in self._batch])
        return list(distinct.values()), numbers[self.sentence_numbers]

    def in_target(self) -> np.ndarray:
        """(rows, tokens): whether each token is a part of the row's target."""
        places = np.arange(self.lengths.max())
        mask = (self.extents[:, :1] <= places) & (places < self.extents[:, 1:])
        for row, frame in enumerate(self.frames):
            if len(frame.target) > 1:
                mask[row] = False
                for start, end in frame.target - self.offsets[row]:
                    mask[row, start:end] = True
        return mask

    def with_frames(self, frames: Iterable[Frame]) -> list[Sentence]:
        """The batch, with a new frame for each row."""
        ordered = map(list(frames).__getitem__, self._order.argsort().tolist())
        return [
            replace(sentence, frames=tuple(islice(ordered, len(sentence.frames or ()))))
            for sentence in self._batch
        ]
