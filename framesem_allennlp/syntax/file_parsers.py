"""Parses that the user made, looked up by their tokens."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Optional

from overrides import overrides

from framesem_allennlp.annotations import Dependencies, Phrases, Sentence
from framesem_allennlp.errors import FramesemError, RecordError
from framesem_allennlp.stages.trust import refusal, untrusted_folder
from framesem_allennlp.syntax.interface import DependencyParser, PhraseParser
from framesem_allennlp.text.normalization import normalize_token
from framesem_allennlp.trees.conllu import read_conllu
from framesem_allennlp.trees.excerpts import excerpt
from framesem_allennlp.trees.treebank import read_treebank

_QUOTED_TOKENS = 12


@DependencyParser.register("conllu")
class ConlluFiles(DependencyParser):
    """
    # Parameters

    files : CoNLL-U files. With none, every record must bring its `dependencies`.
    """

    def __init__(self, files: list[str], serialization_dir: Optional[str] = None) -> None:
        self._files = _ParsedFiles(files, read_conllu, "dependencies")
        super().__init__("CoNLL-U files", serialization_dir)

    @overrides
    def find_version(self) -> str:
        return ""

    @overrides
    def find_labels(self) -> Iterable[str]:
        parses = self.dependencies(list(self._files.by_tokens.values()))
        return (label for parse in parses for label in parse.labels)

    @overrides
    def parse(self, sentences: Sequence[Sentence]) -> list[Dependencies]:
        return self.dependencies([self._files.find(sentence) for sentence in sentences])


@PhraseParser.register("brackets")
class BracketFiles(PhraseParser):
    """
    # Parameters

    files : Files or folders of Penn brackets. With none, every record must bring its `phrases`.
    """

    def __init__(self, files: list[str], serialization_dir: Optional[str] = None) -> None:
        self._files = _ParsedFiles(files, read_treebank, "phrases")
        super().__init__("bracket files", serialization_dir)

    @overrides
    def find_version(self) -> str:
        return ""

    @overrides
    def find_labels(self) -> Iterable[str]:
        parses = self.phrases(list(self._files.by_tokens.values()))
        return (phrase.label for parse in parses for phrase in parse)

    @overrides
    def parse(self, sentences: Sequence[Sentence]) -> list[Phrases]:
        return self.phrases([self._files.find(sentence) for sentence in sentences])


def _read_without_quoting(read: Callable[[str], Iterable[Sentence]], path: str) -> list[Sentence]:
    """An archive may name any file, and a reader's error would show what is in it."""
    found = Path(path).expanduser()
    if not (found.is_file() or found.is_dir()):
        raise FramesemError(f"The model reads its parses from {path!r}, but there is no such file.")
    try:
        return list(read(path))
    except (FramesemError, OSError, ValueError):
        raise refusal(f"The model names {path!r}, which is not a file of parses.") from None


class _ParsedFiles:
    """Read at first need. Of several parses of the same tokens, the first is used."""

    def __init__(
        self, paths: Sequence[str], read: Callable[[str], Iterable[Sentence]], record_key: str
    ) -> None:
        self._paths, self._read, self._record_key = paths, read, record_key
        if untrusted_folder():
            self._read = partial(_read_without_quoting, read)

    @cached_property
    def by_tokens(self) -> dict[tuple[str, ...], Sentence]:
        found: dict[tuple[str, ...], Sentence] = {}
        for path in self._paths:
            for sentence in self._read(path):
                found.setdefault(tuple(map(normalize_token, sentence.tokens)), sentence)
        return found

    def find(self, sentence: Sentence) -> Sentence:
        tokens, start = sentence.cut_from or (sentence.tokens, 0)
        whole = self.by_tokens.get(tokens)
        if whole is None:
            raise RecordError(self._why_missing(tokens))
        return excerpt(whole, start, start + len(sentence.tokens)) if sentence.cut_from else whole

    def _why_missing(self, tokens: tuple[str, ...]) -> str:
        quoted = repr(" ".join(tokens[:_QUOTED_TOKENS]) + " ..." * (len(tokens) > _QUOTED_TOKENS))
        files = ", ".join(self._paths)
        in_record = f"give `tokens` and `{self._record_key}` in its record"
        if not files:
            return f"The sentence {quoted} has no parse, and no file is configured: {in_record}."
        letters = "".join(tokens)
        for other in self.by_tokens:
            if "".join(other) == letters:
                ours, theirs = next(x for x in zip(tokens, other, strict=False) if x[0] != x[1])
                return (
                    f"The parse of {quoted} in {files} has other tokens: {theirs!r} where the "
                    f"sentence has {ours!r}. Parse the sentence's own tokens, or {in_record}."
                )
        return f"No parse in {files} has the tokens {quoted}. Add one, or {in_record}."
