"""Takes chosen rows of a tensor, so that work is done on those alone."""

import numpy as np
import torch


def take(vectors: torch.Tensor, places: np.ndarray) -> torch.Tensor:
    """`vectors[places]`, with a much faster backward pass."""
    return vectors.index_select(0, torch.from_numpy(places).to(vectors.device, torch.int64))
