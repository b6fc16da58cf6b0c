"""WordNet, read through NLTK once and then kept as one file, so that an archive needs no copy.

`python -m framesem_allennlp.lexical.wordnet` says where it is installed, or how to install it.
"""

import io
import json
import sys
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from framesem_allennlp.errors import ArchiveError, CorpusError

_DEBIAN_FOLDER = Path("/usr/share/wordnet")
_NLTK_NAMES = ("corpora/wordnet", "corpora/wordnet.zip/wordnet/")
_REMEDY = (
    "Run `scripts/setup-syntax`, `python -m nltk.downloader wordnet` or "
    "`apt-get install wordnet-base`, or give the setting `wordnet` the folder that has data.noun."
)
# From NLTK's parts of speech to those of lexical units. "s" is a satellite adjective.
_SUFFIXES = {"n": "n", "v": "v", "a": "a", "s": "a", "r": "adv"}
# Our name for each pointer, and NLTK's methods for it.
_SYNSET_POINTERS = {
    "hypernym": ("hypernyms", "instance_hypernyms"),
    "hyponym": ("hyponyms", "instance_hyponyms"),
    "verb group": ("verb_groups",),
    "entailment": ("entailments",),
    "cause": ("causes",),
    "see also": ("also_sees",),
    "similar": ("similar_tos",),
    "attribute": ("attributes",),
}
_LEMMA_POINTERS = {
    "antonym": ("antonyms",),
    "derived": ("derivationally_related_forms", "pertainyms"),
}
_LEXICOGRAPHER_FILES = 45


class Synset(TypedDict):
    category: str
    """The number of its lexicographer file: 38 is verbs of motion."""
    words: Sequence[str]
    pointers: Mapping[str, Sequence[int]]


class WordNet:
    """Words are written as lexical units are: `give up.v`. Make one with `read`."""

    def __init__(
        self, senses: Mapping[str, Sequence[int]], synsets: Sequence[Synset], licence: str
    ) -> None:
        """`senses` has the numbers of each word's synsets, the commonest first."""
        self._senses = senses
        self._synsets = synsets
        self._licence = licence

    @classmethod
    def read(cls, folder: str | None = None) -> "WordNet":
        """From a folder of WordNet's database files, or else from wherever it is installed."""
        root = find_wordnet(folder)
        try:
            with warnings.catch_warnings():
                # NLTK only warns of a pointer that leads nowhere.
                warnings.filterwarnings("error", "No WordNet synset")
                return cls._of_reader(open_reader(root))
        except PermissionError as error:
            raise CorpusError(f"The WordNet in {root} may not be read: {error}") from error
        except Exception as error:
            # NLTK's parser raises whatever a damaged line leads to, StopIteration included.
            raise CorpusError(
                f"The WordNet in {root} is incomplete or damaged ({error!r}). Its files hold byte "
                f"offsets, so even other line endings break them. {_REMEDY}"
            ) from error

    @classmethod
    def _of_reader(cls, reader: Any) -> "WordNet":
        originals = list(reader.all_synsets())
        numbers = {synset.name(): number for number, synset in enumerate(originals)}

        def pointers(synset: Any) -> dict[str, list[int]]:
            found = {
                name: [other for method in methods for other in getattr(synset, method)()]
                for name, methods in _SYNSET_POINTERS.items()
            }
            for name, methods in _LEMMA_POINTERS.items():
                lemmas = (getattr(x, method)() for x in synset.lemmas() for method in methods)
                found[name] = [other.synset() for others in lemmas for other in others]
            return {
                name: sorted({numbers[other.name()] for other in others})
                for name, others in found.items()
                if others
            }

        synsets = [
            Synset(
                category=synset.lexname(),
                words=[word_as_unit(name, synset.pos()) for name in synset.lemma_names()],
                pointers=pointers(synset),
            )
            for synset in originals
        ]
        senses = {
            word_as_unit(name, tag): [
                numbers[lemma.synset().name()] for lemma in reader.lemmas(name, tag)
            ]
            for tag in "nvar"
            for name in reader.all_lemma_names(tag)
        }
        with reader.open("index.adv") as lines:
            licence = "".join(line for line in lines if line.startswith(" "))
        return cls(senses, synsets, licence)

    @classmethod
    def from_bytes(cls, saved: bytes) -> "WordNet":
        try:
            return cls(**json.loads(saved))
        except (TypeError, ValueError) as error:
            raise ArchiveError(f"Its copy of WordNet is damaged: {error}") from error

    def to_bytes(self) -> bytes:
        saved = {"licence": self._licence, "senses": self._senses, "synsets": self._synsets}
        return json.dumps(saved, separators=(",", ":")).encode()

    def category(self, word: str) -> str:
        """Of the word's commonest sense, or "" if WordNet lacks the word."""
        senses = self._senses.get(word)
        return self._synsets[senses[0]]["category"] if senses else ""

    def relatives(self, word: str) -> dict[str, set[str]]:
        """The words near this one, each with what it is to it: `{"move.v": {"hypernym"}}`.

        A relation of the word's commonest sense comes twice, once as "first hypernym".
        """
        found: dict[str, set[str]] = {}
        for rank, number in enumerate(self._senses.get(word, ())):
            pointers = self._synsets[number]["pointers"]
            parents = [self._synsets[parent]["pointers"] for parent in pointers.get("hypernym", ())]
            siblings = [x for each in parents for x in each.get("hyponym", ()) if x != number]
            for relation, others in {"synonym": [number], "sibling": siblings, **pointers}.items():
                names = [relation] if rank else [relation, f"first {relation}"]
                for other in others:
                    for relative in self._synsets[other]["words"]:
                        found.setdefault(relative, set()).update(names)
        found.pop(word, None)
        return found


