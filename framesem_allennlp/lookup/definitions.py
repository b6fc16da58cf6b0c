"""Finds a word in the names, words and definitions of frames, with SQLite's full-text search."""

import sqlite3
from threading import Lock

import numpy as np

from framesem_allennlp.lexicon import Lexicon, split_unit_name

FIELDS = ("name", "words", "definition", "roles")


class DefinitionIndex:
    """Words match by their Porter stems, so "injuries" finds "injury"."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._size = len(lexicon.frames)
        self._lock = Lock()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        texts = [
            (
                frame.name,
                " , ".join([split_unit_name(unit.name)[0] for unit in frame.lexical_units]),
                frame.definition,
                " ".join([f"{role.name} {role.definition}" for role in frame.roles if role.core]),
            )
            for frame in lexicon.frames.values()
        ]
        # A table for each field, so that each has its own lengths and document frequencies.
        for field, column in zip(FIELDS, zip(*texts, strict=True), strict=True):
            self._database.execute(
                f"CREATE VIRTUAL TABLE {field} USING fts5(text, tokenize=porter, content='')"
            )
            self._database.executemany(
                f"INSERT INTO {field}(rowid, text) VALUES (?, ?)", enumerate(column)
            )

    def __del__(self) -> None:
        self._database.close()

    def scores(self, field: str, phrases: list[str]) -> np.ndarray:
        """For each frame, the best BM25 of any phrase, as a share of the best frame's."""
        scores = np.zeros(self._size)
        query = f"SELECT rowid, -bm25({field}) FROM {field} WHERE {field} MATCH ?"
        with self._lock:
            for phrase in phrases:
                quoted = '"' + phrase.replace('"', " ") + '"'
                for row, score in self._database.execute(query, (quoted,)):
                    scores[row] = max(scores[row], score)
        return scores / (scores.max() or 1)
