"""Parses that have been made before: the recent ones in memory, and all of them on disk."""

import hashlib
import json
import os
import sqlite3
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from framesem_allennlp.errors import FramesemError

Tokens = tuple[str, ...]
Parse = TypeVar("Parse")

_REMEMBERED = 2**14
# Raise the number when a change to our code changes what a parser makes of the same tokens.
_FILE = "parses-1.sqlite"

# One for the process, so the members of an ensemble and the stages of a bundle parse only once.
_recent: OrderedDict[tuple[str, Tokens], Any] = OrderedDict()


def cached_parses(
    parser: str,
    sentences: Sequence[Tokens],
    parse: Callable[[list[Tokens]], list[Any]],
    from_json: Callable[[Any], Parse],
) -> list[Parse]:
    """`parse` gives JSON values for the sentences that the parser of this name has never seen."""
    found = {tokens: _recent.pop((parser, tokens), None) for tokens in dict.fromkeys(sentences)}
    if keys := {tokens: _key(parser, tokens) for tokens in found if found[tokens] is None}:
        stored = _read(list(keys.values()))
        if new := [tokens for tokens, key in keys.items() if key not in stored]:
            made = {keys[x]: json.dumps(value) for x, value in zip(new, parse(new), strict=True)}
            _write(made)
            stored |= made
        found |= {tokens: from_json(json.loads(stored[key])) for tokens, key in keys.items()}
    _recent.update(((parser, tokens), value) for tokens, value in found.items())
    while len(_recent) > _REMEMBERED:
        _recent.popitem(last=False)
    return [found[tokens] for tokens in sentences]


def _key(parser: str, tokens: Tokens) -> bytes:
    """A digest, so that the file holds none of the user's text."""
    return hashlib.sha256(json.dumps([parser, tokens]).encode()).digest()


def _read(keys: Sequence[bytes]) -> dict[bytes, str]:
    stored: dict[bytes, str] = {}
    with _database() as database:
        for key in keys:
            stored.update(database.execute("SELECT key, parse FROM parses WHERE key = ?", [key]))
    return stored


def _write(parses: dict[bytes, str]) -> None:
    with _database() as database:
        database.executemany("INSERT OR IGNORE INTO parses VALUES (?, ?)", parses.items())


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    """Opened for each use, so that threads, forked workers and other runs can all share it."""
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    path = Path(os.environ.get("FRAMESEM_CACHE") or Path(home, "framesem-allennlp"), _FILE)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as database, database:
            database.execute(
                "CREATE TABLE IF NOT EXISTS parses (key BLOB PRIMARY KEY, parse TEXT) WITHOUT ROWID"
            )
            yield database
    except (OSError, sqlite3.Error) as error:
        raise FramesemError(
            f"Cannot use the cache of parses, {path}: {error}. Delete it, or set FRAMESEM_CACHE "
            "to a folder that you can write to."
        ) from error
