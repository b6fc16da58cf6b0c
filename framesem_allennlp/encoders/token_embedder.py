"""Tokens to input vectors."""

from collections.abc import Sequence

import numpy as np
import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary

from framesem_allennlp.encoders.token_features import TokenFeature
from framesem_allennlp.stages.resources import Resources


class TokenEmbedder(torch.nn.Module):
    """The configured features of each token, side by side in order of name."""

    def __init__(
        self, features: dict[str, Lazy[TokenFeature]], vocab: Vocabulary, resources: Resources
    ) -> None:
        super().__init__()
        if not features:
            raise ConfigurationError("`token_features` needs at least one feature.")
        self._features = {
            name: features[name].construct(vocab=vocab, resources=resources)
            for name in sorted(features)
        }
        self.features = torch.nn.ModuleDict(self._features)
        self.size = sum(feature.size for feature in self._features.values())
        self._training_ids: dict[tuple[str, ...], np.ndarray] = {}

    def forward(self, sentences: Sequence[tuple[str, ...]]) -> tuple[torch.Tensor, torch.Tensor]:
        """The vectors (sentences, tokens, size) and their mask (sentences, tokens)."""
        # Training sentences come back every epoch. Others are kept for this batch only.
        known = self._training_ids if self.training else {}
        lengths = np.array([len(tokens) for tokens in sentences])
        ids = np.zeros((len(self._features), len(sentences), lengths.max()), dtype=np.int64)
        for row, tokens in enumerate(sentences):
            if tokens not in known:
                by_feature = [feature.ids(tokens) for feature in self._features.values()]
                known[tokens] = np.array(by_feature, dtype=np.int32)
            ids[:, row, : len(tokens)] = known[tokens]

        device = next(self.parameters(), torch.empty(0)).device
        mask = torch.from_numpy(np.arange(lengths.max()) < lengths[:, None]).to(device)
        vectors = [
            feature(feature_ids)
            for feature, feature_ids in zip(
                self._features.values(), torch.from_numpy(ids).to(device), strict=True
            )
        ]
        return torch.cat(vectors, dim=-1), mask
