"""The senses that `framesem adapt` has taught, each of which takes some uses of a word."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.encoders.word_lessons import WordLessons
from framesem_allennlp.kernels.rows import take
from framesem_allennlp.lexical.lesson_names import Lesson
from framesem_allennlp.stages.resources import Resources
from framesem_allennlp.stages.target_rows import TargetRows

_REACH = 10  # How many tokens on each side of a target are its topic
_CONTENT_LETTERS = 5  # Shorter words count less, since in any language they are the common ones.
# The squared lengths of the frames', the topic's and the target's parts, and of the constant.
_SHARES = (0.22, 0.17, 0.11, 0.5)


class SenseSwitches(torch.nn.Module):
    """A switch is a linear classifier. Where it is on, its frame replaces the head's choice.

    It does not add to the head's scores. They differ by ten nats between two uses of one sense,
    which would drown what three examples can teach. Where it is off, nothing changes.
    """

    def __init__(self, resources: Resources, lessons: WordLessons) -> None:
        super().__init__()
        self.names = resources.lessons.switches
        self._states_around, self._last_size = lessons.states_around, lessons.last_size
        by_unit: dict[str, list[int]] = defaultdict(list, {"": []})
        for id_, name in enumerate(self.names):
            by_unit[name.unit].append(id_)
        self._bearing = {}
        for unit, own in by_unit.items():
            frames = {self.names[id_].frame for id_ in own}
            self._bearing[unit] = own + [
                x for x in by_unit[""] if self.names[x].frame not in frames
            ]
        if not self.names:
            return
        added = resources.lessons.added_frames
        # So that a feature keeps its place when more frames are added.
        self._columns = np.flatnonzero([x not in added for x in resources.lexicon.frames])
        size = len(self._columns) + lessons.full_size + lessons.last_size + 1
        self.weights = torch.nn.Parameter(torch.zeros(len(self.names), size))

    def choices(
        self, sentences: Sequence[Sentence], rows: TargetRows, fits: torch.Tensor
    ) -> Iterator[tuple[int, list[tuple[str, float]]]]:
        """Rows, each with the frames and probabilities of its switches that are on, best first.

        A word's own switch overrules one for any word, and a later round overrules an earlier.
        """
        bearing = [self._bearing.get(x.lexical_unit or "", self._bearing[""]) for x in rows.frames]
        chosen = np.flatnonzero(list(map(len, bearing)))
        if not len(chosen):
            return
        # Shape: (chosen, switches)
        odds = (
            (self.features(sentences, rows, fits, chosen) @ self.weights.T).double().exp().tolist()
        )
        for row, by_id in zip(chosen.tolist(), odds, strict=True):
            on = [(self.names[id_], by_id[id_]) for id_ in bearing[row] if by_id[id_] > 1]
            on.sort(key=lambda each: (bool(each[0].unit), each[0].round, each[1]), reverse=True)
            yield row, [(name.frame, own / (1 + _of_rivals(name, on))) for name, own in on]

    def features(
        self,
        sentences: Sequence[Sentence],
        rows: TargetRows,
        fits: torch.Tensor,
        chosen: np.ndarray,
    ) -> torch.Tensor:
        """(chosen, features). `fits` (targets, frames) is how well each frame suits the context.

        Two uses of one sense remind the head of the same frames, even where it has none for them.
        """
        numbers = np.asarray(rows.sentence_numbers)[chosen]
        # Shapes: (chosen, 2, 1 + reach, full_size) and (chosen, 2, 1 + reach)
        states, places = self._states_around(sentences, numbers, rows.extents[chosen], _REACH)
        letters = np.zeros(places.shape)
        for row, number in enumerate(numbers):
            # A place outside the sentence is -1.
            letters[row] = np.array([*map(len, sentences[number].tokens), 0])[places[row]]
        content = np.minimum(letters[..., 1:] / _CONTENT_LETTERS, 1) ** 3
        weights = torch.from_numpy(content / np.sqrt(np.arange(1, 1 + _REACH))).to(states)
        parts = (
            take(fits.float(), chosen)[:, self._columns].softmax(dim=1).sqrt(),
            (states[:, :, 1:] * weights[..., None]).sum(dim=(1, 2)),
            states[:, :, 0, : self._last_size].sum(dim=1),
            states.new_ones(len(states), 1),
        )
        directions = map(torch.nn.functional.normalize, parts)
        return torch.cat([x * share**0.5 for x, share in zip(directions, _SHARES, strict=True)], 1)

    def set_weights(self, id_: int, weights: torch.Tensor, head_start: float) -> None:
        """`head_start` is added to the log odds of every use."""
        self.weights.data[id_] = weights
        self.weights.data[id_, -1] += head_start / _SHARES[-1] ** 0.5


def _of_rivals(name: Lesson, on: Sequence[tuple[Lesson, float]]) -> float:
    """The summed odds of the switches that were fitted in one softmax with this, and its own."""
    return sum(odds for other, odds in on if (other.unit, other.round) == (name.unit, name.round))
