"""Frame identification with a biLSTM (Appendix A)."""

from collections.abc import Sequence

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from overrides import overrides

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.encoders.sentence_encoder import SentenceEncoder
from framesem_allennlp.encoders.target_lstm import TargetLstm
from framesem_allennlp.encoders.token_embedder import TokenEmbedder
from framesem_allennlp.encoders.token_features import TokenFeature
from framesem_allennlp.frames.frame_stage import FrameStage
from framesem_allennlp.kernels.linear import CompiledLinear
from framesem_allennlp.stages.embeddings import small_embedding
from framesem_allennlp.stages.resources import Resources
from framesem_allennlp.stages.target_rows import TargetRows


@Model.register("framesem_frame_id")
class FrameIdentifier(FrameStage):
    """
    # Parameters

    resources, token_features : As for the SegRNN.
    encoder : The token biLSTM.
    target_size, unit_size : The sizes of u_t and u_l.
    hidden_size : Of the rectified layer, which all frames share.
    unit_dropout : The chance that a lexical unit is unknown in training.
    open_weight : The weight of a second loss, over all frames and with the unit unknown. It
        trains the model for units outside the lexicon, and lets it learn from unambiguous ones.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        serialization_dir: str,
        resources: Lazy[Resources],
        token_features: dict[str, Lazy[TokenFeature]],
        encoder: Lazy[SentenceEncoder],
        target_size: int,
        unit_size: int,
        hidden_size: int,
        unit_dropout: float = 0.0,
        dropout: float = 0.0,
        open_weight: float = 1.0,
    ) -> None:
        super().__init__(vocab, serialization_dir, resources, unit_dropout, open_weight)
        embedder = TokenEmbedder(token_features, vocab, self.resources)
        self.encoder = encoder.construct(embedder=embedder)
        self.target_lstm = TargetLstm(self.encoder.size, target_size)
        self.units = small_embedding(len(self._unit_ids), unit_size)
        self.from_target = CompiledLinear(target_size + self.encoder.size, hidden_size)
        self.from_unit = CompiledLinear(unit_size, hidden_size, bias=False)
        self.dropout = torch.nn.Dropout(dropout)
        self.output = CompiledLinear(hidden_size, len(self._columns.names))

    @overrides
    def _encode_targets(self, sentences: Sequence[Sentence], rows: TargetRows) -> torch.Tensor:
        """u_t (Eq. 18), and beside it the target's first token."""
        tokens = self.encoder(sentences)
        target = self.target_lstm(tokens, rows.sentence_numbers, rows.extents, rows.lengths)
        first_tokens = tokens[rows.sentence_numbers, rows.extents[:, 0]]
        return self.from_target(torch.cat([target, first_tokens], dim=-1))

    @overrides
    def _score_frames(self, in_context: torch.Tensor, unit_ids: torch.Tensor) -> torch.Tensor:
        """Scores every frame from the target and its lexical unit (Eq. 19)."""
        hidden = (in_context + self.from_unit(self.units(unit_ids))).relu()
        return self.output(self.dropout(hidden))
