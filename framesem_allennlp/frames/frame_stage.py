"""Frame identification over any encoder: a softmax over the lexical unit's frames (Eq. 20)."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from overrides import overrides

from framesem_allennlp.annotations import Frame, Sentence
from framesem_allennlp.kernels.backend import masked
from framesem_allennlp.stages.embeddings import UNKNOWN, drop_ids
from framesem_allennlp.stages.resources import Resources
from framesem_allennlp.stages.sentence_field import LEXICAL_UNITS
from framesem_allennlp.stages.stage import FRAMES, Stage, mean_scores
from framesem_allennlp.stages.target_rows import TargetRows


class FrameScores(NamedTuple):
    rows: TargetRows
    in_context: torch.Tensor
    """The target's part of the hidden layer. (targets, hidden_size)"""
    frames: torch.Tensor
    """nu. (targets, frames)"""


class FrameStage(Stage[FrameScores]):
    """A unit outside the lexicon gets a softmax over all frames."""

    stage = FRAMES
    metric_names = ("frame_accuracy", "frames_exact", "frames_partial")

    def __init__(
        self,
        vocab: Vocabulary,
        serialization_dir: str,
        resources: Lazy[Resources],
        unit_dropout: float,
        open_weight: float,
    ) -> None:
        super().__init__(vocab, resources, serialization_dir)
        self._names = list(self.lexicon.frames)
        self._frame_ids = {name: id_ for id_, name in enumerate(self._names)}
        self._unit_ids = vocab.get_token_to_index_vocabulary(LEXICAL_UNITS)
        self._unit_dropout = unit_dropout
        self._open_weight = open_weight

    def _encode_targets(self, sentences: Sequence[Sentence], rows: TargetRows) -> torch.Tensor:
        """Each target in its context, as (targets, hidden_size)."""
        raise NotImplementedError

    def _score_frames(self, in_context: torch.Tensor, unit_ids: torch.Tensor) -> torch.Tensor:
        """A score for every frame, as (targets, frames)."""
        raise NotImplementedError

    @overrides(check_signature=False)
    def score(self, sentences: Sequence[Sentence]) -> FrameScores:
        rows = TargetRows(sentences)
        in_context = self._encode_targets(sentences, rows)
        unit_ids = torch.tensor(
            [self._unit_ids.get(frame.lexical_unit or "", UNKNOWN) for frame in rows.frames],
            device=in_context.device,
        )
        if self.training:
            unit_ids = drop_ids(unit_ids, self._unit_dropout)
        return FrameScores(rows, in_context, self._score_frames(in_context, unit_ids))

    @overrides(check_signature=False)
    def loss(self, scores: FrameScores, sentences: Sequence[Sentence]) -> torch.Tensor:
        rows, in_context, frames = scores
        gold_ids = [self._frame_ids[frame.frame or ""] for frame in rows.frames]
        allowed = self._allowed(rows.frames)
        # Annotators sometimes give a unit a frame that the lexicon does not list for it.
        allowed[np.arange(len(gold_ids)), gold_ids] = True
        gold = torch.tensor(gold_ids, device=frames.device)
        among_own = torch.nn.functional.cross_entropy(masked(frames, ~allowed), gold)
        without_unit = self._score_frames(in_context, torch.full_like(gold[:1], UNKNOWN))
        return among_own + self._open_weight * torch.nn.functional.cross_entropy(without_unit, gold)

    @overrides(check_signature=False)
    def decode(self, scores: FrameScores, sentences: Sequence[Sentence]) -> list[Sentence]:
        rows, _, frames = scores
        # Eq. 20
        probabilities = masked(frames, ~self._allowed(rows.frames)).softmax(-1)
        best, ids = probabilities.max(dim=-1)
        chances = map(self.calibration, best.tolist())
        return rows.with_frames(
            # A target that was itself predicted brings its own probability.
            replace(frame, frame=self._names[id_], arguments=(), score=chance * (frame.score or 1))
            for frame, chance, id_ in zip(rows.frames, chances, ids.tolist(), strict=True)
        )

    @overrides(check_signature=False)
    def combine(self, members: Sequence[FrameScores]) -> FrameScores:
        return members[0]._replace(frames=mean_scores([each.frames for each in members]))

    def _allowed(self, frames: Sequence[Frame]) -> np.ndarray:
        """Which frames each target may evoke (the paper's F_l), as (targets, frames)."""
        allowed = np.zeros((len(frames), len(self._names)), dtype=np.bool_)
        for row, frame in enumerate(frames):
            listed = self.lexicon.frames_of(frame.lexical_unit or "")
            allowed[row, self._ids_of(listed) or self._ids_of(self.lexicon.frames)] = True
        return allowed

    def _ids_of(self, names: Iterable[str]) -> list[int]:
        # A stage that is lent to another archive has that archive's lexicon, with other frames.
        return [self._frame_ids[name] for name in names if name in self._frame_ids]
