"""A hidden file beside an output says how it was made, so that a run that goes on can compare."""

import argparse
import hashlib
import json
import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from framesem_allennlp.errors import FramesemError
from framesem_allennlp.pipeline.shipped import find_model

logger = logging.getLogger(__name__)

# Every other option counts, so a new one cannot be forgotten.
_NO_EFFECT_ON_PARSES = {"run", "output", "format", "resume", "workers", "device", "trust_archive"}
_OF_A_FOLDER = {"folder", "documents", "address"}
# Their effect is on the records that are read, and those are compared one by one.
_OF_THE_INPUT = {"paths", "text", "input_format", "column", "split", "encoding", "metadata"}


class RunNote:
    """It holds the digest of the output's first line, so a note that outlives that is ignored.

    A folder has no first line. Its note is written anew whenever no file of it is finished.
    """

    def __init__(self, output: Path, arguments: argparse.Namespace) -> None:
        self._output = output
        self._path = output.resolve().with_name(f".{output.resolve().name}.framesem")
        given = {**vars(arguments), "model": find_model(arguments.model)}
        self._options = {
            name: _comparable(value)
            for name, value in given.items()
            if value and name not in _NO_EFFECT_ON_PARSES | _OF_A_FOLDER | _OF_THE_INPUT
        }

    def write(self, first_line: bytes = b"") -> None:
        note = {"first_line": _digest(first_line), "options": self._options}
        try:
            self._path.write_text(json.dumps(note) + "\n", encoding="ascii")
        except OSError as error:
            logger.warning(
                "Cannot write %s: %s. A resumed run will not notice a change of model or options.",
                self._path,
                error.strerror,
            )

    def check(self, first_line: bytes = b"", *, anew: str = "leave out --resume") -> None:
        """An output with no note is taken on trust."""
        earlier = self._read(first_line)
        if earlier is None:
            return
        changes = [
            _change(name, earlier.get(name), self._options.get(name))
            for name in sorted(earlier.keys() | self._options.keys())
            if earlier.get(name) != self._options.get(name)
        ]
        if changes:
            raise FramesemError(
                f"Cannot resume: {self._output} was begun {' and '.join(changes)}. "
                f"Give the same options, or {anew} to start anew."
            )

    def _read(self, first_line: bytes) -> Mapping[str, Any] | None:
        try:
            note = json.loads(self._path.read_bytes())
            return dict(note["options"]) if note["first_line"] == _digest(first_line) else None
        except (OSError, ValueError, KeyError, TypeError):
            return None


def _comparable(value: object) -> str:
    """A file stands for its content, wherever it is. The order of a list means nothing."""
    is_path = isinstance(value, Path) or (isinstance(value, str) and "." in value)
    if is_path and os.path.isfile(str(value)):
        with open(str(value), "rb") as file:
            return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
    if isinstance(value, list | tuple | set | frozenset):
        return ",".join(sorted(set(map(_comparable, value))))
    return "" if value is True else str(value)


def _change(name: str, earlier: object, now: str | None) -> str:
    option = "--" + name.replace("_", "-")
    if earlier is None:
        return f"without {option}"
    if str(earlier).startswith("sha256:"):
        return f"with another {option}" if now else f"with {option}"
    return f"with {option} {earlier}".rstrip()


def _digest(line: bytes) -> str:
    return hashlib.sha256(line.rstrip(b"\n")).hexdigest()
