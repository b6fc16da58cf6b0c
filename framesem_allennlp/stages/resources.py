"""What a model needs beside its weights: the lexicon and its forms, word vectors and a tagger.

Training makes them from the paths in the config, and writes them to the run's folder. From then
on they are read from that folder alone, so an archive needs no corpus.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Optional, TypeVar
from weakref import WeakValueDictionary

from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.files.report import Report
from framesem_allennlp.framenet.lexicon_files import read_lexicon, write_lexicon
from framesem_allennlp.lexical.lesson_names import LessonNames
from framesem_allennlp.lexical.sense_evidence import SenseEvidence
from framesem_allennlp.lexical.target_index import TargetIndex
from framesem_allennlp.lexical.vectors import WordVectors
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.stages.archive_format import MANIFEST, RESOURCES, write_manifest
from framesem_allennlp.stages.storing import store_once
from framesem_allennlp.stages.trust import distrusting, untrusted_folder
from framesem_allennlp.text.tagger import PackedTagger, Tagger

Stored = TypeVar("Stored")

_LEXICON = "lexicon.json"
LESSONS = "lessons.json"
_loaded: WeakValueDictionary[bytes, Any] = WeakValueDictionary()


class Resources(FromParams):
    """
    # Parameters

    lexicon : A FrameNet release or a JSON lexicon.
    vectors : A file of fixed word vectors in GloVe's format, if a token feature uses them.
    max_vectors : How many lines of that file to keep.
    tagger_data : The corpora and treebanks whose tags train the tagger. With none, there is none.
    held_out : Corpora whose sentences the tagger must not learn from.
    english : Whether lexical units are inflected by the rules of English.
    sense_evidence : A file of what else is known of words' frames, for the open heads.
    adapted : Whether the archive has the lessons of `framesem adapt`, which sets this itself.
    """

    def __init__(
        self,
        serialization_dir: str,
        lexicon: str,
        vectors: Optional[str] = None,
        max_vectors: Optional[int] = None,
        tagger_data: Optional[list[str]] = None,
        held_out: Optional[list[str]] = None,
        english: bool = True,
        sense_evidence: Optional[str] = None,
        adapted: bool = False,
    ) -> None:
        self._folder = Path(serialization_dir)
        self._untrusted = untrusted_folder()
        self.english = english
        self.lexicon = self.stored(
            _LEXICON, lambda path: write_lexicon(read_lexicon(lexicon), path), _read_quietly
        )
        self._vectors = self._tagger = None
        if vectors:
            self._vectors = self.stored(
                "vectors.npy",
                lambda path: WordVectors.from_text(vectors, max_words=max_vectors).save(path),
                WordVectors.load,
            )
        if tagger_data:
            self._tagger = self.stored(
                "tagger.crfsuite.xz",
                lambda path: Tagger.train(_tagged(tagger_data, held_out or []), path),
                PackedTagger,
            )
        self.sense_evidence = SenseEvidence({})
        if sense_evidence:
            self.sense_evidence = self.stored(
                "sense_evidence.json",
                lambda path: SenseEvidence.load(sense_evidence).save(path),
                SenseEvidence.load,
            )
        self.lessons = LessonNames()
        if adapted:
            self.lessons = self.stored(LESSONS, LessonNames().save, LessonNames.load)
        if not (self._untrusted or (self._folder / MANIFEST).exists()):
            write_manifest(self._folder)

    def stored(
        self, name: str, make: Callable[[Path], None], load: Callable[[Path], Stored]
    ) -> Stored:
        """Loads one file of the archive. In a new run, `make` writes it first."""
        with distrusting(self._untrusted):
            return _load_once(store_once(self._folder / RESOURCES / name, make), load)

    def target_index(self, patterns: Iterable[str]) -> TargetIndex:
        """The written forms of the lexicon's units and of the training targets."""
        return self.stored(
            "target_index.json",
            lambda path: TargetIndex.build(self.lexicon, patterns, inflect=self.english).save(path),
            TargetIndex.load,
        )

    @property
    def vectors(self) -> WordVectors:
        if self._vectors is None:
            raise ConfigurationError("A token feature needs vectors: set `resources.vectors`.")
        return self._vectors

    @property
    def tagger(self) -> Tagger:
        if self._tagger is None:
            raise ConfigurationError("A token feature needs tags: set `resources.tagger_data`.")
        return self._tagger.unpacked

    def tags(self, tokens: tuple[str, ...]) -> tuple[str, ...] | None:
        """The predicted tags, or None if there is no tagger."""
        return None if self._tagger is None else _recent_tags(self.tagger, tokens)


def stored_lexicon(serialization_dir: str | None) -> Lexicon | None:
    """The lexicon of a run or an unpacked archive, if it has been written."""
    path = Path(serialization_dir or "", RESOURCES, _LEXICON)
    return _load_once(path, _read_quietly) if serialization_dir and path.exists() else None


def _read_quietly(lexicon: Path) -> Lexicon:
    """Training has reported the counts already."""
    return read_lexicon(lexicon, Report(str(lexicon)))


def _load_once(path: Path, load: Callable[[Path], Stored]) -> Stored:
    """The stages of a bundle share one copy of each file that they have in common."""
    status = path.stat()
    digest = _digest(path.absolute(), status.st_ino, status.st_size, status.st_ctime_ns)
    value = _loaded.get(digest)
    if value is None:
        value = _loaded[digest] = load(path)
    return value


@lru_cache(maxsize=64)
def _digest(path: Path, *_version: int) -> bytes:
    """Each head of a joint model asks for the same files."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@lru_cache(maxsize=2048)
def _recent_tags(tagger: Tagger, tokens: tuple[str, ...]) -> tuple[str, ...]:
    """Each stage in turn asks for the tags of the same batch."""
    return tagger.tag(tokens)


def _tagged(specs: Sequence[str], held_out: Sequence[str]) -> Iterator[Sentence]:
    # Only a new run reads corpora, so loading a model does not import their readers.
    from framesem_allennlp.corpora.training_data import read_sentences

    for spec in specs:
        report = Report(f"{spec}, for the tagger")
        yield from (sentence for _, sentence in read_sentences(spec, report, held_out=held_out))
        report.log()
