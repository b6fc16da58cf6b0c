"""Fits the switches that give a taught sense to the uses that are like its examples."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.lexical.lesson_names import Lesson
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.pipeline.joint_model import JointModel
from framesem_allennlp.stages.stage import FRAMES
from framesem_allennlp.training.adapting.earlier_examples import Seen, read_earlier, write_earlier
from framesem_allennlp.training.adapting.examples import Example, Tokens
from framesem_allennlp.training.adapting.regression import Bearing, Choice, solve

# The weight of all a word's replayed uses, beside 1 for all its examples. The head itself finds
# many uses of a sense that it knows, and a sense that the user lists is likely a common one.
_AGAINST_KNOWN, _AGAINST_SHOWN, _AGAINST_LISTED = 1.33, 0.67, 0.4
# In log odds. New sentences score lower than the examples that a word's switch was fitted to.
# A switch for any word meets far more words that it should leave alone than it was shown.
_HEAD_START, _ANY_WORD_HEAD_START, _OFF = 0.5, -3.0, -10.0


class SwitchFitter:
    """Reads the examples once, and can then fit any part of them in a moment.

    A word's switches compete in one softmax, and so do those for any word. Option 0 of each is to
    leave the head's answer as it is.
    """

    def __init__(
        self,
        model: JointModel,
        lessons: Collection[Lesson],
        old: Lexicon,
        declared: Lexicon,
        penalty: float,
    ) -> None:
        """`declared` is the old lexicon with the user's own, but without the examples' senses."""
        self._head, self._module, self._penalty = model.stages()[FRAMES], model.switches, penalty
        self._old, self._declared = old, declared
        self._ids: dict[str, dict[str, int]] = {}
        for id_, name in enumerate(self._module.names):
            if name in lessons:
                self._ids.setdefault(name.unit, {})[name.frame] = id_
        self._any_word = self._ids.pop("", {})
        self._seen: list[Seen] = []
        self.left_off: list[tuple[str, str]] = []
        """The units and frames of the switches that the last fit had nothing to learn from."""

    def add(self, sentences: Sequence[Sentence]) -> None:
        """Takes a batch from `in_batches`."""
        if self._ids or self._any_word:
            scores = self._head.score(sentences)
            rows, every = scores.rows, np.arange(len(scores.rows.frames))
            features = self._module.features(sentences, rows, self._head.fits(scores), every)
            self._seen += zip((x.extra["example"] for x in rows.frames), features, strict=True)

    def join_earlier_rounds(self, run: Path) -> None:
        """Takes their examples from the run's folder, and leaves this round's beside them."""
        if self._ids:
            size = self._module.weights.size(1)
            own = [each for each in self._seen if each[0].place and each[0].unit in self._ids]
            earlier = read_earlier(run, own, size)
            write_earlier(run, earlier + own, size)
            self._seen += earlier

    def fit(self, held_out: Collection[Tokens] = ()) -> None:
        """Sets the model's new switches, from all the examples but those of some sentences."""
        kept = [each for each in self._seen if each[0].source not in held_out]
        by_unit: dict[str, list[Seen]] = defaultdict(list)
        for each in kept:
            by_unit[each[0].unit].append(each)
        choices = [x for unit in self._ids for x in self._balanced(unit, by_unit[unit])]
        starts = {
            id_: self._head_start(unit, frame, [x for x, _ in by_unit[unit] if x.frame == frame])
            for unit, ids in self._ids.items()
            for frame, id_ in ids.items()
        }
        self._set(starts, choices, [])
        self.left_off = [self._module.names[id_][1:3] for id_, x in starts.items() if x == _OFF]
        if self._any_word:
            choices = [_choice(*each, self._any_word)._replace(lessons=[]) for each in kept]
            starts = dict.fromkeys(self._any_word.values(), _ANY_WORD_HEAD_START)
            self._set(starts, choices, _bearing(self._any_word))

    def _set(self, head_starts: dict[int, float], choices: list[Choice], on_all: Bearing) -> None:
        if head_starts:
            fitted = solve(choices, on_all, self._module.weights.shape, self._penalty)
            for id_, head_start in head_starts.items():
                self._module.set_weights(id_, fitted[id_], head_start)

    def _head_start(self, unit: str, frame: str, examples: Sequence[Example]) -> float:
        """Without the user's own examples, only a word that had no frame is freely given one."""
        is_new_word = frame in self._declared.frames_of(unit) and not self._old.frames_of(unit)
        if is_new_word or any(each.place for each in examples):
            return _HEAD_START
        return 0 if examples else _OFF

    def _balanced(self, unit: str, seen: Sequence[Seen]) -> Iterator[Choice]:
        """So how far a sense reaches does not depend on how common its word is in the replay."""
        ids = self._ids[unit]
        taught = sum(x.weight for x, _ in seen if x.frame in ids)
        replayed = sum(x.weight for x, _ in seen if x.frame is None)
        against = taught * min(self._against(unit, frame) for frame in ids)
        for example, features in seen:
            weight = example.weight * (against / replayed if example.frame is None else 1)
            yield _choice(replace(example, weight=weight), features, ids)

    def _against(self, unit: str, frame: str) -> float:
        if frame in self._old.frames_of(unit):
            return _AGAINST_KNOWN
        return _AGAINST_LISTED if frame in self._declared.frames_of(unit) else _AGAINST_SHOWN


def _choice(example: Example, features: torch.Tensor, ids: dict[str, int]) -> Choice:
    """`ids` has the switch of each frame on offer."""
    wanted = torch.zeros(1 + len(ids))
    wanted[1 + list(ids).index(example.frame) if example.frame in ids else 0] = 1
    return Choice(example, features, torch.zeros_like(wanted), wanted, _bearing(ids))


def _bearing(ids: dict[str, int]) -> Bearing:
    return [(id_, option) for option, id_ in enumerate(ids.values(), start=1)]
