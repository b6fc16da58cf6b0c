"""Fits the lessons that make a taught word a target, with the right unit and part of speech."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import torch

from framesem_allennlp.annotations import Sentence, positions
from framesem_allennlp.encoders.word_lessons import Use
from framesem_allennlp.kernels.backend import MASKED
from framesem_allennlp.lexical.lesson_names import Lesson
from framesem_allennlp.lexicon import NO_FRAME, Lexicon, split_unit_name
from framesem_allennlp.pipeline.joint_model import JointModel
from framesem_allennlp.stages.stage import TARGETS
from framesem_allennlp.targets.open_head import CLASS_OF_SUFFIX, OpenTargetScores
from framesem_allennlp.targets.target_stage import TargetScores
from framesem_allennlp.training.adapting.examples import Example, Tokens
from framesem_allennlp.training.adapting.regression import Bearing, Choice, solve

# A constant is penalised far less than a weight, so what holds for all examples holds everywhere.
_BIAS_SCALE = 3.0
# In log odds: the least, and a share of how far behind an example starts.
_NEW_FRAME_MARGIN, _CORRECTION_MARGIN = (0.4, 0.7), (0.0, 0.1)
_RULED_OUT = -1e4


class TargetFitter:
    """Runs the target head over the examples once. It can then fit any part of them in a moment."""

    def __init__(
        self, model: JointModel, lessons: Collection[Lesson], old: Lexicon, penalty: float
    ) -> None:
        self._model, self._old, self._penalty = model, old, penalty
        self._module = model.lessons
        self._learned = {id_ for id_, name in enumerate(self._module.names) if name in lessons}
        self._start = self._module.weights.clone() if self._learned else torch.zeros(0)
        self._choices: list[Choice] = []

    def add(self, sentences: Sequence[Sentence]) -> None:
        """Takes a batch from `in_batches`."""
        if not self._learned:
            return
        scores = self._model.stages()[TARGETS].score(sentences)
        if isinstance(scores, OpenTargetScores):
            self._choices += self._class_choices(scores.classes, sentences)
            scores = scores.listed
        self._choices += self._candidate_choices(scores, sentences)

    def fit(self, held_out: Collection[Tokens] = ()) -> None:
        """Sets the model's lessons, from all the examples but those of some sentences."""
        if not self._learned:
            return
        scale = torch.ones(self._start.size(1))
        scale[-1] = _BIAS_SCALE
        kept = [
            each._replace(features=each.features * scale)
            for each in self._choices
            if each.example.source not in held_out
        ]
        change = solve(kept, [], self._start.shape, self._penalty)
        self._module.weights.data = self._start + change * scale

    def _candidate_choices(
        self, scores: TargetScores, sentences: Sequence[Sentence]
    ) -> Iterator[Choice]:
        """Option 0 is that the tokens are no target."""
        for (number, target, units), odds in zip(*scores, strict=True):
            ids = [(self._module.of_target(x), option) for option, x in enumerate(units, start=1)]
            own = [(id_, option) for id_, option in ids if id_ is not None and id_ in self._learned]
            frames = (sentences[number].frames or ()) if own else ()
            near = [x for x in frames if not set(positions(x.target)).isdisjoint(positions(target))]
            if not near:
                continue
            frame = min(near, key=lambda x: x.target != target)
            example: Example = frame.extra["example"]
            features = self._module.features_of(sentences, [Use(0, (), number, target)])[0]
            # Where a target evokes nothing, its switch says so.
            if example.frame is None or (example.frame == NO_FRAME and frame.target == target):
                new = [n for n, x in enumerate(units, start=1) if not self._old.frames_of(x)]
                yield from _kept(example, features, odds, new, own)
            elif frame.target != target:
                yield from self._taught(example, features, odds, 0, own)
            elif example.unit in units:
                yield from self._taught(example, features, odds, 1 + units.index(example.unit), own)

    def _class_choices(self, odds: torch.Tensor, sentences: Sequence[Sentence]) -> Iterator[Choice]:
        by_row = _by_row(self._module.class_uses(sentences, CLASS_OF_SUFFIX), self._learned)
        for row, uses in by_row.items():
            own = [(each.lesson, each.place[1]) for each in uses]
            for frame in sentences[uses[0].sentence].frames or ():
                if frame.target == tuple(uses[0].target):
                    example: Example = frame.extra["example"]
                    features = self._module.features_of(sentences, uses[:1])[0]
                    option = CLASS_OF_SUFFIX.get(split_unit_name(example.unit)[1])
                    if example.frame in (None, NO_FRAME) or option is None:
                        yield from _kept(example, features, odds[row], [], own)
                    else:
                        yield from self._taught(example, features, odds[row], option, own)

    def _taught(
        self,
        example: Example,
        features: torch.Tensor,
        odds: torch.Tensor,
        option: int,
        own: Bearing,
    ) -> Iterator[Choice]:
        """A new sentence gets only a part of what a lesson gives its examples. So those must win
        by a margin, which grows with how far behind they start.
        """
        wanted = torch.zeros_like(odds)
        wanted[option] = 1
        if odds[option] > _RULED_OUT:
            is_correction = example.frame == NO_FRAME or example.frame in self._old.frames
            least, share = _CORRECTION_MARGIN if is_correction else _NEW_FRAME_MARGIN
            behind = float(odds.masked_fill(wanted > 0, MASKED).logsumexp(dim=0) - odds[option])
            margin = least + share * max(0, behind) * (example.source == example.tokens)
            yield Choice(example, features, odds - margin * wanted, wanted, own)


def _by_row(uses: Iterator[Use], learned: Collection[int]) -> dict[int, list[Use]]:
    by_row = defaultdict(list)
    for each in uses:
        if each.lesson in learned:
            by_row[each.place[0]].append(each)
    return by_row


def _kept(
    example: Example, features: torch.Tensor, odds: torch.Tensor, new: list[int], own: Bearing
) -> Iterator[Choice]:
    """The probabilities stay as they were before the `new` options were added."""
    before = odds.clone()
    before[new] = MASKED
    if before.max() > _RULED_OUT:
        yield Choice(example, features, odds, before.softmax(dim=0), own)
