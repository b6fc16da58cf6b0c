"""Loads a pretrained encoder by name or folder. transformers is imported only here, on use."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from framesem_allennlp.errors import FramesemError

_SAMPLED_VALUES = 4096


def load_encoder(name: str) -> tuple[Any, Any]:
    """The tokenizer and the model, without the pooling layer that no head of ours reads."""
    from transformers import AutoModel, AutoTokenizer

    try:
        # Otherwise every start asks the hub for a newer copy, and waits if there is no network.
        options = {"local_files_only": os.path.isdir(name) or _is_downloaded(name)}
        with _only_download_progress():
            tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True, **options)
            model = AutoModel.from_pretrained(name, dtype=torch.float32, **options)
    except (OSError, ValueError) as error:
        raise FramesemError(
            f"The pretrained encoder {name} is not on this machine, and could not be downloaded "
            f"from Hugging Face. Check the name and the connection. For a machine with no "
            f"network, run `hf download {name}` on another, copy its ~/.cache/huggingface over, "
            f"and set HF_HUB_OFFLINE=1. ({str(error).strip().splitlines()[0]})"
        ) from error
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    return tokenizer, model


def fingerprint(tokenizer: Any, model: torch.nn.Module) -> torch.Tensor:
    """32 bytes that tell this encoder from any other, from its pieces and a sample of its weights.

    They do not depend on the names or the order of the parameters, which transformers may change.
    """
    digests = []
    for parameter in model.parameters():
        values = parameter.detach().flatten()
        sample = values[:: max(len(values) // _SAMPLED_VALUES, 1)]
        digests.append(hashlib.sha256(sample.numpy().astype("<f4").tobytes()).hexdigest())
    described = json.dumps([sorted(digests), sorted(tokenizer.get_vocab().items())])
    return torch.tensor(list(hashlib.sha256(described.encode()).digest()), dtype=torch.uint8)


def longest_input(tokenizer: Any, model: Any) -> int:
    """In pieces, with the special ones. RoBERTa has two positions that it never uses."""
    return min(
        tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 514) - 2
    )


def _is_downloaded(name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    files = ("config.json", "model.safetensors", "tokenizer.json")
    return all(isinstance(try_to_load_from_cache(name, each), str) for each in files)


@contextmanager
def _only_download_progress() -> Iterator[None]:
    """Hides the bar for reading weights, and the report that the unused heads were left out."""
    from huggingface_hub.utils import enable_progress_bars
    from transformers.utils import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if had_bars:
        logging.disable_progress_bar()
        enable_progress_bars()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
