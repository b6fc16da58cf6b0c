"""The parts of a token's input vector (section 3.1)."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path

import torch
from allennlp.common import Registrable
from allennlp.data import Vocabulary
from overrides import overrides
from torch.nn.functional import embedding

from framesem_allennlp.lexical.vectors import WordVectors
from framesem_allennlp.stages.embeddings import UNKNOWN, drop_ids, small_embedding
from framesem_allennlp.stages.resources import Resources
from framesem_allennlp.stages.sentence_field import REPEATED_WORDS, WORDS

_ENCODED_SCALE = 0.6  # As large as GloVe's numbers


class TokenFeature(torch.nn.Module, Registrable):
    """Gives each token one id, and each id a vector of `size` numbers."""

    size: int

    def ids(self, tokens: tuple[str, ...]) -> Sequence[int]:
        raise NotImplementedError

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        """(sentences, tokens) to (sentences, tokens, size)."""
        raise NotImplementedError


@TokenFeature.register("learned_words")
class LearnedWords(TokenFeature):
    """d_q. In training, a word seen once is unknown with the chance `singleton_dropout`.

    Any word is unknown with the chance `dropout`.
    """

    def __init__(
        self, vocab: Vocabulary, size: int, singleton_dropout: float = 0.1, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.size = size
        self._ids = vocab.get_token_to_index_vocabulary(WORDS)
        self.embedding = small_embedding(len(self._ids), size)
        repeated = vocab.get_token_to_index_vocabulary(REPEATED_WORDS)
        chances = [
            dropout if word in repeated else max(dropout, singleton_dropout) for word in self._ids
        ]
        self.drop_chances: torch.Tensor
        self.register_buffer("drop_chances", torch.tensor(chances), persistent=False)

    @overrides
    def ids(self, tokens: tuple[str, ...]) -> Sequence[int]:
        return [self._ids.get(token.lower(), UNKNOWN) for token in tokens]

    @overrides
    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.embedding(drop_ids(ids, self.drop_chances[ids]) if self.training else ids)


@TokenFeature.register("fixed_words")
class FixedWords(TokenFeature):
    """e_q. Every word of the vectors' file keeps its vector, seen in training or not."""

    def __init__(self, resources: Resources) -> None:
        super().__init__()
        self._use(resources.vectors)

    def _use(self, vectors: WordVectors) -> None:
        self.size = vectors.levels.shape[1]
        self._rows = vectors.rows
        self.levels: torch.Tensor
        self.scales: torch.Tensor
        self.register_buffer("levels", torch.from_numpy(vectors.levels), persistent=False)
        self.register_buffer("scales", torch.from_numpy(vectors.scales), persistent=False)

    @overrides
    def ids(self, tokens: tuple[str, ...]) -> Sequence[int]:
        return [self._rows.get(token.lower(), 0) for token in tokens]

    @overrides
    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return embedding(ids, self.levels) * embedding(ids, self.scales)


@TokenFeature.register("encoded_words")
class EncodedWords(FixedWords):
    """What a pretrained encoder makes of each word alone. Not in the paper.

    The vectors are computed when training starts and are kept in the archive.

    # Parameters

    encoder : A sentence encoder on Hugging Face, or a folder.
    size : How many principal components of its vectors to keep.
    words : How many of the fixed vectors' words get one, from the first.
    """

    def __init__(self, resources: Resources, encoder: str, size: int, words: int) -> None:
        super().__init__(resources)

        def make(path: Path) -> None:
            from framesem_allennlp.encoders.text_vectors import text_vectors

            chosen = list(islice(resources.vectors.rows, words))
            table = text_vectors(encoder, chosen, size) * _ENCODED_SCALE
            WordVectors.of(dict(zip(chosen, table, strict=True))).save(path)

        self._use(resources.stored("encoded_words.npy", make, WordVectors.load))


@TokenFeature.register("predicted_tags")
class PredictedTags(TokenFeature):
    """o_q. The tagger has seen the training sentences, so `dropout` stands in for its errors."""

    def __init__(self, resources: Resources, size: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.size = size
        self._resources = resources
        self._dropout = dropout
        self._ids = {tag: id_ for id_, tag in enumerate(resources.tagger.tags, start=UNKNOWN + 1)}
        self.embedding = torch.nn.Embedding(len(self._ids) + UNKNOWN + 1, size)

    @overrides
    def ids(self, tokens: tuple[str, ...]) -> Sequence[int]:
        return [self._ids[tag] for tag in self._resources.tags(tokens) or ()]

    @overrides
    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.embedding(drop_ids(ids, self._dropout) if self.training else ids)


@TokenFeature.register("endings")
class Endings(TokenFeature):
    """A word's last letters and whether it has a capital, hashed. Not in the paper.

    It needs no tagger, so it gives other languages some of what tags give English.
    """

    def __init__(self, size: int, letters: int = 3, buckets: int = 2000) -> None:
        super().__init__()
        self.size = size
        self._letters = letters
        self.embedding = small_embedding(buckets, size)

    @overrides
    def ids(self, tokens: tuple[str, ...]) -> Sequence[int]:
        buckets = self.embedding.num_embeddings
        return [_hash_ending(token, self._letters) % buckets for token in tokens]

    @overrides
    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.embedding(ids)


@lru_cache(maxsize=2**15)
def _hash_ending(token: str, letters: int) -> int:
    return zlib.crc32(token[-letters:].lower().encode(), token.istitle())
