"""Corpora and treebanks as the sentences that models and the tagger learn from."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from framesem_allennlp.annotations import Record, Sentence
from framesem_allennlp.corpora.held_out import HeldOut
from framesem_allennlp.errors import CorpusError, RecordError
from framesem_allennlp.files.report import Report
from framesem_allennlp.formats.corpus import TREE_SPLITS, held_out_corpora, read_corpus, split_spec
from framesem_allennlp.text.alignment import segment, to_sentences
from framesem_allennlp.text.normalization import normalize_token
from framesem_allennlp.trees.treebank import read_treebank

_DEV_TREE_EVERY = 20


def is_treebank(spec: str) -> bool:
    """`PATH@trees` is a whole treebank. `@train_trees` and `@dev_trees` split it 19 to 1."""
    return spec.rpartition("@")[2] in TREE_SPLITS


def read_sentences(
    spec: str,
    report: Report,
    *,
    held_out: Iterable[str] = (),
    check: Callable[[str, Record], None] | None = None,
    **sample: Any,
) -> Iterator[tuple[str, Sentence]]:
    """Each sentence with its place, but none that is in a held-out corpus.

    A release's own dev and test sets are always held out of its training set and exemplars.
    `check` sees each record of a file, with its place. A release is not the user's to mend.
    `sample` holds the options of `read_corpus` for exemplars.
    """
    if is_treebank(spec):
        sentences = _trees(spec, report)
    else:
        held_out = [*held_out, *held_out_corpora(spec)]
        is_file = split_spec(spec)[1] is None
        records = read_corpus(spec, report, **sample)
        sentences = _annotated(spec, records, check if is_file else None)
    excluded = _held_out(tuple(sorted(set(held_out))))
    for place, text, sentence in sentences:
        if text in excluded:
            report.skip("dev or test sentences")
        else:
            yield place, sentence


@lru_cache(maxsize=2)
def _held_out(specs: tuple[str, ...]) -> HeldOut:
    return HeldOut.of(specs)


def _trees(spec: str, report: Report) -> Iterator[tuple[str, str, Sentence]]:
    path, _, split = spec.rpartition("@")
    for tree in read_treebank(path, report):
        tokens = tuple(map(normalize_token, tree.tokens))
        # Splitting by text puts a sentence that two treebanks share on the same side in both.
        is_dev = zlib.crc32("".join(tokens).lower().encode()) % _DEV_TREE_EVERY == 0
        if split == "trees" or is_dev == (split == "dev_trees"):
            sentence = Sentence(tokens, tags=tree.tags, constituents=tree.constituents)
            yield path, " ".join(tree.tokens), sentence
        else:
            report.skip("trees of the other split")


def _annotated(
    spec: str, records: Iterable[Record], check: Callable[[str, Record], None] | None
) -> Iterator[tuple[str, str, Sentence]]:
    for record in records:
        where = f"line {record.line}" if record.line else f"record {record.extra.get('id')}"
        place = f"{spec}, {where}"
        try:
            segmented = segment(record)
            sentences = to_sentences(segmented)
        except RecordError as error:
            raise CorpusError(f"{place}: {error}") from error
        if check:
            check(place, record)
        for sentence in sentences:
            text = record.text if len(sentences) == 1 else " ".join(sentence.tokens)
            yield place, text, sentence
