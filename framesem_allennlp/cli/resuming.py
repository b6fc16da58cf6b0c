"""Finds where an interrupted `framesem parse` stopped, and checks that it had this input."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import FramesemError


def check_resumable(output: Path | None, output_format: str) -> None:
    is_file = (
        output is not None and str(output) != "-" and (output.is_file() or not output.exists())
    )
    if not is_file or output_format != "jsonl" or str(output).lower().endswith(".gz"):
        raise FramesemError("--resume needs an uncompressed JSONL file, such as -o parses.jsonl.")


def skip_finished(output: Path, items: Iterator[Record | Failure]) -> Iterator[Failure | None]:
    """Takes an item for each whole line of the output, and gives its failure if it had one.

    Last, when all have matched, it removes a line that was cut short.
    """
    if not output.exists():
        return
    whole = 0
    with output.open("rb") as lines:
        for number, line in enumerate(lines, start=1):
            item = next(items, None) if line.endswith(b"\n") else None
            if not line.endswith(b"\n") and line.startswith(b"{"):
                break
            written = _read(line)
            if item is None or not _belongs_to(written, item):
                raise FramesemError(
                    f"Cannot resume: line {number} of {output} is not the parse of this input's "
                    f"record {number}. Give the same input, or leave out --resume to start anew."
                )
            whole += len(line)
            yield None if "text" in written else Failure(written["error"], written["line"])
    os.truncate(output, whole)


def _read(line: bytes) -> dict:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _belongs_to(written: dict, item: Record | Failure) -> bool:
    if "text" not in written:
        return "error" in written and written.get("line", 0) == item.line
    if isinstance(item, Failure):
        return False
    return written["text"] == item.text and written.get("id") == item.extra.get("id")
