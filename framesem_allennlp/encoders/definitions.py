"""A fixed vector for the name and definition of each frame and role."""

from pathlib import Path

import torch
from allennlp.common import FromParams, Tqdm

from framesem_allennlp.encoders.hugging_face import load_encoder, longest_input
from framesem_allennlp.encoders.label_knowledge import descriptions
from framesem_allennlp.lexical.vectors import WordVectors
from framesem_allennlp.stages.resources import Resources

_MOST_PIECES = 40  # After that, FrameNet's definitions are mostly examples.
_BATCH_SIZE = 64


class Definitions(FromParams):
    """Computed when training starts and kept in the archive, so parsing never loads this encoder.

    # Parameters

    encoder : A sentence encoder on Hugging Face, or a folder.
    size : How many principal components of its vectors to keep.
    """

    def __init__(self, encoder: str, size: int) -> None:
        self._encoder = encoder
        self._size = size

    def vectors(self, resources: Resources) -> torch.Tensor:
        """(frames + roles, at most size), in the order of `descriptions`."""

        def make(path: Path) -> None:
            table = self._compute(list(descriptions(resources.lexicon))).numpy()
            WordVectors.of({str(number): row for number, row in enumerate(table)}).save(path)

        stored = resources.stored("definitions.npy", make, WordVectors.load)
        return torch.from_numpy(stored.levels * stored.scales)[1:]

    @torch.no_grad()
    def _compute(self, texts: list[str]) -> torch.Tensor:
        tokenizer, model = load_encoder(self._encoder)
        limit = min(_MOST_PIECES, longest_input(tokenizer, model))
        distinct = sorted(set(texts), key=lambda text: (len(text), text))
        by_text: dict[str, torch.Tensor] = {}
        for first in Tqdm.tqdm(range(0, len(distinct), _BATCH_SIZE), desc="Reading definitions"):
            some = distinct[first : first + _BATCH_SIZE]
            batch = tokenizer(
                some, padding=True, truncation=True, max_length=limit, return_tensors="pt"
            )
            mask = batch["attention_mask"].unsqueeze(-1)
            means = (model(**batch).last_hidden_state * mask).sum(dim=1) / mask.sum(dim=1)
            by_text.update(zip(some, means, strict=True))
        table = torch.nn.functional.normalize(torch.stack([by_text[text] for text in texts]))
        table -= table.mean(dim=0)
        components = torch.linalg.svd(table, full_matrices=False).Vh[: self._size]
        return torch.nn.functional.normalize(table @ components.T) * len(components) ** 0.5
