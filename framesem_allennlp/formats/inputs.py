"""Opens what `parse` reads: any number of files and folders, with their metadata."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import CorpusError, FramesemError
from framesem_allennlp.files.lines import STANDARD_INPUT
from framesem_allennlp.files.walking import files_under, warn_of_passed_over
from framesem_allennlp.formats.corpus import corpus_paths, read_corpus, split_spec
from framesem_allennlp.formats.interface import Format, ReadOptions
from framesem_allennlp.formats.metadata import Metadata
from framesem_allennlp.formats.records import with_keys
from framesem_allennlp.formats.registry import FORMATS
from framesem_allennlp.formats.sources import Source, is_corpus, open_file, open_source, started


@contextmanager
def open_inputs(
    specs: Sequence[str],
    options: ReadOptions,
    metadata_path: Path | None = None,
    *,
    ignored: Sequence[Path | None] = (),
) -> Iterator[Source]:
    """The `ignored` files are no input, even if they are in one of the folders."""
    metadata = None if metadata_path is None else Metadata(metadata_path, options.encoding)
    if len(specs) > 1 or _is_folder(specs[0]):
        left_out = {path.resolve() for path in (metadata_path, *ignored) if path is not None}
        yield _several(specs, options, metadata, left_out)
        return
    with open_source(specs[0], options) as source:
        yield source if metadata is None else with_metadata(source, metadata)


def with_metadata(source: Source, metadata: Metadata) -> Source:
    items = _joined(source.items, file_key(source.name), metadata)
    return replace(source, items=items, keys=None, paths=[*source.paths, metadata.path])


def format_among_others(path: Path, options: ReadOptions) -> Format | None:
    """The format of one file of several. None if its suffix names none that is read."""
    entry = FORMATS.of(path) if options.format is None else FORMATS[options.format]
    return entry if entry is not None and entry.reader is not None else None


def read_among_others(
    spec: str, options: ReadOptions, keys: Mapping[str, Any]
) -> Iterator[Record | Failure]:
    """A file's records with `keys` added. Where it cannot be read, an error record ends them."""
    entry = format_among_others(Path(spec), options) or FORMATS["text"]
    options = replace(options, split=options.split or "files")
    try:
        if split_spec(spec)[1] is not None:
            yield from (with_keys(item, keys) for item in read_corpus(spec))
            return
        with open_file(spec, entry, options) as source:
            if (first := next(source.items, None)) is None:
                raise CorpusError(f"{spec} holds no text.")
            yield from (with_keys(item, keys) for item in chain([first], source.items))
    except CorpusError as error:
        # A folder's place is left out, so that the record is the same wherever that is.
        yield Failure(str(error).replace(spec, keys["file"]), None, keys)


def file_key(name: str | Path) -> str:
    """A file's name may hold bytes that are not UTF-8, which JSON cannot."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _is_folder(spec: str) -> bool:
    return spec != STANDARD_INPUT and Path(spec).is_dir() and not is_corpus(spec)


def _several(
    specs: Sequence[str], options: ReadOptions, metadata: Metadata | None, left_out: set[Path]
) -> Source:
    files = [file for spec in specs for file in _files_of(spec, options, left_out)]
    entries = [format_among_others(Path(spec), options) or FORMATS["text"] for spec, _ in files]
    for entry in {entry.name: entry for entry in entries}.values():
        entry.check_installed()
    rows = metadata.pair(name for _, name in files) if metadata else {}
    done = 0

    def items() -> Iterator[Record | Failure]:
        nonlocal done
        for spec, name in files:
            yield from read_among_others(spec, options, {"file": name, **rows.get(name, {})})
            done += 1

    paths = [path for spec, _ in files for path in corpus_paths(spec)]
    only_prose = all(entry.content == "prose" for entry in entries)
    return Source(
        name=specs[0] if len(specs) == 1 else f"{len(files):,} files",
        items=started(items()),
        paths=[*paths, *([metadata.path] if metadata else [])],
        keys=["file", *(metadata.columns if metadata else ())] if only_prose else None,
        share_of_files=lambda: done / len(files),
    )


def _files_of(spec: str, options: ReadOptions, left_out: set[Path]) -> list[tuple[str, str]]:
    """Each file's path, with the name that its records get."""
    if not _is_folder(spec):
        if spec == STANDARD_INPUT:
            raise FramesemError("Standard input (-) cannot be one of several inputs.")
        if not os.path.lexists(split_spec(spec)[0]):
            raise CorpusError(f"{spec} does not exist. To parse words, put them after --text.")
        return [(spec, file_key(spec))]
    found = [x for x in files_under(Path(spec)) if Path(os.path.realpath(x)) not in left_out]
    # What is not a file is a dangling link or a closed folder, and becomes an error record.
    read = [x for x in found if format_among_others(x, options) or not os.path.isfile(x)]
    others = set(found).difference(read, *map(corpus_paths, read))
    advice = "To read every file as plain text, add --input-format text."
    if not read:
        suffixes = ", ".join(entry.suffixes[0] for entry in FORMATS if entry.suffixes)
        raise CorpusError(f"The folder {spec} has no file that ends in {suffixes}. {advice}")
    warn_of_passed_over(others, f"No format has such a suffix. {advice}")
    return [(str(path), file_key(path.relative_to(spec).as_posix())) for path in read]


def _joined(
    items: Iterator[Record | Failure], name: str, metadata: Metadata
) -> Iterator[Record | Failure]:
    """The records of one file, such as earlier parses, may each name a file of their own."""
    named: dict[str, None] = {}
    row = None
    for item in items:
        if isinstance(file := item.extra.get("file"), str):
            named[file] = None
            yield with_keys(item, metadata.row(file))
        else:
            row = metadata.pair([name]).get(name, {}) if row is None else row
            yield with_keys(item, {"file": name, **row})
    if named:
        metadata.pair(named, exactly=True)
