"""Finds where an interrupted `framesem parse` stopped, and checks that it had this input."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.errors import FramesemError


def check_resumable(output: Path | None, output_format: str) -> None:
    is_file = (
        output is not None and str(output) != "-" and (output.is_file() or not output.exists())
    )
    if not is_file or output_format != "jsonl" or str(output).lower().endswith(".gz"):
        raise FramesemError("--resume needs an uncompressed JSONL file, such as -o parses.jsonl.")


def skip_finished(
    output: Path, items: Iterator[Record | Failure], fails: Callable[[Record], bool]
) -> Iterator[Failure | None]:
    """Takes an item for each whole record of the output, and gives its failure if it had one.

    Last, when all have matched, it mends a line that was cut short.
    """
    if not output.exists():
        return
    with output.open("r+b") as lines:
        for number, line in enumerate(lines, start=1):
            written, is_cut = _read(line), not line.endswith(b"\n")
            if is_cut and written is None and line.startswith(b"{"):
                lines.truncate(lines.tell() - len(line))
                return
            item = next(items, None)
            if item is None or written is None or not _belongs_to(written, item, fails):
                raise FramesemError(
                    f"Cannot resume: line {number} of {output} is not the parse of this input's "
                    f"record {number}. Give the same input, or leave out --resume to start anew."
                )
            yield None if "text" in written else Failure(written["error"], written["line"])
            if is_cut:
                lines.write(b"\n")


def _read(line: bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _belongs_to(
    written: dict[str, Any], item: Record | Failure, fails: Callable[[Record], bool]
) -> bool:
    if written.get("id") != item.extra.get("id"):
        return False
    if "text" in written:
        return isinstance(item, Record) and written["text"] == item.text
    is_its_error = "error" in written and written.get("line", 0) == item.line
    return is_its_error and (isinstance(item, Failure) or fails(item))
