"""The joint model's frame stage, which adds a few small layers to the shared encoder."""

from collections.abc import Sequence
from typing import Any

import torch
from overrides import overrides

from framesem_allennlp.annotations import Labelling, Sentence
from framesem_allennlp.encoders.shared_parts import Shared
from framesem_allennlp.frames.frame_stage import FrameScores, FrameStage
from framesem_allennlp.kernels.backend import masked
from framesem_allennlp.kernels.linear import CompiledLinear
from framesem_allennlp.stages.embeddings import small_embedding
from framesem_allennlp.stages.stage import FRAMES, Stage
from framesem_allennlp.stages.target_rows import TargetRows


class FrameHead(Stage):
    """The base of the joint model's frame heads. A constructor takes the `shared` parts."""

    default_implementation = "listed_frames"
    stage = FRAMES
    metric_names = FrameStage.metric_names

    def odds(self, scores: Any, labelling: Labelling) -> torch.Tensor:
        """The log odds by which `decode` chooses, for `framesem adapt` to correct.

        Shape: (targets, frames), with one more column if the head can say "none".
        """
        raise NotImplementedError


@FrameHead.register("listed_frames")
class ListedFrameHead(FrameStage, FrameHead):
    """A frame's score is a dot product with its vector, which holds what the lexicon knows of it.

    # Parameters

    hidden_size, unit_size, unit_dropout, dropout, open_weight : As for `framesem_frame_id`.
    """

    def __init__(
        self,
        shared: Shared,
        hidden_size: int,
        unit_size: int,
        unit_dropout: float = 0.0,
        dropout: float = 0.0,
        open_weight: float = 1.0,
    ) -> None:
        super().__init__(shared.vocab, shared.folder, shared.resources, unit_dropout, open_weight)
        self._shared = shared
        self.from_target = CompiledLinear(2 * shared.encoder.size, hidden_size)
        self.units = small_embedding(len(self._unit_ids), unit_size)
        self.from_unit = CompiledLinear(unit_size, hidden_size, bias=False)
        self.dropout = torch.nn.Dropout(dropout)
        self.output = CompiledLinear(hidden_size, shared.labels.frame_size)

    @overrides(check_signature=False)
    def score(self, sentences: Sequence[Sentence]) -> FrameScores:
        scores = super().score(sentences)
        taught = self._shared.lessons.on_frames(scores.frames, sentences, scores.rows)
        return scores._replace(frames=taught)

    @overrides(check_signature=False)
    def odds(self, scores: FrameScores, labelling: Labelling) -> torch.Tensor:
        return masked(scores.frames, ~self._columns.listed(scores.rows.frames, self.lexicon))

    @overrides
    def _encode_targets(self, sentences: Sequence[Sentence], rows: TargetRows) -> torch.Tensor:
        # Shape: (targets, 2, size). The first and the last token of each.
        ends = self._shared.encoder(sentences)[
            rows.sentence_numbers[:, None], rows.extents - [0, 1]
        ]
        return self.from_target(ends.flatten(1))

    @overrides
    def _score_frames(self, in_context: torch.Tensor, unit_ids: torch.Tensor) -> torch.Tensor:
        hidden = (in_context + self.from_unit(self.units(unit_ids))).relu()
        return self.output(self.dropout(hidden)) @ self._shared.labels.all_frames().T
