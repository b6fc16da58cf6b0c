"""Opens a lexicon for looking frames up, without loading a model or torch."""

import os
from functools import partial
from pathlib import Path

from framesem_allennlp.files.report import Report
from framesem_allennlp.framenet.lexicon_files import read_lexicon
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.lookup.searchable_lexicon import SearchableLexicon
from framesem_allennlp.lookup.word_knowledge import WordKnowledge, read_archive
from framesem_allennlp.pipeline.shipped import SHIPPED, find_model


def searchable(lexicon: Lexicon, archive: Path | None = None) -> SearchableLexicon:
    """The shipped models lend whatever knowledge of words the lexicon's own archive lacks."""
    return SearchableLexicon(lexicon, partial(_knowledge, archive and archive.absolute()))


def open_lexicon(source: str) -> SearchableLexicon:
    """From a JSON lexicon, a FrameNet release, or anything that `open_model_lexicon` takes."""
    path = Path(os.path.expanduser(source))
    is_run = (path / "resources").is_dir() or (path / "model.tar.gz").exists()
    if source in SHIPPED or is_run or path.name.lower().endswith((".tar.gz", ".tgz")):
        return open_model_lexicon(source)
    return searchable(read_lexicon(path, Report(source)))


def open_model_lexicon(model: str) -> SearchableLexicon:
    archive = find_model(model)
    lexicon, knowledge = read_archive(archive)
    return SearchableLexicon(lexicon, partial(knowledge.completed_from, _lenders(archive)))


def _knowledge(archive: Path | None) -> WordKnowledge:
    # A parser outlives its file if that was a temporary download.
    first = [archive] if archive and archive.exists() else []
    return WordKnowledge().completed_from([*first, *_lenders(archive)])


def _lenders(archive: Path | None) -> list[Path]:
    return [path for path in SHIPPED.values() if path != archive]
