"""A Hugging Face encoder over our tokens, tuned whole or through low-rank adapters."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Optional

import numpy as np
import torch
from allennlp.common.checks import ConfigurationError

from framesem_allennlp.encoders.dropout import ByteDropout
from framesem_allennlp.encoders.hugging_face import fingerprint, load_pinned_encoder, longest_input
from framesem_allennlp.encoders.int8_encoder import SAMPLE, to_int8
from framesem_allennlp.encoders.joint_encoder import JointEncoder
from framesem_allennlp.encoders.state_cache import StateCache
from framesem_allennlp.encoders.window_batches import encode_windows
from framesem_allennlp.errors import ArchiveError, FramesemError
from framesem_allennlp.kernels.backend import on_device
from framesem_allennlp.kernels.int8_linear import has_fast_int8
from framesem_allennlp.text.word_pieces import piece_windows

_MOST_PIECES = 8  # Of one token. Only the first is read, and a URL may have hundreds.
_LONGEST_TOKEN = 64


@JointEncoder.register("pretrained")
class PretrainedEncoder(JointEncoder):
    """A token is its first word piece. Frozen weights are left out of checkpoints and archives.

    # Parameters

    name : A model on Hugging Face, or a folder.
    adapter_rank : Of the adapters on every linear layer. With none, all the weights are tuned.
    bfloat16_training : Much faster on a GPU or a recent processor, and much slower on others.
    dropout : On the tokens' vectors.
    int8_training, int8_parsing : Multiply by the frozen weights in 8-bit integers, on a processor
        that does so fast. In training, only with adapters and without `bfloat16_training`.
    lower_layers : The layers, counted from 1, whose states the open heads read beside the last.
    """

    batch_tokens = 500

    def __init__(
        self,
        name: str,
        adapter_rank: Optional[int] = None,
        bfloat16_training: bool = False,
        dropout: float = 0.0,
        int8_training: bool = False,
        int8_parsing: bool = False,
        lower_layers: Optional[list[int]] = None,
        serialization_dir: Optional[str] = None,
    ) -> None:
        super().__init__()
        self._int8_training = int8_training and adapter_rank is not None and not bfloat16_training
        self._int8_parsing = int8_parsing
        self._in_int8 = self._is_rounded_for_good = False
        self._name = name
        self._bfloat16_training = bfloat16_training
        self._tokenizer, self.transformer = load_pinned_encoder(name, serialization_dir)
        self.size: int = self.transformer.config.hidden_size
        self._lower_layers = lower_layers or []
        depth = self.transformer.config.num_hidden_layers
        if not all(0 < layer < depth for layer in self._lower_layers):
            raise ConfigurationError(f"`lower_layers` of {name} must lie from 1 to {depth - 1}.")
        self.full_size = self.size * (1 + len(self._lower_layers))
        self._cache: StateCache | None = None
        for place, module in list(self.transformer.named_modules()):
            if type(module) is torch.nn.Dropout:
                self.transformer.set_submodule(place, ByteDropout(module.p))
        self.dropout = ByteDropout(dropout)
        self.fingerprint: torch.Tensor
        self.register_buffer("fingerprint", fingerprint(self._tokenizer, self.transformer))

        # The special pieces that stand before and after a sentence
        sample = self._tokenizer("a", return_special_tokens_mask=True)
        ordinary = np.flatnonzero(np.logical_not(sample["special_tokens_mask"]))
        self._before, self._after = (
            sample["input_ids"][: ordinary[0]],
            sample["input_ids"][ordinary[-1] + 1 :],
        )
        specials = len(self._before) + len(self._after)
        self._window_size = longest_input(self._tokenizer, self.transformer) - specials

        if adapter_rank is not None:
            from peft import LoraConfig, inject_adapter_in_model

            adapters = LoraConfig(
                r=adapter_rank, lora_alpha=adapter_rank, target_modules="all-linear"
            )
            inject_adapter_in_model(adapters, self.transformer)
        self._frozen = [name for name, x in self.named_parameters() if not x.requires_grad]
        self.register_state_dict_post_hook(_leave_out_frozen)
        self.register_load_state_dict_pre_hook(_check_and_add_frozen)

    def forward(self, sentences: Sequence[tuple[str, ...]]) -> torch.Tensor:
        if self.training and self._int8_training and self.fingerprint.is_cpu:
            self._move_to_int8()
        if self._cache is None:
            return self.dropout(self._encode(sentences))
        self.transformer.eval()
        return self.dropout(self._cache.states(sentences, self._encode).to(self.fingerprint.device))

    def freeze(self, cache_folder: Path) -> None:
        super().freeze(cache_folder)
        digest = hashlib.sha256(repr(self._lower_layers).encode())
        for _, values in sorted(self.state_dict().items()):
            digest.update(values.cpu().numpy().tobytes())
        self._cache = StateCache(cache_folder / f"{digest.hexdigest()[:16]}.sqlite")

    def prepare_for_parsing(self) -> None:
        self.merge_adapters()
        if self._int8_parsing and self.fingerprint.is_cpu:
            self._move_to_int8()
            self._is_rounded_for_good = self._in_int8

    def merge_adapters(self) -> None:
        """Adds each adapter to its layer's weights, after which it costs nothing."""
        for module in self.transformer.modules():
            if getattr(module, "merged", None) is False:
                module.merge()

    def _move_to_int8(self) -> None:
        if not self._in_int8 and has_fast_int8():
            to_int8(self.transformer, lambda: self._encode([tuple(x.split()) for x in SAMPLE]))
            self._in_int8 = True

    def _encode(self, sentences: Sequence[tuple[str, ...]]) -> torch.Tensor:
        windows: list[list[int]] = []
        # For each token: its window, and its place in that
        places = np.zeros((2, len(sentences), max(map(len, sentences))), dtype=np.int64)
        for row, pieces in enumerate(self._pieces(sentences)):
            sentence_windows, first_pieces = piece_windows(pieces, self._window_size)
            places[:, row, : len(pieces)] = np.add(
                first_pieces, (len(windows), len(self._before))
            ).T
            windows += [[*self._before, *window, *self._after] for window in sentence_windows]

        lengths = np.array([len(window) for window in windows])
        order = lengths.argsort(kind="stable")
        starts = np.empty_like(lengths)
        starts[order] = lengths[order].cumsum() - lengths[order]
        device = self.fingerprint.device
        in_bfloat16 = self.training and self._bfloat16_training
        with torch.autocast(device.type, torch.bfloat16, enabled=in_bfloat16):
            states = encode_windows(
                self.transformer, [windows[number] for number in order], self._lower_layers
            )
        first_pieces_at = on_device(starts[places[0]] + places[1], device)
        return torch.nn.functional.embedding(first_pieces_at, states).float()

    def _pieces(self, sentences: Sequence[tuple[str, ...]]) -> list[list[list[int]]]:
        """The ids of each token's pieces: at least one, and at most a few."""
        words = [[token[:_LONGEST_TOKEN] for token in tokens] for tokens in sentences]
        encoded = self._tokenizer(
            words,
            is_split_into_words=True,
            add_special_tokens=False,
            # A user's "<mask>" or "[SEP]" is text.
            split_special_tokens=True,
            verbose=False,
        )
        unknown = [self._tokenizer.unk_token_id or 0]
        found = []
        for row, tokens in enumerate(sentences):
            pieces: list[list[int]] = [[] for _ in tokens]
            for place, id_ in zip(encoded.word_ids(row), encoded["input_ids"][row], strict=True):
                pieces[place].append(id_)
            found.append([word_pieces[:_MOST_PIECES] or unknown for word_pieces in pieces])
        return found


def _leave_out_frozen(
    encoder: PretrainedEncoder, state: dict[str, Any], prefix: str, *_: object
) -> None:
    if encoder._is_rounded_for_good:
        raise FramesemError(
            "A parser has rounded this encoder to 8 bits, so it cannot be saved. "
            "Load the archive again, and save that model."
        )
    for name in encoder._frozen:
        del state[prefix + name]


def _check_and_add_frozen(
    encoder: PretrainedEncoder, state: dict[str, Any], prefix: str, *_: object
) -> None:
    saved = state.get(f"{prefix}fingerprint")
    if saved is not None and not saved.cpu().equal(encoder.fingerprint.cpu()):
        raise ArchiveError(
            f"The pretrained encoder {encoder._name} on this machine is not the one that this "
            "model was trained on: its weights or its word pieces differ. Restore that one, or "
            "delete the copy in ~/.cache/huggingface so that it is downloaded again."
        )
    state.update({prefix + name: encoder.get_parameter(name) for name in encoder._frozen})
