"""What model archives know of words beyond the lexicon: their forms, vectors and senses."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.files.archive_members import copy_resources
from framesem_allennlp.files.report import Report
from framesem_allennlp.framenet.lexicon_files import read_lexicon
from framesem_allennlp.lexical.target_index import TargetIndex
from framesem_allennlp.lexical.vectors import WordVectors
from framesem_allennlp.lexicon import Lexicon

Senses = Mapping[str, Mapping[str, Sequence[float]]]
"""For each unit and frame: its share by the sense table and by neighbours, and counts of uses."""

_LEXICON = "lexicon.json"
_INDEX, _VECTORS, _SENSES = "target_index.json", "vectors.npy", "sense_evidence.json"
_READERS: dict[str, Callable[[Path], Any]] = {
    _LEXICON: lambda path: read_lexicon(path, Report(_LEXICON)),
    _INDEX: TargetIndex.load,
    _VECTORS: WordVectors.load,
    _SENSES: lambda path: dict(json.loads(path.read_bytes())["units"]),
}


@dataclass(frozen=True)
class WordKnowledge:
    """Any part may be missing. The search then leans on the others."""

    index: TargetIndex | None = None
    vectors: WordVectors | None = None
    senses: Senses = field(default_factory=dict)

    def completed_from(self, archives: Iterable[Path]) -> "WordKnowledge":
        """Each missing part comes from the first archive that has it."""
        parts: dict[str, Any] = {_INDEX: self.index, _VECTORS: self.vectors, _SENSES: self.senses}
        for archive in archives:
            missing = [name for name, part in parts.items() if not part]
            # A model of another language has no use for the others' English.
            if not missing or (parts[_INDEX] and not parts[_INDEX].inflect):
                break
            parts |= _read_resources(archive, missing)
        return WordKnowledge(*parts.values())


def read_archive(archive: Path) -> tuple[Lexicon, WordKnowledge]:
    """An archive's lexicon and its knowledge of words, in one pass."""
    found = _read_resources(archive, _READERS)
    if _LEXICON not in found:
        raise ArchiveError(f"{archive} holds no lexicon, so it is not a framesem-allennlp model.")
    knowledge = WordKnowledge(found.get(_INDEX), found.get(_VECTORS), found.get(_SENSES, {}))
    return found[_LEXICON], knowledge


def _read_resources(archive: Path, names: Iterable[str]) -> dict[str, Any]:
    found = {}
    with TemporaryDirectory() as folder:
        copy_resources(archive, list(names), Path(folder))
        for path in Path(folder).iterdir():
            try:
                found[path.name] = _READERS[path.name](path)
            except Exception as error:
                # A damaged file raises whatever its library likes.
                cause = str(error).replace(str(path), path.name)
                raise ArchiveError(
                    f"Cannot read {path.name} in the model {archive}: {cause}"
                ) from error
    return found
