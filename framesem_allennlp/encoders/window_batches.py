"""Runs a Hugging Face encoder over windows of different lengths."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch.nn.functional import scaled_dot_product_attention

from framesem_allennlp.kernels.backend import on_device

_PACKED_ATTENTION = "framesem_packed"
# Their layers know of positions only through `position_ids`, and mix tokens only in attention.
_PACKABLE = ("bert", "roberta", "xlm-roberta", "camembert")


def encode_windows(
    transformer: Any, windows: Sequence[Sequence[int]], lower_layers: Sequence[int] = ()
) -> torch.Tensor:
    """The states of all the windows' pieces, end to end, with the last layer's channels first.

    Shape: (pieces, layers * size)
    """
    lengths = np.array([len(window) for window in windows])
    ids = on_device(np.concatenate(windows), transformer.device)
    # A GPU minds padding less than many small calls.
    packs = transformer.config.model_type in _PACKABLE and ids.is_cpu
    return (_packed if packs else _padded)(transformer, ids, lengths, lower_layers)


def _padded(
    transformer: Any, ids: torch.Tensor, lengths: np.ndarray, lower_layers: Sequence[int]
) -> torch.Tensor:
    if transformer.config._attn_implementation == _PACKED_ATTENTION:
        transformer.set_attn_implementation("sdpa")
    mask = on_device(np.arange(lengths.max()) < lengths[:, None], ids.device)
    padded = ids.new_full(mask.shape, transformer.config.pad_token_id or 0)
    padded[mask] = ids
    return _run(transformer, lower_layers, input_ids=padded, attention_mask=mask.long())[mask]


def _packed(
    transformer: Any, ids: torch.Tensor, lengths: np.ndarray, lower_layers: Sequence[int]
) -> torch.Tensor:
    """As one long row. No padding is multiplied, and a window's result is the same in any batch."""
    from transformers import AttentionInterface

    # Every time: a model may have been pickled into a process that has not done so.
    AttentionInterface.register(_PACKED_ATTENTION, _attend_within_windows)
    if transformer.config._attn_implementation != _PACKED_ATTENTION:
        transformer.set_attn_implementation(_PACKED_ATTENTION)
    # RoBERTa counts positions from after the padding's id.
    first = getattr(transformer.embeddings, "padding_idx", -1) + 1
    positions = np.concatenate([np.arange(first, first + length) for length in lengths])
    return _run(
        transformer,
        lower_layers,
        input_ids=ids[None],
        position_ids=torch.from_numpy(positions)[None],
        token_type_ids=torch.zeros_like(ids)[None],
        window_runs=[(len(list(run)), length) for length, run in groupby(lengths.tolist())],
    )[0]


def _run(transformer: Any, lower_layers: Sequence[int], **inputs: Any) -> torch.Tensor:
    if not lower_layers:
        return transformer(**inputs).last_hidden_state
    output = transformer(**inputs, output_hidden_states=True)
    lower = [output.hidden_states[layer] for layer in lower_layers]
    return torch.cat([output.last_hidden_state, *lower], dim=-1)


def _attend_within_windows(
    _module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    _mask: None,
    *,
    window_runs: list[tuple[int, int]],
    scaling: float | None = None,
    **_: object,
) -> tuple[torch.Tensor, None]:
    """From (1, heads, pieces, size) to (1, pieces, heads, size).

    A run is a number of neighbouring windows and their common length. The attention weights have
    no dropout, which torch's fused kernel for the CPU lacks.
    """
    sizes = [count * length for count, length in window_runs]
    by_run = (each.transpose(1, 2).squeeze(0).split(sizes) for each in (query, key, value))
    attended = []
    for run, *parts in zip(window_runs, *by_run, strict=True):
        # Shapes: (windows, heads, length, size)
        queries, keys, values = (part.unflatten(0, run).transpose(1, 2) for part in parts)
        mixed = scaled_dot_product_attention(queries, keys, values, scale=scaling)
        attended.append(mixed.transpose(1, 2).flatten(0, 1))
    return torch.cat(attended).unsqueeze(0), None
