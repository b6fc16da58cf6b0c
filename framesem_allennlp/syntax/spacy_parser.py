"""Dependencies from a spaCy pipeline, which is given our tokens and sentences."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, Optional

from overrides import overrides

from framesem_allennlp.annotations import ROOT, Dependencies, Sentence
from framesem_allennlp.errors import FramesemError
from framesem_allennlp.stages.trust import check_outside, refusal
from framesem_allennlp.syntax.cache import Tokens, cached_parses
from framesem_allennlp.syntax.interface import DependencyParser

if TYPE_CHECKING:
    from spacy.language import Language

_UNUSED = ("attribute_ruler", "lemmatizer", "morphologizer", "ner", "senter", "tagger")
_CREATION_HOOKS = ("before_creation", "after_creation", "after_pipeline_creation")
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
    def check_source(self, archive: Path) -> None:
        import spacy

        name = self._pipeline
        if spacy.util.is_package(name):
            # spaCy would import any installed package, and call its `load`.
            spec = find_spec(name) if name.isidentifier() else None
            folder = Path(spec.origin).parent if spec and spec.origin else None
            is_pipeline = bool(folder and _has_meta(folder) and any(folder.glob("*/config.cfg")))
        elif (folder := Path(name)).exists():
            is_pipeline = _has_meta(folder) and (folder / "config.cfg").is_file()
            if is_pipeline:
                _check_config(spacy.util.load_config(folder / "config.cfg", interpolate=True), name)
        else:
            raise _not_installed(name)
        if not (folder and is_pipeline):
            raise refusal(f"The model's parser {name!r} is not a spaCy pipeline.")
        check_outside(folder, archive, "spaCy pipeline")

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


def _has_meta(folder: Path) -> bool:
    try:
        return {"lang", "pipeline"} <= json.loads((folder / "meta.json").read_bytes()).keys()
    except (OSError, ValueError, AttributeError):
        return False


def _check_config(config: Mapping[str, Any], name: str) -> None:
    """A saved pipeline has no need to load others, which nothing would check."""
    loaders = [config.get("nlp", {}).get(key) for key in _CREATION_HOOKS] + [
        "source" in component or component.get("trust_archive")
        for component in config.get("components", {}).values()
    ]
    if any(loaders):
        raise refusal(f"The spaCy pipeline {name!r} runs callbacks or loads other models.")


def _not_installed(name: str) -> FramesemError:
    return FramesemError(
        f"The spaCy pipeline {name} is not installed. Run scripts/setup-syntax, or "
        f"`python -m spacy download {name}`."
    )


@cache
def _load(name: str) -> "Language":
    import spacy

    try:
        pipeline = spacy.load(name, exclude=_UNUSED)
    except OSError as error:
        raise _not_installed(name) from error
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
