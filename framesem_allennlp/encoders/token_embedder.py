"""Tokens to input vectors."""

from collections.abc import Sequence

import numpy as np
import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary

from framesem_allennlp.encoders.token_features import TokenFeature
from framesem_allennlp.kernels.backend import on_device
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
        ids, mask = self._ids(sentences)
        vectors = self._vectors(ids)
        return vectors, on_device(mask, vectors.device)

    def distinct(self, sentences: Sequence[tuple[str, ...]]) -> tuple[torch.Tensor, np.ndarray]:
        """The different vectors (kinds, size), and each token's kind (sentences, tokens)."""
        ids, _ = self._ids(sentences)
        by_token = np.ascontiguousarray(ids.reshape(len(ids), -1).T)
        keys = by_token.view(f"V{by_token.itemsize * len(ids)}").ravel()
        _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
        return self._vectors(by_token[firsts].T), kinds.reshape(ids.shape[1:])

    def _ids(self, sentences: Sequence[tuple[str, ...]]) -> tuple[np.ndarray, np.ndarray]:
        """(features, sentences, tokens), and the mask."""
        # Training sentences come back every epoch. Others are kept for this batch only.
        known = self._training_ids if self.training else {}
        lengths = np.array([len(tokens) for tokens in sentences])
        ids = np.zeros((len(self._features), len(sentences), lengths.max()), dtype=np.int64)
        for row, tokens in enumerate(sentences):
            if tokens not in known:
                by_feature = [feature.ids(tokens) for feature in self._features.values()]
                known[tokens] = np.array(by_feature, dtype=np.int32)
            ids[:, row, : len(tokens)] = known[tokens]
        return ids, np.arange(lengths.max()) < lengths[:, None]

    def _vectors(self, ids: np.ndarray) -> torch.Tensor:
        device = next(self.parameters(), torch.empty(0)).device
        by_feature = zip(self._features.values(), on_device(ids, device), strict=True)
        return torch.cat([feature(own) for feature, own in by_feature], dim=-1)
