"""Keeps the states of a frozen encoder on disk, so that each sentence is encoded only once."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch

Tokens = tuple[str, ...]


class StateCache:
    """One file serves one encoder. States are kept in 16 bits, and are always read back so."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(path, timeout=600)
        self._database.execute(
            "create table if not exists states (tokens text primary key, vectors blob)"
        )

    def states(
        self, sentences: Sequence[Tokens], encode: Callable[[list[Tokens]], torch.Tensor]
    ) -> torch.Tensor:
        """(sentences, tokens, size). `encode` gives that shape for the sentences that are new."""
        query = "select vectors from states where tokens = ?"
        found = {x: self._database.execute(query, [json.dumps(x)]).fetchone() for x in sentences}
        if new := [tokens for tokens, row in found.items() if row is None]:
            for tokens, states in zip(new, encode(new).half().cpu().numpy(), strict=True):
                found[tokens] = (states[: len(tokens)].tobytes(),)
            with self._database:
                self._database.executemany(
                    "insert or ignore into states values (?, ?)",
                    [(json.dumps(tokens), *found[tokens]) for tokens in new],
                )
        rows = [np.frombuffer(found[x][0], np.float16).reshape(len(x), -1) for x in sentences]
        padded = np.zeros((len(rows), max(map(len, rows)), rows[0].shape[1]), dtype=np.float16)
        for padded_row, row in zip(padded, rows, strict=True):
            padded_row[: len(row)] = row
        return torch.from_numpy(padded).float()
