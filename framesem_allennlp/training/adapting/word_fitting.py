"""Fits the lessons on words. The heads are frozen, so this is a logistic regression."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import torch
from torch.nn.utils.rnn import pad_sequence

from framesem_allennlp.annotations import Sentence, positions
from framesem_allennlp.encoders.word_lessons import Use
from framesem_allennlp.kernels.backend import MASKED
from framesem_allennlp.lexical.lesson_names import NEW_FRAME, SENSE, Lesson
from framesem_allennlp.lexicon import NO_FRAME, Lexicon, split_unit_name
from framesem_allennlp.pipeline.joint_model import JointModel
from framesem_allennlp.stages.stage import FRAMES, TARGETS
from framesem_allennlp.targets.open_head import CLASS_OF_SUFFIX, OpenTargetScores
from framesem_allennlp.targets.target_stage import TargetScores
from framesem_allennlp.training.adapting.examples import Example, Tokens, in_batches

_ITERATIONS = 40
# A constant is penalised far less than a weight, so what holds for all examples holds everywhere.
_BIAS_SCALE = 3.0
# In log odds: the least, and a share of how far behind an example starts.
_NEW_FRAME_MARGIN, _CORRECTION_MARGIN = (0.4, 0.7), (0.0, 0.1)
_RULED_OUT = -1e4

_Lessons = list[tuple[int, int]]
"""Each lesson that bears on a choice, with the option whose score it moves."""


class _Choice(NamedTuple):
    """One softmax of a head, on one example."""

    example: Example
    features: torch.Tensor
    odds: torch.Tensor
    """(options,): the scores before these lessons."""
    wanted: torch.Tensor
    """(options,): the probabilities to learn."""
    lessons: _Lessons


class WordFitter:
    """Runs the heads over the examples once. It can then fit any part of them in a moment."""

    def __init__(
        self, model: JointModel, lessons: Collection[Lesson], old: Lexicon, penalty: float
    ) -> None:
        self._model, self._old, self._penalty = model, old, penalty
        self._module = model.lessons
        self._start = self._module.weights.clone() if self._module.names else torch.zeros(0)
        self._learned = {id_ for id_, name in enumerate(self._module.names) if name in lessons}
        # The frame head's options are the frames that have lessons, and one for all the others.
        self._frames = sorted({x.frame for x in lessons if x.kind in (SENSE, NEW_FRAME)})
        self._on_all = [
            (id_, self._frames.index(name.frame))
            for id_, name in enumerate(self._module.names)
            if name.kind == NEW_FRAME and id_ in self._learned
        ]
        self._of_frames: list[_Choice] = []
        self._of_targets: list[_Choice] = []

    def add(self, of_taught_words: Sequence[Example], of_others: Sequence[Example]) -> None:
        if self._learned:
            in_batches(self._model, of_taught_words, self._add_frames_and_targets)
            in_batches(self._model, of_others, self._add_frames)

    def fit(self, held_out: Collection[Tokens] = ()) -> None:
        """Sets the model's lessons, from all the examples but those of some sentences."""
        if not self._learned:
            return
        change = torch.zeros_like(self._start)
        for choices, on_all in ((self._of_frames, self._on_all), (self._of_targets, [])):
            if kept := [each for each in choices if each.example.source not in held_out]:
                change += _solve(kept, on_all, self._start.shape, self._penalty)
        self._module.weights.data = self._start + change

    def _add_frames(self, sentences: list[Sentence]) -> None:
        self._of_frames += self._frame_choices(sentences)

    def _add_frames_and_targets(self, sentences: list[Sentence]) -> None:
        self._add_frames(sentences)
        scores = self._model.stages()[TARGETS].score(sentences)
        if isinstance(scores, OpenTargetScores):
            self._of_targets += self._class_choices(scores.classes, sentences)
            scores = scores.listed
        self._of_targets += self._candidate_choices(scores, sentences)

    def _frame_choices(self, sentences: list[Sentence]) -> Iterator[_Choice]:
        """An open head chooses in two ways: by default, and by the lexicon's convention."""
        head = self._model.stages()[FRAMES]
        scores = head.score(sentences)
        rows, names = scores.rows, [*self._model.lexicon.frames, NO_FRAME]
        columns = [names.index(frame) for frame in self._frames]
        uses = _by_row(self._module.sense_uses(rows), self._learned)
        features = self._module.features(sentences, rows.sentence_numbers, rows.extents)
        ways = [head.odds(scores, "open")]
        ways += [head.odds(scores, "listed")] if ways[0].size(1) == len(names) else []
        for is_by_convention, odds in enumerate(ways):
            odds = torch.nn.functional.pad(odds, (0, len(names) - odds.size(1)), value=MASKED)
            rest = odds.index_fill(1, torch.tensor(columns, dtype=torch.long), MASKED)
            odds = torch.cat([odds[:, columns], rest.logsumexp(dim=1, keepdim=True)], dim=1)
            for row, frame in enumerate(rows.frames):
                example: Example = frame.extra["example"]
                own = [(x.lesson, columns.index(x.place[1])) for x in uses[row]]
                if not own and (is_by_convention or not self._on_all):
                    continue
                if example.frame is None:
                    known = (*self._old.frames_of(example.unit), NO_FRAME)
                    new = [x for _, x in own + self._on_all if self._frames[x] not in known]
                    yield from _kept(example, features[row], odds[row], new, own)
                else:
                    option = (*self._frames, example.frame).index(example.frame)
                    yield from self._taught(example, features[row], odds[row], option, own)

    def _candidate_choices(
        self, scores: TargetScores, sentences: list[Sentence]
    ) -> Iterator[_Choice]:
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
            if example.frame is None:
                new = [n for n, x in enumerate(units, start=1) if not self._old.frames_of(x)]
                yield from _kept(example, features, odds, new, own)
            elif frame.target != target or example.frame not in self._model.lexicon.frames:
                yield from self._taught(example, features, odds, 0, own)
            elif example.unit in units:
                yield from self._taught(example, features, odds, 1 + units.index(example.unit), own)

    def _class_choices(self, odds: torch.Tensor, sentences: list[Sentence]) -> Iterator[_Choice]:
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
        own: _Lessons,
    ) -> Iterator[_Choice]:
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
            yield _Choice(example, features, odds - margin * wanted, wanted, own)


