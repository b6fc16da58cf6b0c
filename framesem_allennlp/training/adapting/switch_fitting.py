"""Fits the switches that give a taught sense to the uses that are like its examples."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.lexical.lesson_names import Lesson
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.pipeline.joint_model import JointModel
from framesem_allennlp.stages.stage import FRAMES
from framesem_allennlp.training.adapting.examples import Example, Tokens
from framesem_allennlp.training.adapting.regression import Bearing, Choice, solve

# The weight of all a word's replayed uses, beside 1 for all its examples. The head itself finds
# many uses of a sense that it knows, and a sense that the user lists is likely a common one.
_AGAINST_KNOWN, _AGAINST_SHOWN, _AGAINST_LISTED = 1.33, 0.67, 0.4
# In log odds. New sentences score lower than the examples that a word's switch was fitted to.
# A switch for any word meets far more words that it should leave alone than it was shown.
_WORD_HEAD_START, _ANY_WORD_HEAD_START = 0.5, -3.0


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
        self._ids: dict[str, dict[str, int]] = {}
        self._against: dict[str, float] = {}
        for id_, name in enumerate(self._module.names):
            if name in lessons:
                self._ids.setdefault(name.unit, {})[name.frame] = id_
                share = (
                    _AGAINST_LISTED
                    if name.frame in declared.frames_of(name.unit)
                    else _AGAINST_SHOWN
                )
                share = _AGAINST_KNOWN if name.frame in old.frames_of(name.unit) else share
                self._against[name.unit] = min(share, self._against.get(name.unit, share))
        self._read: list[tuple[Example, torch.Tensor]] = []

    def add(self, sentences: Sequence[Sentence]) -> None:
        """Takes a batch from `in_batches`."""
        if self._ids:
            scores = self._head.score(sentences)
            rows, every = scores.rows, np.arange(len(scores.rows.frames))
            features = self._module.features(sentences, rows, self._head.fits(scores), every)
            self._read += zip((x.extra["example"] for x in rows.frames), features, strict=True)

    def fit(self, held_out: Collection[Tokens] = ()) -> None:
        """Sets the model's new switches, from all the examples but those of some sentences."""
        kept = [each for each in self._read if each[0].source not in held_out]
        of_words = [id_ for unit, ids in self._ids.items() if unit for id_ in ids.values()]
        self._set(of_words, list(self._balanced(kept)), [], _WORD_HEAD_START)
        if shared := self._ids.get(""):
            choices = [_choice(*each, shared)._replace(lessons=[]) for each in kept]
            self._set(list(shared.values()), choices, _bearing(shared), _ANY_WORD_HEAD_START)

    def _set(
        self, ids: list[int], choices: list[Choice], on_all: Bearing, head_start: float
    ) -> None:
        if ids:
            fitted = solve(choices, on_all, self._module.weights.shape, self._penalty)
            self._module.set_weights(ids, fitted[ids], head_start)

    def _balanced(self, read: Sequence[tuple[Example, torch.Tensor]]) -> Iterator[Choice]:
        """So how far a sense reaches does not depend on how common its word is in the replay."""
        own = [(example, features) for example, features in read if example.unit in self._ids]
        taught: Counter[str] = Counter()
        replayed: Counter[str] = Counter()
        for example, _ in own:
            if example.frame is None or example.frame in self._ids[example.unit]:
                (taught if example.frame else replayed)[example.unit] += example.weight
        for example, features in own:
            unit, weight = example.unit, example.weight
            if example.frame is None:
                weight *= self._against[unit] * taught[unit] / replayed[unit]
            yield _choice(replace(example, weight=weight), features, self._ids[unit])


def _choice(example: Example, features: torch.Tensor, ids: dict[str, int]) -> Choice:
    """`ids` has the switch of each frame on offer."""
    wanted = torch.zeros(1 + len(ids))
    wanted[1 + list(ids).index(example.frame) if example.frame in ids else 0] = 1
    return Choice(example, features, torch.zeros_like(wanted), wanted, _bearing(ids))


def _bearing(ids: dict[str, int]) -> Bearing:
    return [(id_, option) for option, id_ in enumerate(ids.values(), start=1)]
