"""What SEMAFOR's two log-linear models share: features from a dependency parse."""

from collections import ChainMap
from collections.abc import Sequence
from typing import Generic, TypeVar

from allennlp.common import Lazy
from allennlp.data import Vocabulary

from framesem_allennlp.annotations import Frame, Sentence
from framesem_allennlp.semafor.parsed_sentence import ParsedSentence
from framesem_allennlp.stages.resources import Resources
from framesem_allennlp.stages.stage import Scores, Stage
from framesem_allennlp.syntax.interface import DependencyParser

Features = TypeVar("Features")

_REMEMBERED_SENTENCES = 20_000


class SyntacticStage(Stage[Scores], Generic[Scores, Features]):
    def __init__(
        self,
        vocab: Vocabulary,
        serialization_dir: str,
        resources: Lazy[Resources],
        parser: DependencyParser,
    ) -> None:
        super().__init__(vocab, resources, serialization_dir)
        self.parser = parser
        self._remembered: dict[Sentence, list[Features]] = {}

    def describe(self, sentence: ParsedSentence, frames: Sequence[Frame]) -> list[Features]:
        """The features of each target."""
        raise NotImplementedError

    def features(self, sentences: Sequence[Sentence]) -> list[Features]:
        """Of each target in turn. Training keeps them for its next epoch. Prediction keeps none."""
        new = [each for each in sentences if each not in self._remembered]
        found = {
            each: self.describe(
                ParsedSentence(each.tokens, self.resources.tags(each.tokens), dependencies),
                each.frames or (),
            )
            for each, dependencies in zip(new, self.parser.dependencies(new), strict=True)
        }
        if self.training and len(self._remembered) < _REMEMBERED_SENTENCES:
            self._remembered |= found
        known = ChainMap(found, self._remembered)
        return [target for sentence in sentences for target in known[sentence]]
