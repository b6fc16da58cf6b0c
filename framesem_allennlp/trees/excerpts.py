"""A run of a sentence's tokens, with its share of the parses."""

from framesem_allennlp.annotations import Phrase, Phrases, Sentence
from framesem_allennlp.trees.dependency_tree import cut_dependencies


def excerpt(sentence: Sentence, start: int, end: int) -> Sentence:
    """It has no frames, and knows where it was cut from."""
    tags, dependencies, phrases = sentence.tags, sentence.dependencies, sentence.phrases
    whole, offset = sentence.cut_from or (sentence.tokens, 0)
    return Sentence(
        sentence.tokens[start:end],
        tags=None if tags is None else tags[start:end],
        dependencies=None if dependencies is None else cut_dependencies(dependencies, start, end),
        phrases=None if phrases is None else _cut_phrases(phrases, start, end),
        cut_from=(whole, offset + start),
        labelling=sentence.labelling,
    )


def _cut_phrases(phrases: Phrases, start: int, end: int) -> Phrases:
    """A phrase that crosses an edge keeps its part inside, so paths through it stay the same."""
    return tuple(
        Phrase(label, max(first, start) - start, min(after, end) - start)
        for label, first, after in phrases
        if first < end and after > start
    )
