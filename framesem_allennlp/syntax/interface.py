"""What a model asks of a syntactic parser."""

import json
import logging
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Optional

from allennlp.common import Registrable

from framesem_allennlp.annotations import Dependencies, Phrases, Sentence
from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.stages.archive_format import RESOURCES
from framesem_allennlp.stages.storing import store_once
from framesem_allennlp.stages.trust import untrusted_folder

logger = logging.getLogger(__name__)


class SyntaxParser:
    """A new run notes its parser in the archive, so that no other can take its place unseen.

    Loading an archive opens no parser, since sentences may bring their own parses. A subclass
    calls this constructor last. AllenNLP fills in `serialization_dir`.
    """

    kind: str

    def __init__(self, name: str, serialization_dir: Optional[str]) -> None:
        self.name = name
        self._untrusted = untrusted_folder()
        if serialization_dir is None:
            note = self._describe()
        else:
            path = Path(serialization_dir, RESOURCES, f"{self.kind}_parser.json")
            note = store_once(path, lambda new: new.write_bytes(self._describe())).read_bytes()
        self._trained_with = json.loads(note)
        self.labels: tuple[str, ...] = tuple(self._trained_with["labels"])
        """The labels that the parser of the training run could give, sorted."""

    def check_source(self, archive: Path) -> None:
        """Raises an error unless what the untrusted archive names is really such a parser."""

    def find_version(self) -> str:
        """Whatever, beside the name, decides the parses."""
        raise NotImplementedError

    def find_labels(self) -> Iterable[str]:
        raise NotImplementedError

    @cached_property
    def identity(self) -> str:
        """The name and version, checked against those of the training run."""
        if self._untrusted:
            self.check_source(self._untrusted)
        identity = f"{self.name} {self.find_version()}".strip()
        expected = f"{self._trained_with['name']} {self._trained_with['version']}".strip()
        if self.name != self._trained_with["name"]:
            # Only an override of the archive's config changes the name, so the user meant it.
            logger.warning("The model was trained with %s, and now uses %s.", expected, identity)
        elif identity != expected:
            raise ArchiveError(
                f"The model was trained with {expected}, but {identity} is installed, whose "
                "parses differ. Install that version, give the parses in the records, or train "
                "the model again."
            )
        return identity

    def _describe(self) -> bytes:
        labels = sorted(set(self.find_labels()))
        note = {"name": self.name, "version": self.find_version(), "labels": labels}
        return json.dumps(note).encode()


class DependencyParser(SyntaxParser, Registrable):
    kind = "dependency"

    def dependencies(self, sentences: Sequence[Sentence]) -> list[Dependencies]:
        """The parse that each sentence brings, or else this parser's."""
        bare = [each for each in sentences if each.dependencies is None]
        found = iter(self.parse(bare) if bare and self.identity else ())
        return [next(found) if x.dependencies is None else x.dependencies for x in sentences]

    def parse(self, sentences: Sequence[Sentence]) -> list[Dependencies]:
        """One parse of each sentence, on exactly its tokens."""
        raise NotImplementedError


class PhraseParser(SyntaxParser, Registrable):
    kind = "phrase"

    def phrases(self, sentences: Sequence[Sentence]) -> list[Phrases]:
        """The parse that each sentence brings, or else this parser's."""
        bare = [each for each in sentences if each.phrases is None]
        found = iter(self.parse(bare) if bare and self.identity else ())
        return [next(found) if each.phrases is None else each.phrases for each in sentences]

    def parse(self, sentences: Sequence[Sentence]) -> list[Phrases]:
        """One parse of each sentence, on exactly its tokens."""
        raise NotImplementedError
