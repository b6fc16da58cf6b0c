"""Loads a pretrained encoder by name or folder. transformers is imported only here, on use."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from framesem_allennlp.errors import ArchiveError, FramesemError
from framesem_allennlp.stages.archive_format import RESOURCES
from framesem_allennlp.stages.storing import is_finished, store_once
from framesem_allennlp.stages.trust import (
    check_outside,
    check_transformer_config,
    refusal,
    untrusted_folder,
)

_SAMPLED_VALUES = 4096
# For archives that note no revision, as those of release 0.1.0 do not.
_KNOWN_REVISIONS = {"FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b"}


def load_pinned_encoder(name: str, serialization_dir: str | None) -> tuple[Any, Any]:
    """A new run notes the encoder's revision in its archive, and loading asks for that one."""
    if serialization_dir is None or os.path.isdir(name):
        return load_encoder(name)
    note = Path(serialization_dir, RESOURCES, "encoder.json")
    revision = _KNOWN_REVISIONS.get(name)
    if note.exists():
        revision = json.loads(note.read_bytes())["revision"]
        # It becomes part of a path and of a URL.
        if not re.fullmatch("[0-9a-f]{40}", str(revision)):
            raise ArchiveError(f"Its {RESOURCES}/{note.name} is damaged.")
    tokenizer, model, revision = _load_first(name, [revision, None] if revision else [None])
    config = _downloaded(name, "config.json", revision)
    if config and not is_finished(Path(serialization_dir)):
        store_once(note, lambda new: new.write_text(json.dumps({"revision": config.parent.name})))
    return tokenizer, model


def load_encoder(name: str) -> tuple[Any, Any]:
    """The tokenizer and the model, without the pooling layer that no head of ours reads."""
    return _load_first(name, [None])[:2]


def _load_first(name: str, revisions: Sequence[str | None]) -> tuple[Any, Any, str | None]:
    """None is the latest. If that is not what a model learned on, the fingerprint refuses it."""
    for revision in revisions:
        try:
            return *_load(name, revision), revision
        except FramesemError:
            raise
        except (OSError, ValueError) as error:
            cause = error
    wanted = f"{name} --revision {revisions[0]}" if revisions[0] else name
    raise FramesemError(
        f"The pretrained encoder {name} is not on this machine, and could not be downloaded "
        f"from Hugging Face. Check the name and the connection. For a machine with no "
        f"network, run `hf download {wanted}` on another, copy its ~/.cache/huggingface over, "
        f"and set HF_HUB_OFFLINE=1. ({str(cause).strip().splitlines()[0]})"
    ) from cause


def _load(name: str, revision: str | None) -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer

    options: dict[str, Any] = {
        "revision": revision or "main",
        # Otherwise every start asks the hub for a newer copy, and waits if there is no network.
        "local_files_only": os.path.isdir(name) or _is_downloaded(name, revision),
    }
    with _only_download_progress():
        if archive := untrusted_folder():
            _check_source(name, archive, options)
            options["trust_remote_code"] = False
        tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True, **options)
        model = AutoModel.from_pretrained(name, dtype=torch.float32, **options)
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    return tokenizer, model


def _check_source(name: str, archive: Path, options: dict[str, Any]) -> None:
    """What an untrusted archive names must be a model that transformers itself has the code for."""
    from transformers import CONFIG_MAPPING, PretrainedConfig
    from transformers.utils import find_adapter_config_file

    if os.path.exists(name):
        check_outside(Path(name), archive, "encoder")
        if not Path(name, "config.json").is_file():
            raise refusal(f"Its encoder {name!r} is not the folder of a model.")
    config, _ = PretrainedConfig.get_config_dict(name, **options)
    if "auto_map" in config and config.get("model_type") not in CONFIG_MAPPING:
        raise refusal(f"Its encoder {name!r} needs code of its own.")
    check_transformer_config(config, name)
    if find_adapter_config_file(name, **options):
        raise refusal(f"Its encoder {name!r} is an adapter, which loads another model.")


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


def _is_downloaded(name: str, revision: str | None = None) -> bool:
    files = ("config.json", "model.safetensors", "tokenizer.json")
    return all(_downloaded(name, each, revision) for each in files)


def _downloaded(name: str, file: str, revision: str | None) -> Path | None:
    """Its path in the cache, where its folder has the name of the commit."""
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(name, file, revision=revision)
    return Path(path) if isinstance(path, str) else None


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
