"""The one field of our instances, and the vocabulary that it fills."""

from typing import Any

from allennlp.data.fields import MetadataField
from overrides import overrides

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.lexical.patterns import target_pattern
from framesem_allennlp.stages.taught import TaughtSentence

WORDS = "words"
REPEATED_WORDS = "repeated_words"
"""The words again, for a `min_count` of 2. A saved vocabulary has no counts to tell singletons."""
LEXICAL_UNITS = "lexical_units"
TARGET_PATTERNS = "target_patterns"
DEPENDENCY_LABELS, PHRASE_LABELS = "dependency_labels", "phrase_labels"
"""Of the parses that records bring. A parser knows its own."""


class SentenceField(MetadataField):
    """Hands a `Sentence` to the model, which holds the tagger and vectors that its ids need."""

    __slots__ = ["_count_words"]

    def __init__(self, sentence: Sentence, *, count_words: bool = True) -> None:
        super().__init__(sentence)
        self._count_words = count_words

    def __len__(self) -> int:
        return len(self.metadata.tokens)

    @overrides
    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        sentence: Sentence = self.metadata
        for token in sentence.tokens if self._count_words else ():
            counter[WORDS][token.lower()] += 1
            counter[REPEATED_WORDS][token.lower()] += 1
        for label in sentence.dependencies.labels if sentence.dependencies else ():
            counter[DEPENDENCY_LABELS][label] += 1
        for phrase in sentence.phrases or ():
            counter[PHRASE_LABELS][phrase.label] += 1
        # A teacher's guesses are no evidence of how a unit is written.
        for frame in () if isinstance(sentence, TaughtSentence) else sentence.frames or ():
            pattern = target_pattern(sentence, frame)
            if pattern and frame.lexical_unit:
                counter[LEXICAL_UNITS][frame.lexical_unit] += 1
                counter[TARGET_PATTERNS][pattern] += 1

    @overrides
    def human_readable_repr(self) -> Any:
        return list(self.metadata.tokens)
