"""Dependencies from a spaCy pipeline, which is given our tokens and sentences."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Optional

from overrides import overrides

from framesem_allennlp.annotations import ROOT, Dependencies, Sentence
from framesem_allennlp.errors import FramesemError
from framesem_allennlp.syntax.cache import Tokens, cached_parses
from framesem_allennlp.syntax.interface import DependencyParser

if TYPE_CHECKING:
    from spacy.language import Language

_UNUSED = ("attribute_ruler", "lemmatizer", "morphologizer", "ner", "senter", "tagger")
_JOINS_LEFT = re.compile(r"[-.,;:!?%)\]}]|n't|'(s|m|d|re|ve|ll)?", re.IGNORECASE)
_JOINS_RIGHT = re.compile(r"[-$(\[{]")


@DependencyParser.register("spacy")
class SpacyParser(DependencyParser):
    """
    # Parameters

    pipeline : The name of an installed pipeline, or its folder.
    """

    def __init__(self, pipeline: str, serialization_dir: Optional[str] = None) -> None:
        self._pipeline = pipeline
        super().__init__(f"spaCy's {pipeline}", serialization_dir)

    @overrides
    def find_version(self) -> str:
        return _load(self._pipeline).meta["version"]

    @overrides
    def find_labels(self) -> Iterable[str]:
        return _load(self._pipeline).pipe_labels["parser"]

    @overrides
    def parse(self, sentences: Sequence[Sentence]) -> list[Dependencies]:
        tokens = [sentence.tokens for sentence in sentences]
        return cached_parses(self.identity, tokens, self._run, _from_json)

    def _run(self, sentences: list[Tokens]) -> list[Any]:
        from spacy.tokens import Doc

        pipeline = _load(self._pipeline)
        # Without the zone, spaCy would keep every word that it has ever seen.
        with pipeline.memory_zone():
            documents = (
                Doc(
                    pipeline.vocab,
                    words=list(tokens),
                    spaces=_spaces(tokens),
                    sent_starts=[place == 0 for place in range(len(tokens))],
                )
                for tokens in sentences
            )
            return [
                [[ROOT if token.head == token else token.head.i, token.dep_] for token in document]
                for document in pipeline.pipe(documents, batch_size=64)
            ]


@cache
def _load(name: str) -> "Language":
    import spacy

    try:
        pipeline = spacy.load(name, exclude=_UNUSED)
    except OSError as error:
        raise FramesemError(
            f"The spaCy pipeline {name} is not installed. Run scripts/setup-syntax, or "
            f"`python -m spacy download {name}`."
        ) from error
    if "parser" not in pipeline.pipe_names:
        raise FramesemError(f"The spaCy pipeline {name} has no `parser`. Name one that has.")
    return pipeline


def _spaces(tokens: Tokens) -> list[bool]:
    """spaCy's models read whether a space follows each token, which a `Sentence` does not keep."""
    return [
        bool(following) and not (_JOINS_RIGHT.fullmatch(token) or _JOINS_LEFT.fullmatch(following))
        for token, following in pairwise((*tokens, ""))
    ]


def _from_json(arcs: Any) -> Dependencies:
    return Dependencies(tuple(head for head, _ in arcs), tuple(label for _, label in arcs))
