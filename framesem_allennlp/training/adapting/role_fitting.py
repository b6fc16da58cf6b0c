"""Fits the lessons on arguments, by the argument head's own loss."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import cycle, islice

import torch
from more_itertools import chunked

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.lexical.lesson_names import Lesson
from framesem_allennlp.pipeline.joint_model import JointModel
from framesem_allennlp.stages.stage import ARGUMENTS
from framesem_allennlp.training.adapting.examples import Example, Tokens

_BATCH_SIZE = 32
_LEAST_EPOCHS = 5
_MOST_HELD = 256  # Sentences whose states stay in memory


class RoleFitter:
    """Frames have their own lessons, so they learn apart, though a few may share each batch."""

    def __init__(
        self,
        model: JointModel,
        lessons: Collection[Lesson],
        examples: Sequence[Example],
        steps: int,
        learning_rate: float,
    ) -> None:
        self._model, self._steps, self._learning_rate = model, steps, learning_rate
        self._weights = list(model.labels.lessons.parameters())
        self._start = [each.detach().clone() for each in self._weights]
        self._examples = [
            x for x in examples if x.arguments and Lesson(ARGUMENTS, frame=x.frame or "") in lessons
        ]

    def fit(self, held_out: Collection[Tokens] = ()) -> None:
        """Sets the model's lessons, from all the examples but those of some sentences."""
        for weights, start in zip(self._weights, self._start, strict=True):
            weights.data = start.clone()
            weights.requires_grad_(True)
        head = self._model.stages()[ARGUMENTS].train()
        for group in _groups([each for each in self._examples if each.source not in held_out]):
            sentences = [_as_sentence(each) for each in random.sample(group, len(group))]
            batches = list(chunked(sentences, _BATCH_SIZE))
            steps = max(self._steps, _LEAST_EPOCHS * len(batches))
            optimizer = torch.optim.Adam(self._weights, self._learning_rate)
            schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.1, steps)
            with self._model.shared_pass.over(sentences[:_MOST_HELD]):
                for batch in islice(cycle(batches), steps):
                    optimizer.zero_grad()
                    head.loss(head.score(batch), batch).backward()
                    optimizer.step()
                    schedule.step()
        head.eval()
        for weights in self._weights:
            weights.requires_grad_(False)


def _groups(examples: Sequence[Example]) -> Iterator[list[Example]]:
    """As many frames as fit one batch, or one frame that needs several."""
    by_frame = defaultdict(list)
    for each in examples:
        by_frame[each.frame].append(each)
    group: list[Example] = []
    for own in sorted(by_frame.values(), key=len):
        if group and len(group) + len(own) > _BATCH_SIZE:
            yield group
            group = []
        group += own
    if group:
        yield group


def _as_sentence(example: Example) -> Sentence:
    """For a scaffold, the arguments are the constituents."""
    spans = frozenset(span for each in example.arguments for span in each.spans)
    return Sentence(example.tokens, (example.as_frame(),), constituents=spans)
