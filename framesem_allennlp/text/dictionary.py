"""lemminflect's dictionary and rules, opened without the second that its own way takes."""

import gzip
import sys
from bisect import bisect_left
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from itertools import takewhile
from pathlib import Path
from typing import Any

_ALIAS = "_lemminflect_without_spacy"


@cache
def lemmatizer() -> Any:
    """It has `getLemma` and `getAllLemmas`."""
    opened = _module("core.Lemmatizer").Lemmatizer()
    opened.lemma_dict = _SortedLemmas(Path(opened.lemma_lu_fn))
    return opened


@cache
def inflector() -> Any:
    """It has `getAllInflections` and `getAllInflectionsOOV`."""
    return _module("core.Inflections").Inflections()


def _module(name: str) -> Any:
    """The package's `__init__` imports spaCy, so its folder is imported under another name."""
    if _ALIAS not in sys.modules:
        installed = find_spec("lemminflect")
        if installed is None:
            raise ModuleNotFoundError("No module named 'lemminflect'", name="lemminflect")
        package = ModuleSpec(_ALIAS, None)
        package.submodule_search_locations = installed.submodule_search_locations
        sys.modules[_ALIAS] = module_from_spec(package)
    return import_module(f"{_ALIAS}.{name}")


class _SortedLemmas:
    """Stands for lemminflect's table of 70,000 words, and reads only the lines asked for."""

    def __init__(self, path: Path) -> None:
        self._lines = sorted(gzip.decompress(path.read_bytes()).decode().splitlines())
        self._read_line = _module("codecs.LemmaLUCodec").LemmaLUCodec.fromString
        self._universal_tag = _module("core.LexicalUtils").categoryToUPos

    def get(self, word: str, default: object) -> object:
        start = f"{word},"
        following = map(
            self._lines.__getitem__, range(bisect_left(self._lines, start), len(self._lines))
        )
        entries = map(self._read_line, takewhile(lambda line: line.startswith(start), following))
        found = {self._universal_tag(kind): lemmas for own, kind, lemmas in entries if own == word}
        return found or default