def _by_row(uses: Iterator[Use], learned: Collection[int]) -> dict[int, list[Use]]:
    by_row = defaultdict(list)
    for each in uses:
        if each.lesson in learned:
            by_row[each.place[0]].append(each)
    return by_row


def _kept(
    example: Example, features: torch.Tensor, odds: torch.Tensor, new: list[int], own: _Lessons
) -> Iterator[_Choice]:
    """The probabilities stay as they were before the `new` options were added."""
    before = odds.clone()
    before[new] = MASKED
    if before.max() > _RULED_OUT:
        yield _Choice(example, features, odds, before.softmax(dim=0), own)


def _solve(
    choices: Sequence[_Choice],
    on_all: _Lessons,
    shape: torch.Size,
    penalty: float,
) -> torch.Tensor:
    """The change in the lessons' weights that has the least loss. `on_all` bear on every choice."""
    scale = torch.ones(shape[1])
    scale[-1] = _BIAS_SCALE
    # Shapes: (choices, features), and then (choices, options)
    features = torch.stack([each.features for each in choices]) * scale
    odds = pad_sequence([each.odds for each in choices], batch_first=True, padding_value=MASKED)
    wanted = pad_sequence([each.wanted for each in choices], batch_first=True)
    wanted *= torch.tensor([each.example.weight for each in choices]).unsqueeze(1)
    uses = [(row, *use) for row, each in enumerate(choices) for use in each.lessons]
    rows, ids, options = torch.tensor(uses, dtype=torch.long).reshape(-1, 3).T
    all_ids, all_options = torch.tensor(on_all, dtype=torch.long).reshape(-1, 2).T
    used, places = torch.cat([ids, all_ids]).unique(return_inverse=True)
    of_uses = features[rows]
    change = torch.zeros(len(used), shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS(
        [change], max_iter=_ITERATIONS, history_size=8, line_search_fn="strong_wolfe"
    )

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        own, shared = change.index_select(0, places).split([len(ids), len(all_ids)])
        scores = odds.index_put((rows, options), (of_uses * own).sum(dim=1), accumulate=True)
        scores = scores.index_add(1, all_options, features @ shared.T)
        total = penalty / 2 * change.square().sum() - (wanted * scores.log_softmax(dim=1)).sum()
        total.backward()
        return total

    if len(used):
        optimizer.step(loss)
    return torch.zeros(shape).index_copy(0, used, change.detach() * scale)
