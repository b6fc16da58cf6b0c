"""What `framesem adapt` adds to the heads' scores of the words and frames that it has taught."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from more_itertools import chunked

from framesem_allennlp.annotations import Sentence, Span
from framesem_allennlp.encoders.shared_pass import SharedPass
from framesem_allennlp.lexical.forms import fold
from framesem_allennlp.lexical.lesson_names import NEW_FRAME, SENSE, TARGET, WORD_CLASS, Lesson
from framesem_allennlp.lexical.target_index import Candidate
from framesem_allennlp.lexicon import NO_FRAME, split_unit_name
from framesem_allennlp.stages.resources import Resources
from framesem_allennlp.stages.target_rows import TargetRows

_REACH = 6  # How many tokens on each side of a target are its context
_CONTEXT_WEIGHT = 0.55
_LEAST_DEVIATION = 0.1  # Of the mean of all channels'


class Use(NamedTuple):
    """A lesson that bears on one of a head's scores."""

    lesson: int
    place: tuple[int, ...]
    """Of that score, in the head's tensor."""
    sentence: int
    target: Sequence[Span]


class WordLessons(torch.nn.Module):
    """A lesson is a linear function of a target in its context, and is added to one score.

    So the scores of all other words stay as they were. A model that was never adapted has no
    lessons and no weights here. Only release 0.2.0 taught lessons on frames.
    """

    def __init__(self, resources: Resources, encoder: SharedPass) -> None:
        super().__init__()
        self.names = resources.lessons.on_words
        self._encoder = encoder
        self.last_size, self.full_size = encoder.size, encoder.full_size
        self._ids = {lesson: id_ for id_, lesson in enumerate(self.names)}
        self._senses: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._classes: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self._new_frames: dict[int, int] = {}
        """The column of each lesson that bears on every target."""
        self.with_none = {x.unit for x in self.names if (x.kind, x.frame) == (SENSE, NO_FRAME)}
        """The units that were taught to evoke nothing in some contexts."""
        if not (self.names or resources.lessons.switches):
            return
        frames = resources.lexicon.frames
        columns = {NO_FRAME: len(frames)} | {name: column for column, name in enumerate(frames)}
        for (kind, unit, frame, _), id_ in self._ids.items():
            if kind == SENSE:
                self._senses[unit].append((id_, columns[frame]))
            elif kind == NEW_FRAME:
                self._new_frames[id_] = columns[frame]
        of_class = {x.unit: id_ for x, id_ in self._ids.items() if x.kind == WORD_CLASS}
        for form, units in resources.target_index(()).forms.items():
            for unit in units:
                if unit in of_class:
                    self._classes[form].append((of_class[unit], split_unit_name(unit)[1]))
        self.weights = torch.nn.Parameter(torch.zeros(len(self.names), 2 * encoder.full_size + 1))
        self.mean: torch.Tensor
        self.deviation: torch.Tensor
        self.register_buffer("mean", torch.zeros(encoder.full_size))
        self.register_buffer("deviation", torch.ones(encoder.full_size))

    def standardize(self, sentences: Sequence[Sentence]) -> None:
        """Learns the usual size of each channel, before the first lesson is learned."""
        states = torch.cat([self._encoder.at_every_token(x) for x in chunked(sentences, 32)])
        self.mean, deviation = states.mean(dim=0), states.std(dim=0, correction=0)
        self.deviation = deviation + _LEAST_DEVIATION * deviation.mean()

    def on_candidates(
        self,
        scores: torch.Tensor,
        sentences: Sequence[Sentence],
        candidates: Sequence[Sequence[Candidate]],
    ) -> torch.Tensor:
        """`scores`: (candidates,), for all the sentences' candidates in turn."""
        if not self.names:
            return scores
        flat = ((number, each) for number, found in enumerate(candidates) for each in found)
        uses = [
            Use(id_, (row,), number, each.target)
            for row, (number, each) in enumerate(flat)
            if (id_ := self.of_target(each.lexical_unit)) is not None
        ]
        return self._add(scores, sentences, uses)

    def on_word_classes(
        self, scores: torch.Tensor, sentences: Sequence[Sentence], columns: Mapping[str, int]
    ) -> torch.Tensor:
        """`scores`: (tokens, classes). `columns` has the class of each part of speech."""
        if not self._classes:
            return scores
        return self._add(scores, sentences, list(self.class_uses(sentences, columns)))

    def on_frames(
        self,
        scores: torch.Tensor,
        sentences: Sequence[Sentence],
        rows: TargetRows,
        scale: float = 1.0,
    ) -> torch.Tensor:
        """`scores`: (targets, frames), or (targets, frames + 1) with "none" last."""
        if not (self._senses or self._new_frames):
            return scores
        uses = [each for each in self._sense_uses(rows) if each.place[1] < scores.size(1)]
        scores = self._add(scores, sentences, uses, scale)
        if not self._new_frames:
            return scores
        features = self.features(sentences, rows.sentence_numbers, rows.extents)
        bonuses = scale * features @ self.weights[list(self._new_frames)].T
        columns = torch.tensor(list(self._new_frames.values()), device=scores.device)
        return scores.index_add(1, columns, bonuses.to(scores.dtype))

    def of_target(self, unit: str) -> int | None:
        return self._ids.get(Lesson(TARGET, unit))

    def class_uses(
        self, sentences: Sequence[Sentence], columns: Mapping[str, int]
    ) -> Iterator[Use]:
        tokens = ((n, *each) for n, x in enumerate(sentences) for each in enumerate(x.tokens))
        for row, (number, place, token) in enumerate(tokens):
            for id_, suffix in self._classes.get(fold(token), ()):
                yield Use(id_, (row, columns[suffix]), number, [(place, place + 1)])

    def _sense_uses(self, rows: TargetRows) -> Iterator[Use]:
        for row, (number, frame) in enumerate(zip(rows.sentence_numbers, rows.frames, strict=True)):
            for id_, column in self._senses.get(frame.lexical_unit or "", ()):
                yield Use(id_, (row, column), number, frame.target)

    def features(
        self, sentences: Sequence[Sentence], numbers: np.ndarray, extents: np.ndarray
    ) -> torch.Tensor:
        """The directions of the target and of its context, and a 1: (targets, 2 * full_size + 1).

        Shapes: `numbers` (targets,), of their sentences; `extents` (targets, 2).
        """
        states, places = self.states_around(sentences, numbers, extents, _REACH)
        nearness = (places[..., 1:] >= 0) / np.sqrt(np.arange(1, 1 + _REACH))
        weights = torch.from_numpy(nearness).to(states)
        parts = states[:, :, 0].sum(dim=1), (states[:, :, 1:] * weights[..., None]).sum(dim=(1, 2))
        target, context = map(torch.nn.functional.normalize, parts)
        return torch.cat(
            [target, _CONTEXT_WEIGHT * context, states.new_ones(len(states), 1)], dim=1
        )

    def states_around(
        self, sentences: Sequence[Sentence], numbers: np.ndarray, extents: np.ndarray, reach: int
    ) -> tuple[torch.Tensor, np.ndarray]:
        """Standardized states, outwards from each target's first token and from its last.

        Shape: (targets, 2, 1 + reach, full_size). Beside them are their places, or -1 for none.
        """
        steps = np.arange(1 + reach)
        places = np.stack([extents[:, :1] - steps, extents[:, 1:] - 1 + steps], axis=1)
        lengths = np.array([len(each.tokens) for each in sentences])[numbers, None, None]
        inside = places.clip(0, lengths - 1)
        states = self._encoder.at(sentences, numbers[:, None, None], inside)
        return (states.float() - self.mean) / self.deviation, np.where(inside == places, places, -1)

    def features_of(self, sentences: Sequence[Sentence], uses: Sequence[Use]) -> torch.Tensor:
        extents = np.array([(each.target[0][0], each.target[-1][1]) for each in uses])
        return self.features(sentences, np.array([each.sentence for each in uses]), extents)

    def _add(
        self,
        scores: torch.Tensor,
        sentences: Sequence[Sentence],
        uses: Sequence[Use],
        scale: float = 1.0,
    ) -> torch.Tensor:
        if not uses:
            return scores
        weights = self.weights[[each.lesson for each in uses]]
        bonuses = scale * (self.features_of(sentences, uses) * weights).sum(dim=1)
        places = torch.tensor([each.place for each in uses], device=scores.device).unbind(dim=1)
        return scores.index_put(places, bonuses.to(scores.dtype), accumulate=True)