def find_wordnet(folder: str | None = None) -> Any:
    """NLTK's pointer to the given folder, or to a WordNet on its data path, or to Debian's."""
    import nltk.data

    if folder is None:
        for name in _NLTK_NAMES:
            try:
                return nltk.data.find(name)
            except LookupError:
                continue
    path = _DEBIAN_FOLDER if folder is None else Path(folder).resolve()
    if not (path / "data.noun").is_file():
        problem = "WordNet is not installed" if folder is None else f"{folder} holds no WordNet"
        raise CorpusError(f"{problem}, and SEMAFOR's frame model needs one to train. {_REMEDY}")
    # NLTK opens a corpus only if its folder is registered there.
    if str(path) not in nltk.data.path:
        nltk.data.path.append(str(path))
    return nltk.data.FileSystemPathPointer(str(path))


def open_reader(root: Any) -> Any:
    from nltk.corpus.reader.wordnet import WordNetCorpusReader
    from nltk.data import FileSystemPathPointer, SeekableUnicodeStreamReader

    class EnglishReader(WordNetCorpusReader):
        """Does without `lexnames` and `index.sense`, which Debian's wordnet-base lacks."""

        def open(self, file: str) -> Any:
            if file == "lexnames":
                return io.StringIO("".join(f"{x} {x} 0\n" for x in range(_LEXICOGRAPHER_FILES)))
            if isinstance(root, FileSystemPathPointer):
                # NLTK's own `open` refuses a file that a group may write, as in a shared data
                # folder, since some of its data are code. These are text, like our other corpora.
                return SeekableUnicodeStreamReader(Path(root.path, file).open("rb"), "utf-8")
            return super().open(file)

        def map_wn(self, version: str = "wordnet") -> None:
            """Only other languages need the map between versions."""

    warnings.filterwarnings("ignore", "The multilingual functions")
    return EnglishReader(root, None)


def word_as_unit(name: str, tag: str) -> str:
    return f"{name.lower().replace('_', ' ')}.{_SUFFIXES[tag]}"


def main() -> int:
    try:
        print(f"WordNet is in {find_wordnet()}")
    except CorpusError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
