"""What the joint model asks of the encoder that its heads share."""

from collections.abc import Sequence
from pathlib import Path

import torch
from allennlp.common import Registrable


class JointEncoder(torch.nn.Module, Registrable):
    """A constructor may take the `vocab` and the `resources`."""

    default_implementation = "pretrained"
    size: int
    """Of the last states, which every head reads."""
    full_size: int
    """With the lower states, which the open heads read too."""
    batch_tokens: int
    """How many tokens to parse at once. More spend less in Python, but leave the cache."""

    def forward(self, sentences: Sequence[tuple[str, ...]]) -> torch.Tensor:
        """(sentences, tokens, full_size): the last states, then the lower ones."""
        raise NotImplementedError

    def freeze(self, cache_folder: Path) -> None:
        """Ends its training. A slow encoder then keeps each sentence's states in the folder."""
        self.requires_grad_(False)

    def prepare_for_parsing(self) -> None:
        """Makes it quicker, in ways after which it need not train."""
