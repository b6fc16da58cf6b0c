"""Short, fixed vectors for texts, from a pretrained sentence encoder."""

from collections.abc import Sequence

import numpy as np
import torch
from allennlp.common import Tqdm

from framesem_allennlp.encoders.hugging_face import load_encoder, longest_input

_MOST_PIECES = 40  # After that, FrameNet's definitions are mostly examples.
_BATCH_SIZE = 64


@torch.no_grad()
def text_vectors(encoder: str, texts: Sequence[str], size: int) -> np.ndarray:
    """The principal components of the texts' mean states, as (texts, at most size)."""
    tokenizer, model = load_encoder(encoder)
    limit = min(_MOST_PIECES, longest_input(tokenizer, model))
    distinct = sorted(set(texts), key=lambda text: (len(text), text))
    by_text: dict[str, torch.Tensor] = {}
    for first in Tqdm.tqdm(range(0, len(distinct), _BATCH_SIZE), desc="Making vectors"):
        some = distinct[first : first + _BATCH_SIZE]
        batch = tokenizer(
            some, padding=True, truncation=True, max_length=limit, return_tensors="pt"
        )
        mask = batch["attention_mask"].unsqueeze(-1)
        means = (model(**batch).last_hidden_state * mask).sum(dim=1) / mask.sum(dim=1)
        by_text.update(zip(some, means, strict=True))
    table = torch.nn.functional.normalize(torch.stack([by_text[text] for text in texts]))
    table -= table.mean(dim=0)
    components = torch.linalg.svd(table, full_matrices=False).Vh[:size]
    return (torch.nn.functional.normalize(table @ components.T) * len(components) ** 0.5).numpy()
