"""A fixed vector for the name and definition of each frame and role."""

from pathlib import Path

import torch
from allennlp.common import FromParams

from framesem_allennlp.encoders.label_knowledge import descriptions
from framesem_allennlp.encoders.text_vectors import text_vectors
from framesem_allennlp.lexical.vectors import WordVectors
from framesem_allennlp.stages.resources import Resources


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
            table = text_vectors(self._encoder, list(descriptions(resources.lexicon)), self._size)
            WordVectors.of({str(number): row for number, row in enumerate(table)}).save(path)

        stored = resources.stored("definitions.npy", make, WordVectors.load)
        return torch.from_numpy(stored.levels * stored.scales)[1:]
