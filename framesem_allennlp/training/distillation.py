"""Has a joint model with open heads label sentences for a student (Hinton et al. 2015)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch

from framesem_allennlp.annotations import Frame, Sentence
from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.frames.open_head import OpenFrameHead
from framesem_allennlp.lexicon import NO_FRAME
from framesem_allennlp.pipeline.cascade import run_cascade
from framesem_allennlp.pipeline.joint_model import JointModel
from framesem_allennlp.stages.archived_model import ArchivedModel
from framesem_allennlp.stages.stage import ARGUMENTS, FRAMES, TARGETS
from framesem_allennlp.stages.taught import TaughtSentence
from framesem_allennlp.targets.open_head import OpenTargetHead
from framesem_allennlp.targets.word_classes import CLASSES

_MOST_FRAMES = 6
_LEAST_CHANCE = 0.01


class Teacher:
    """`sample` is some typical sentences, whose states give the `size` principal components."""

    def __init__(self, model: ArchivedModel, sample: Sequence[tuple[str, ...]], size: int) -> None:
        stages = model.stages()
        targets, frames = stages.get(TARGETS), stages.get(FRAMES)
        if not (
            isinstance(model, JointModel)
            and isinstance(targets, OpenTargetHead)
            and isinstance(frames, OpenFrameHead)
        ):
            raise ArchiveError("A teacher must be a joint model with the open heads.")
        self._model, self._targets, self._frames = model, targets, frames
        self._arguments = stages[ARGUMENTS]
        self._names = [*model.lexicon.frames, NO_FRAME]

        states = torch.cat([self._states([Sentence(tokens)]) for tokens in sample])
        self._mean, spread = states.mean(dim=0), states.std(dim=0)
        variances, axes = torch.linalg.eigh(((states - self._mean) / spread).T.cov())
        variances, axes = variances[-size:], axes[:, -size:]
        # Half way to equal variances, so that the few largest components do not take all the loss
        scales = variances**-0.25 / variances.sqrt().mean().sqrt()
        self._components = axes * scales / spread[:, None]

    def label(self, sentences: Sequence[tuple[str, ...]]) -> list[TaughtSentence]:
        """A sentence in which the teacher finds no candidate is left out."""
        labelled = self._model.run_stages(self._label_batch, [Sentence(x) for x in sentences])
        return [each for each in labelled if isinstance(each, TaughtSentence) and each.frames]

    def _label_batch(self, batch: list[Sentence]) -> list[Sentence]:
        listed = run_cascade({TARGETS: self._targets, FRAMES: self._frames}, batch)
        batch = [replace(each, labelling="open") for each in batch]
        scores = self._targets.score(batch)
        candidates = self._targets.decode(scores, batch)
        chances = self._chances(candidates)
        by_target = [{x.target: next(chances) for x in each.frames or ()} for each in candidates]

        def best_frames(number: int) -> tuple[Frame, ...]:
            return tuple(
                Frame(x.target, next(iter(by_target[number][x.target])), x.lexical_unit)
                for x in candidates[number].frames or ()
            )

        framed = [replace(each, frames=best_frames(number)) for number, each in enumerate(batch)]
        ends = np.cumsum([len(each.tokens) for each in batch])[:-1]
        classes = np.split(scores.classes.argmax(dim=-1).cpu().numpy(), ends)
        states = (self._states(batch) - self._mean) @ self._components
        return [
            TaughtSentence(
                sentence.tokens,
                sentence.frames,
                tuple(CLASSES[id_] for id_ in classes[number]),
                labelling="open",
                chances=by_target[number],
                listed=listed[number].frames or (),
                states=components,
            )
            for number, (sentence, components) in enumerate(
                zip(self._with_arguments(framed), np.split(states.cpu().numpy(), ends), strict=True)
            )
        ]

    def _chances(self, candidates: list[Sentence]) -> Iterator[dict[str, float]]:
        """For each target in turn, its likeliest frames in order."""
        if not any(each.frames for each in candidates):
            return
        chances = self._frames.odds(self._frames.score(candidates), "open").softmax(dim=-1)
        values, ids = chances.topk(min(_MOST_FRAMES, len(self._names)))
        values = values * (values >= values[:, :1] * _LEAST_CHANCE)
        values = values / values.sum(dim=-1, keepdim=True)
        for row, row_ids in zip(values.tolist(), ids.tolist(), strict=True):
            yield {self._names[id_]: round(x, 3) for x, id_ in zip(row, row_ids, strict=True) if x}

    def _with_arguments(self, sentences: list[Sentence]) -> list[Sentence]:
        def evokes(frame: Frame) -> bool:
            return frame.frame != NO_FRAME

        return run_cascade({ARGUMENTS: self._arguments}, sentences, is_wanted=evokes)

    @torch.no_grad()
    def _states(self, sentences: Sequence[Sentence]) -> torch.Tensor:
        return self._model.shared_pass.at_every_token(sentences)
