"""Phrase structure from benepar, the Berkeley Neural Parser, which is given our tokens."""

import hashlib
import json
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Optional
from unittest import mock

import torch
from overrides import overrides

from framesem_allennlp.annotations import Phrase, Phrases, Sentence
from framesem_allennlp.errors import FramesemError
from framesem_allennlp.stages.trust import (
    check_outside,
    check_transformer_config,
    check_weights,
    refusal,
)
from framesem_allennlp.syntax.cache import Tokens, cached_parses
from framesem_allennlp.syntax.interface import PhraseParser

WEIGHTS = "benepar_model.bin"

_CONFIGS = ("config.json", "tokenizer_config.json")
_UNARY = "::"
# CKY is cubic, and the encoder has a limit of its own. A longer sentence is parsed in parts.
_MAX_WORDS, _MAX_PIECES = 200, 500
_MAX_LETTERS = 40
_BATCH_PIECES = 500


@PhraseParser.register("benepar")
class BeneparParser(PhraseParser):
    """
    # Parameters

    model : The folder of a model, or its name under `models/` in NLTK's data.
    """

    def __init__(self, model: str, serialization_dir: Optional[str] = None) -> None:
        self._model = model
        super().__init__(f"benepar's {model}", serialization_dir)

    @overrides
    def check_source(self, archive: Path) -> None:
        folder = _locate(self._model)
        check_outside(folder, archive, "phrase parser")
        config, tokenizer = (_read_config(folder / x) for x in _CONFIGS)
        if "benepar" not in config:
            raise refusal(f"The model's parser {self._model!r} is not a benepar model.")
        # benepar gives transformers no way to refuse a model's own code.
        if "auto_map" in config or "auto_map" in tokenizer:
            raise refusal(f"The phrase parser {self._model!r} has code of its own.")
        check_transformer_config(config, self._model)
        check_weights(folder / WEIGHTS)

    @overrides
    def find_version(self) -> str:
        return _digest(_locate(self._model) / WEIGHTS)

    @overrides
    def find_labels(self) -> Iterable[str]:
        config = json.loads((_locate(self._model) / "config.json").read_bytes())
        chains = config["benepar"]["label_vocab"]
        return (label for chain in chains if chain for label in chain.split(_UNARY))

    @overrides
    def parse(self, sentences: Sequence[Sentence]) -> list[Phrases]:
        tokens = [sentence.tokens for sentence in sentences]
        return cached_parses(self.identity, tokens, self._run, _from_json)

    def _run(self, sentences: list[Tokens]) -> list[Any]:
        model = _load(_locate(self._model))
        parts = [list(examples_of(model, tokens)) for tokens in sentences]
        with benepar_library():
            charts = iter(
                model.parse(
                    [part for sentence_parts in parts for part in sentence_parts],
                    return_compressed=True,
                    subbatch_max_tokens=_BATCH_PIECES,
                )
            )
        names = model.decoder.label_from_index
        return [
            [
                phrase
                for part in sentence_parts
                for phrase in _phrases(next(charts), names, part.offset)
            ]
            for sentence_parts in parts
        ]


@dataclass
class Example:
    """What benepar reads: a run of words, and in training their tree."""

    words: list[str]
    offset: int = 0
    tree: Any = None

    @property
    def space_after(self) -> list[bool]:
        return [True] * len(self.words)

    def pos(self) -> list[tuple[str, str]]:
        return self.tree.pos()


def examples_of(model: Any, tokens: Tokens) -> Iterator[Example]:
    """The sentence, in as few parts as the model can read."""
    words = [token[:_MAX_LETTERS] for token in tokens]
    encoded = model.retokenizer.tokenizer(words, add_special_tokens=False)["input_ids"]
    part, total = Example([]), 0
    for place, (word, pieces) in enumerate(zip(words, encoded, strict=True)):
        count = max(len(pieces), 1)
        if len(part.words) == _MAX_WORDS or total + count > _MAX_PIECES:
            yield part
            part, total = Example([], place), 0
        # benepar loses its place at a word of which the tokenizer keeps nothing.
        part.words.append(word if pieces else "?")
        total += count
    yield part


@contextmanager
def benepar_library() -> Iterator[None]:
    """Inside, benepar can be imported, and runs on today's transformers and torch."""
    try:
        import benepar  # noqa: F401
        from transformers import PreTrainedTokenizerFast
    except ImportError as error:
        raise FramesemError(
            f"The phrase parser needs {error.name}, which is not installed. Run "
            "scripts/setup-syntax, or install the `phrase` extra."
        ) from error
    # transformers 5 dropped this method, which benepar calls to find the special pieces.
    method = "build_inputs_with_special_tokens"
    with (
        mock.patch.object(PreTrainedTokenizerFast, method, _with_special_pieces, create=True),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", message=".*torch_struct.*arg_constraints")
        yield


def _with_special_pieces(tokenizer: Any, ids: list[int]) -> list[int]:
    encoded = tokenizer("a", return_special_tokens_mask=True)
    pieces, is_special = encoded["input_ids"], encoded["special_tokens_mask"]
    first = is_special.index(0)
    return [*pieces[:first], *ids, *pieces[first + is_special.count(0) :]]


def _locate(model: str) -> Path:
    import nltk.data

    for folder in [Path(model), *(Path(root, "models", model) for root in nltk.data.path)]:
        if (folder / WEIGHTS).is_file():
            return folder.resolve()
    raise FramesemError(
        f"The phrase parser's model {model} is neither a folder with a {WEIGHTS}, nor in NLTK's "
        "data. Run scripts/setup-syntax and scripts/recipes/train-phrase-parser, or give the "
        "parses in the records."
    )


def _read_config(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}


@cache
def _digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:12]


@cache
def _load(folder: Path) -> Any:
    # A run must draw the same random numbers whether or not its parses were in the cache.
    with benepar_library(), torch.random.fork_rng(devices=[]):
        from benepar.parse_chart import ChartParser

        return ChartParser.from_trained(str(folder))


def _phrases(chart: Any, names: dict[int, str], offset: int) -> Iterator[Phrase]:
    for start, end, chain in zip(chart.starts, chart.ends, chart.labels, strict=True):
        for label in filter(None, names[chain].split(_UNARY)):
            yield Phrase(label, offset + int(start), offset + int(end))


def _from_json(phrases: Any) -> Phrases:
    return tuple(Phrase(*phrase) for phrase in phrases)
