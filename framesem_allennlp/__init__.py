"""A FrameNet frame-semantic parser.

The names in `__all__` are the public Python interface. Every submodule is internal.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from framesem_allennlp.annotations import Argument, Frame
from framesem_allennlp.errors import ArchiveError, FramesemError, RecordError

if TYPE_CHECKING:
    from framesem_allennlp.lexicon import Lexicon
    from framesem_allennlp.pipeline.parse import Parse
    from framesem_allennlp.pipeline.parser import Parser

__version__ = "0.1.0"
__all__ = [
    "ArchiveError",
    "Argument",
    "Frame",
    "FramesemError",
    "Parse",
    "Parser",
    "RecordError",
    "events",
    "load",
]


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
    from framesem_allennlp.pipeline.lexicons import open_lexicon

    wanted = FrameFilter.of(frames, exclude_frames, only, min_score)
    known = open_lexicon(os.fspath(lexicon)) if isinstance(lexicon, str | os.PathLike) else lexicon
    return rows_of(given_parses(parses), wanted, known)


def __getattr__(name: str) -> Any:
    # `Parser` needs torch and AllenNLP, which importing the package must not load.
    if name in ("Parse", "Parser"):
        return getattr(import_module(f"{__name__}.pipeline.{name.lower()}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
