"""A Hugging Face encoder over our tokens, tuned whole or through low-rank adapters."""

from collections.abc import Sequence
from typing import Any, Optional

import numpy as np
import torch
from allennlp.common import FromParams

from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.modules.hugging_face import fingerprint, load_encoder, longest_input
from framesem_allennlp.text.word_pieces import piece_windows

_MOST_PIECES = 8  # Of one token. Only the first is read, and a URL may have hundreds.
_LONGEST_TOKEN = 64


class PretrainedEncoder(torch.nn.Module, FromParams):
    """A token is its first word piece. Frozen weights are left out of checkpoints and archives.

    # Parameters

    name : A model on Hugging Face, or a folder.
    adapter_rank : Of the adapters on every linear layer. With none, all the weights are tuned.
    bfloat16_training : Much faster on a GPU or a recent processor, and much slower on others.
    dropout : On the tokens' vectors.
    """

    def __init__(
        self,
        name: str,
        adapter_rank: Optional[int] = None,
        bfloat16_training: bool = False,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self._name = name
        self._bfloat16_training = bfloat16_training
        self._tokenizer, self.transformer = load_encoder(name)
        self.size: int = self.transformer.config.hidden_size
        self.dropout = torch.nn.Dropout(dropout)
        self.fingerprint: torch.Tensor
        self.register_buffer("fingerprint", fingerprint(self._tokenizer, self.transformer))

        # The special pieces that stand before and after a sentence
        sample = self._tokenizer("a", return_special_tokens_mask=True)
        own = np.flatnonzero(np.logical_not(sample["special_tokens_mask"]))
        self._before, self._after = (
            sample["input_ids"][: own[0]],
            sample["input_ids"][own[-1] + 1 :],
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
        """(sentences, tokens, size)"""
        windows: list[list[int]] = []
        # For each token: its window, and its place in that
        places = np.zeros((2, len(sentences), max(map(len, sentences))), dtype=np.int64)
        for row, pieces in enumerate(self._pieces(sentences)):
            own, first_pieces = piece_windows(pieces, self._window_size)
            places[:, row, : len(pieces)] = np.add(
                first_pieces, (len(windows), len(self._before))
            ).T
            windows += [[*self._before, *window, *self._after] for window in own]

        lengths = np.array([len(window) for window in windows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, self._tokenizer.pad_token_id or 0)
        ids[mask] = np.concatenate(windows)
        device = self.fingerprint.device
        in_bfloat16 = self.training and self._bfloat16_training
        with torch.autocast(device.type, torch.bfloat16, enabled=in_bfloat16):
            # Shape: (windows, pieces, size)
            states = self.transformer(
                input_ids=torch.from_numpy(ids).to(device),
                attention_mask=torch.from_numpy(mask).long().to(device),
            ).last_hidden_state
        flat_places = torch.from_numpy(places[0] * mask.shape[1] + places[1]).to(device)
        return self.dropout(
            torch.nn.functional.embedding(flat_places, states.flatten(0, 1)).float()
        )

    def merge_adapters(self) -> None:
        """Adds each adapter to its layer's weights, after which it costs nothing."""
        for module in self.transformer.modules():
            if getattr(module, "merged", None) is False:
                module.merge()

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
            found.append([own[:_MOST_PIECES] or unknown for own in pieces])
        return found


def _leave_out_frozen(
    encoder: PretrainedEncoder, state: dict[str, Any], prefix: str, *_: object
) -> None:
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
