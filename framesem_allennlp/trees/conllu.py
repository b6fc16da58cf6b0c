"""Dependency parses in the CoNLL-U format. CoNLL-X has the same columns."""

import re
from collections.abc import Iterator
from pathlib import Path

from framesem_allennlp.annotations import Dependencies, Sentence
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.files.lines import numbered_lines
from framesem_allennlp.trees.dependency_tree import find_cycle

_COLUMNS = 10
_ID, _FORM, _HEAD, _LABEL = 0, 1, 6, 7
# The range of a word that is several tokens, such as 3-4, and an empty node, such as 8.1.
_NOT_A_TOKEN = re.compile(r"\d+[-.]\d+")

_Row = tuple[int, list[str]]


def read_conllu(path: str | Path) -> Iterator[Sentence]:
    """Each sentence of a file, with its tokens as written and its `dependencies`."""
    count = 0
    for rows in _blocks(path):
        count += 1
        yield _sentence(rows, path)
    if not count:
        raise CorpusError(f"{path} holds no sentence.")


def _blocks(path: str | Path) -> Iterator[list[_Row]]:
    rows: list[_Row] = []
    for number, line in numbered_lines(path):
        line = line.strip()
        if line and not line.startswith("#"):
            columns = [column.strip() for column in line.split("\t")]
            if len(columns) != _COLUMNS:
                raise CorpusError(
                    f"{path}, line {number}: CoNLL-U has {_COLUMNS} columns with tabs between "
                    f"them, and this line has {len(columns)}. Write _ in an empty one."
                )
            if not _NOT_A_TOKEN.fullmatch(columns[_ID]):
                rows.append((number, columns))
        elif rows and not line:
            yield rows
            rows = []
    if rows:
        yield rows


def _sentence(rows: list[_Row], path: str | Path) -> Sentence:
    ids = {str(id_): id_ - 1 for id_ in range(len(rows) + 1)}
    for token, (line, columns) in enumerate(rows):
        if ids.get(columns[_ID]) != token:
            raise CorpusError(
                f"{path}, line {line}: the ID is {columns[_ID]!r}, and should be {token + 1}. "
                "Number each sentence's tokens from 1, and put a blank line only between sentences."
            )
    for line, columns in rows:
        if columns[_HEAD] not in ids:
            raise CorpusError(
                f"{path}, line {line}: the HEAD is {columns[_HEAD]!r}. Give the ID of one of the "
                f"sentence's {len(rows)} tokens, or 0 for its root."
            )
    heads = tuple(ids[columns[_HEAD]] for _, columns in rows)
    if cycle := find_cycle(heads):
        raise CorpusError(
            f"{path}, line {rows[cycle[0]][0]}: the heads form a cycle, through the IDs "
            f"{', '.join(str(token + 1) for token in cycle[:10])}. Change a HEAD, so that every "
            "token leads to 0."
        )
    labels = tuple(columns[_LABEL] for _, columns in rows)
    tokens = tuple(columns[_FORM] for _, columns in rows)
    return Sentence(tokens, dependencies=Dependencies(heads, labels))
