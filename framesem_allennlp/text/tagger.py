"""A part-of-speech tagger: an averaged perceptron over tag sequences, trained by CRFsuite."""

import ctypes
import logging
import lzma
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.text.crfsuite_file import check_model
from framesem_allennlp.text.normalization import normalize_token

logger = logging.getLogger(__name__)

UNTAGGED = "X"
"""The only tag of a tagger whose training data had none."""

# Without the features seen once, the model is smaller, and learns to tag unknown words.
_SETTINGS = {"max_iterations": 6, "feature.minfreq": 2}
# The model is mostly tables of 4-byte numbers, and `lp=2` says so.
_COMPRESSION = [{"id": lzma.FILTER_LZMA2, "preset": 4, "lc": 0, "lp": 2}]
_MOST_BYTES = 2**29
_LONGEST_WORD = 40
_LOWER_CASE_EVERY = 12
_MINOR_WORDS = re.compile(r"an?|and|as|at|but|by|for|from|in|into|of|on|or|the|to|with|n't")
_REPEATS = re.compile(r"(.)\1+")


class Tagger:
    """Gives each token a tag from the set that it was trained on. It can be pickled."""

    def __init__(self, model: bytes) -> None:
        import pycrfsuite

        self._model = model  # CRFsuite reads these bytes in place, so they must stay alive.
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(model)
        self.tags: tuple[str, ...] = tuple(sorted(self._tagger.labels()))

    def __reduce__(self) -> tuple[type["Tagger"], tuple[bytes]]:
        return type(self), (self._model,)

    @staticmethod
    def train(sentences: Iterable[Sentence], path: str | Path) -> None:
        """Learns from the sentences that have tags, and writes one file.

        The same sentences in the same order give the same bytes.
        """
        import pycrfsuite

        trainer = pycrfsuite.Trainer("ap", _SETTINGS, verbose=False)
        count = 0
        for sentence in sentences:
            if not sentence.tags:
                continue
            count += 1
            tokens = sentence.tokens
            if count % _LOWER_CASE_EVERY == 0:
                # Chat and search queries have no capitals, and the corpora have few such lines.
                tokens = tuple(token.lower() for token in tokens)
            trainer.append(_features(tokens), [_storable(tag) for tag in sentence.tags])
        if not count:
            logger.warning("No training sentence has tags: every token will be %r.", UNTAGGED)
            trainer.append([[]], [UNTAGGED])
        with TemporaryDirectory() as folder:
            model = Path(folder, "model")
            _seed_shuffling()
            trainer.train(str(model))
            # The checksum matters as much as the size: CRFsuite crashes on a damaged model.
            Path(path).write_bytes(lzma.compress(model.read_bytes(), filters=_COMPRESSION))

    @classmethod
    def load(cls, path: str | Path) -> "Tagger":
        """Reads the whole file into memory, so that it may be deleted afterwards."""
        return PackedTagger(Path(path)).unpacked

    def tag(self, tokens: Sequence[str]) -> tuple[str, ...]:
        """One tag for each token of a sentence. The tokens need not be normalised."""
        if not tokens:
            return ()
        return tuple(self._tagger.tag(_features(tokens)))


class PackedTagger:
    """A tagger's file, in memory. A joint model seldom tags, and need not wait for it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._naming_file():
            self._packed = path.read_bytes()

    @cached_property
    def unpacked(self) -> Tagger:
        with self._naming_file():
            decompressor = lzma.LZMADecompressor(memlimit=_MOST_BYTES)
            model = decompressor.decompress(self._packed, _MOST_BYTES)
            if not decompressor.eof:
                raise ValueError(f"it is cut short, or holds over {_MOST_BYTES // 2**20} MB")
            check_model(model)
            return Tagger(model)

    @contextmanager
    def _naming_file(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, lzma.LZMAError) as error:
            raise ArchiveError(f"The tagger {self._path} is missing or damaged: {error}") from error


class _Word(NamedTuple):
    """What a word contributes to its own features, and to those of the words around it."""

    as_current: list[bytes]
    to_next: list[bytes]
    to_previous: list[bytes]
    to_second_next: bytes
    to_second_previous: bytes
    folded: bytes


def _features(tokens: Sequence[str]) -> list[list[bytes]]:
    # Capitals say nothing of a word in a headline or a shouted line, where every word has one.
    ignore_case = _is_headline(tokens)
    words = [_describe(token[:_LONGEST_WORD], ignore_case) for token in tokens]
    edge = _describe("", False)
    padded = [edge, edge, *words, edge, edge]
    features = [
        [
            *word.as_current,
            *previous.to_next,
            *following.to_previous,
            second_previous.to_second_next,
            second_following.to_second_previous,
        ]
        for second_previous, previous, word, following, second_following in zip(
            padded, padded[1:], words, padded[3:], padded[4:], strict=False
        )
    ]
    features[0].append(b"first " + words[0].as_current[0])
    # Normalised quotes have no direction, but they alternate.
    quotes = [index for index, word in enumerate(words) if word.folded == b'"']
    for number, index in enumerate(quotes):
        features[index].append(b"closing" if number % 2 else b"opening")
    return features


@lru_cache(maxsize=2**15)
def _describe(token: str, ignore_case: bool) -> _Word:
    token = normalize_token(token) if token else ""
    word = token.lower()
    shape = _shape(word if ignore_case else token)
    as_current = [f"shape {shape}", f"word {word}", f"prefix {word[:3]}"]
    as_current += [f"suffix {word[-length:]}" for length in (1, 2, 3, 4) if len(word) > length]
    return _Word(
        as_current=[feature.encode() for feature in as_current],
        to_next=[f"-1 {word}".encode(), f"-1 suffix {word[-2:]}".encode()],
        to_previous=[f"+1 {word}".encode(), f"+1 shape {shape[:1]}{word[-2:]}".encode()],
        to_second_next=f"-2 {word}".encode(),
        to_second_previous=f"+2 {word}".encode(),
        folded=word.encode(),
    )


def _shape(token: str) -> str:
    """Letters and digits by their class, with repeats dropped: "Scud-2" is "Xx-d"."""
    if token.isascii() and token.isalpha() and (token.islower() or token[1:].islower()):
        return "x" if token[0].islower() else "Xx"
    classes = (
        "X"
        if letter.isupper()
        else "x"
        if letter.isalpha()
        else "d"
        if letter.isdigit()
        else letter
        for letter in token
    )
    return _REPEATS.sub(r"\1", "".join(classes))


def _is_headline(tokens: Sequence[str]) -> bool:
    """Whether the sentence is in capitals or title case. "Hong Kong" is too short to be a title."""
    capitalized = []
    for token in tokens:
        if token[:1].isupper():
            capitalized.append(token)
        elif token[:1].islower() and not _MINOR_WORDS.fullmatch(token):
            return False
    return len(capitalized) >= (2 if all(map(str.isupper, capitalized)) else 3)


def _storable(tag: str) -> str:
    """CRFsuite keeps tags as C strings of UTF-8."""
    return tag.encode(errors="replace").decode().replace("\0", "") or UNTAGGED


def _seed_shuffling() -> None:
    """CRFsuite shuffles with the C library's `rand`, and has no setting for the seed."""
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).srand(1)
