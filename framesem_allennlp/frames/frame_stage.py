"""Frame identification over any encoder: a softmax over the lexical unit's frames (Eq. 20)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from overrides import overrides

from framesem_allennlp.annotations import Frame, Sentence
from framesem_allennlp.frames.decoding import FrameColumns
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
        self._columns = FrameColumns(self.lexicon)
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
        gold_ids = [self._columns.ids[frame.frame or ""] for frame in rows.frames]
        allowed = self._columns.listed(rows.frames, self.lexicon)
        # Annotators sometimes give a unit a frame that the lexicon does not list for it.
        allowed[np.arange(len(gold_ids)), gold_ids] = True
        gold = torch.tensor(gold_ids, device=frames.device)
        among_own = torch.nn.functional.cross_entropy(masked(frames, ~allowed), gold)
        without_unit = self._score_frames(in_context, torch.full_like(gold[:1], UNKNOWN))
        return among_own + self._open_weight * torch.nn.functional.cross_entropy(without_unit, gold)

    @overrides(check_signature=False)
    def decode(self, scores: FrameScores, sentences: Sequence[Sentence]) -> list[Sentence]:
        return scores.rows.with_frames(self._best_listed(scores))

    @overrides(check_signature=False)
    def combine(self, members: Sequence[FrameScores]) -> FrameScores:
        return members[0]._replace(frames=mean_scores([each.frames for each in members]))

    def _best_listed(self, scores: FrameScores) -> Iterator[Frame]:
        rows, _, frames = scores
        listed = masked(frames, ~self._columns.listed(rows.frames, self.lexicon))
        return self._columns.best(rows.frames, listed, self.calibration)
