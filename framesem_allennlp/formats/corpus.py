"""A corpus by its spec: `RELEASE@SPLIT`, or a file in one of the formats that we read."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.files.lines import open_input
from framesem_allennlp.files.report import Report
from framesem_allennlp.files.transcoding import as_utf8
from framesem_allennlp.formats.interface import Input, ReadOptions
from framesem_allennlp.formats.parse_table import NEEDED_COLUMNS, records_of_table
from framesem_allennlp.formats.registry import FORMATS
from framesem_allennlp.framenet.exemplars import read_exemplars
from framesem_allennlp.framenet.fulltext import read_document
from framesem_allennlp.framenet.release import SPLITS, TEST_DOCUMENTS, Release
from framesem_allennlp.text.text_set import TextSet

TREE_SPLITS = ("trees", "train_trees", "dev_trees")


def read_corpus(
    spec: str | Path,
    report: Report | None = None,
    *,
    exemplars_per_unit: int | None = None,
    max_exemplar_tokens: int | None = None,
    encoding: str | None = None,
) -> Iterator[Record]:
    """The records of a corpus, lazily. One that is missing or empty is an error at once.

    The first two options apply to `@exemplars` only. The sample is taken after the length limit.
    `encoding` is for a file that is not UTF-8.
    """
    if exemplars_per_unit is not None and exemplars_per_unit < 1:
        raise CorpusError(f"exemplars_per_unit must be 1 or more, not {exemplars_per_unit}.")
    counts = report or Report(str(spec))
    path, split = split_spec(spec)
    if split is None:
        records = _read_file(path, counts, encoding)
    elif split == "exemplars":
        records = _read_exemplars(Release(path), counts, exemplars_per_unit, max_exemplar_tokens)
    else:
        records = _read_split(Release(path), split, counts)

    first = []
    for record in records:
        first.append(record)
        if record.frames or split is None:
            break
    else:
        raise CorpusError(f"{spec} holds no {'annotated targets' if split else 'records'}.")

    def all_records() -> Iterator[Record]:
        yield from chain(first, records)
        if report is None:
            counts.log()

    return all_records()


def held_out_corpora(spec: str | Path) -> list[str]:
    """The corpora whose sentences must stay out of a model that is trained on `spec`."""
    path, split = split_spec(spec)
    return [f"{path}@dev", f"{path}@test"] if split in ("train", "exemplars") else []


def corpus_paths(spec: str | Path) -> list[Path]:
    """The files or folder that a corpus is read from, which no output may replace."""
    path, split = split_spec(spec)
    entry = FORMATS.of(path) if split is None else None
    return [path, *(entry.companions(path) if entry else ())]


def read_full_text(given: Input) -> Iterator[Record]:
    # A document gives the same records by itself as it does in the literature's splits.
    return read_document(given.path, given.report, is_test=given.path.stem in TEST_DOCUMENTS)


def split_spec(spec: str | Path) -> tuple[Path, str | None]:
    """The path and the split, if any. An `@` in the name of a file or folder is no split."""
    whole = Path(os.path.expanduser(spec))
    name, at, split = whole.name.rpartition("@")
    if not at or whole.exists():
        return whole, None
    folder = whole.parent / name
    if split in SPLITS:
        return folder, split
    if split in TREE_SPLITS:
        raise CorpusError(f"{spec} is a treebank. It has no frames, so only training reads it.")
    if folder.is_dir() and not whole.suffix:
        raise CorpusError(f"{folder} has no split {split!r}. {_choices(folder)}")
    return whole, None


def _choices(folder: Path) -> str:
    return "Name one of " + ", ".join(f"{folder}@{split}" for split in SPLITS) + "."


def _read_split(release: Release, split: str, report: Report) -> Iterator[Record]:
    for path in release.documents(split):
        yield from read_document(path, report, is_test=split == "test", release=release)


def _read_exemplars(
    release: Release, report: Report, sample: int | None, max_tokens: int | None
) -> Iterator[Record]:
    files = release.files("lu")
    held_out = TextSet(
        record.text
        for split in ("dev", "test")
        for path in release.documents(split)
        for record in read_document(path, Report(split), is_test=False)
    )
    for path in files:
        for record in read_exemplars(
            path, report, held_out=held_out, sample=sample, max_tokens=max_tokens
        ):
            for frame in record.frames or ():
                release.count_undefined(frame, report)
            yield record


def _read_file(path: Path, report: Report, encoding: str | None) -> Iterator[Record]:
    if path.is_dir():
        raise CorpusError(f"{path} needs a split. {_choices(Release(path).folder)}")
    if not path.exists():
        raise CorpusError(f"The corpus {path} does not exist.")
    corpora = [entry for entry in FORMATS if entry.content in ("records", "corpus", "table")]
    entry = FORMATS.of(path)
    if entry is None or entry.reader is None or entry not in corpora:
        suffixes = ", ".join(suffix for entry in corpora for suffix in entry.suffixes)
        raise CorpusError(
            f"The format of {path} is not known. A corpus is RELEASE@SPLIT, "
            f"or a file whose name ends in {suffixes}."
        )
    if entry.content == "table":
        # A table is opened as any other input is, by modules that import this one.
        from framesem_allennlp.formats.option_tables import table_rows

        rows = table_rows(path, None, NEEDED_COLUMNS, encoding)
        yield from records_of_table(rows, str(path), report)
        return
    with open_input(path) as stream:
        text = as_utf8(stream, encoding, str(path))
        for item in entry.reader(Input(text, str(path), path, ReadOptions(), report)):
            if isinstance(item, Failure):
                raise CorpusError(f"{path}, line {item.line}: {item.error}")
            # The reader of another tool's corpus counts for itself, since it also skips.
            if entry.content == "records":
                report.keep("records")
                report.keep("targets", len(item.frames or ()))
            yield item
