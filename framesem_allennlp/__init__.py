"""A FrameNet frame-semantic parser.

The names in `__all__` are the public Python interface. Every submodule is internal.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from framesem_allennlp.annotations import Argument, Dependencies, Frame, Phrase
from framesem_allennlp.errors import ArchiveError, FramesemError, RecordError

if TYPE_CHECKING:
    from framesem_allennlp.encoders.token_features import TokenFeature
    from framesem_allennlp.lexicon import Lexicon
    from framesem_allennlp.pipeline.parse import Parse
    from framesem_allennlp.pipeline.parser import Parser
    from framesem_allennlp.syntax.interface import DependencyParser, PhraseParser

__version__ = "0.3.0"
__all__ = [
    "ArchiveError",
    "Argument",
    "Dependencies",
    "DependencyParser",
    "Frame",
    "FramesemError",
    "Parse",
    "Parser",
    "Phrase",
    "PhraseParser",
    "RecordError",
    "TokenFeature",
    "events",
    "load",
    "score",
]
# These need torch or AllenNLP, which importing the package must not load.
_LAZY = {
    "DependencyParser": "syntax.interface",
    "Parse": "pipeline.parse",
    "Parser": "pipeline.parser",
    "PhraseParser": "syntax.interface",
    "TokenFeature": "encoders.token_features",
}


def load(
    model: str | os.PathLike[str] = "fast",
    *,
    device: str = "cpu",
    trust_archive: bool = False,
    listed_only: bool = False,
    words: str | os.PathLike[str] | None = None,
    frames: str | Iterable[str] | None = None,
    exclude_frames: str | Iterable[str] | None = None,
    only: str | None = None,
    min_score: float = 0.0,
) -> "Parser":
    """A parser for a shipped model's name, or for the path of a model archive.

    `device` is "cpu", "cuda" or "cuda:N". `trust_archive` lets the archive's config do all that
    AllenNLP allows, which includes running any code. `listed_only` keeps to the words and
    senses that the lexicon lists, and `words` is a table that adds or silences some. The rest are
    the filters of `framesem parse`.
    """
    from framesem_allennlp.serving.garbage_collection import making_lasting_objects

    with making_lasting_objects():
        from framesem_allennlp.analysis.filters import FrameFilter
        from framesem_allennlp.pipeline.models import load_model
        from framesem_allennlp.pipeline.parser import Parser
        from framesem_allennlp.pipeline.shipped import find_model

        wanted = FrameFilter.of(frames, exclude_frames, only, min_score)
        loaded = load_model(model, device, trust_archive=trust_archive)
        return Parser(loaded, wanted, find_model(model), listed_only=listed_only, words=words)


def events(
    parses: "str | os.PathLike[str] | Parse | Iterable[Parse | Mapping[str, Any]]",
    *,
    lexicon: "str | os.PathLike[str] | Lexicon | None" = None,
    frames: str | Iterable[str] | None = None,
    exclude_frames: str | Iterable[str] | None = None,
    only: str | None = None,
    min_score: float = 0.0,
) -> Iterator[dict[str, Any]]:
    """The rows of `framesem search`: one for each frame, with its doer and its undergoer.

    `parses` are a parser's results, records as dicts, or the path of a file that `parse` wrote.
    `lexicon` is needed only for frames of your own. No model is loaded.
    """
    from framesem_allennlp.analysis.filters import FrameFilter
    from framesem_allennlp.analysis.search import given_parses, rows_of

    wanted = FrameFilter.of(frames, exclude_frames, only, min_score)
    return rows_of(given_parses(parses), wanted, _opened(lexicon))


def score(
    gold: "str | os.PathLike[str] | Parse | Iterable[Parse | Mapping[str, Any]]",
    predictions: "str | os.PathLike[str] | Parse | Iterable[Parse | Mapping[str, Any]]",
    *,
    lexicon: "str | os.PathLike[str] | Lexicon | None" = None,
    allow_unknown_frames: bool = False,
) -> dict[str, float]:
    """Every metric of `framesem score --json`, as a fraction.

    `gold` and `predictions` have the same texts in the same order. Each is a corpus such as
    "data/fndata-1.7@dev", the path of a file of records, or parses or records as dicts. `lexicon`
    is a parser's, a model's name or a path. By default it is the release that `gold` names.
    """
    from framesem_allennlp.scoring.inputs import score_given

    return score_given(gold, predictions, _opened(lexicon), allow_unknown_frames)


def _opened(lexicon: "str | os.PathLike[str] | Lexicon | None") -> "Lexicon | None":
    from framesem_allennlp.pipeline.lexicons import open_lexicon

    return open_lexicon(os.fspath(lexicon)) if isinstance(lexicon, str | os.PathLike) else lexicon


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
