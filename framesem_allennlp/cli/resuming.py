"""Finds where an interrupted `framesem parse` stopped, and checks that it had this input."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.cli.run_notes import RunNote
from framesem_allennlp.errors import FramesemError


def is_resumable(output: Path | None, output_format: str) -> bool:
    is_file = (
        output is not None and str(output) != "-" and (output.is_file() or not output.exists())
    )
    return is_file and output_format == "jsonl" and not str(output).lower().endswith(".gz")


@contextmanager
def claim(output: Path) -> Iterator[None]:
    """Locks the output against another run. The system lets go if this one is killed."""
    existed = output.exists()
    try:
        file = output.open("ab")
    except OSError:
        file = None
    if file is None:  # Opening it to write will name the cause.
        yield
        return
    with file:
        if not _lock(file.fileno()):
            raise FramesemError(
                f"Another run is writing {output}. Wait for it to end, or choose another output."
            )
        try:
            yield
        except BaseException:
            if not existed and not os.fstat(file.fileno()).st_size:
                output.resolve().unlink(missing_ok=True)
            raise


def _lock(descriptor: int) -> bool:
    # Windows and some network disks have no such lock, and the run then goes on without one.
    with suppress(ImportError, OSError):
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


def skip_finished(
    output: Path, items: Iterator[Record | Failure], fails: Callable[[Record], bool], note: RunNote
) -> Iterator[Failure | None]:
    """Takes an item for each whole record of the output, and gives its failure if it had one.

    Last, when all have matched, it mends a line that was cut short.
    """
    with output.open("r+b") as lines:
        for number, line in enumerate(lines, start=1):
            written, is_cut = _read(line), not line.endswith(b"\n")
            if is_cut and written is None and line.startswith(b"{"):
                lines.truncate(lines.tell() - len(line))
                return
            if number == 1:
                note.check(line)
            item = next(items, None)
            if item is None or written is None or not _belongs_to(written, item, fails):
                raise FramesemError(
                    f"Cannot resume: line {number} of {output} is not the parse of this input's "
                    f"record {number}. Give the same input, or leave out --resume to start anew."
                )
            if "text" in written and not _is_parse(written):
                raise FramesemError(
                    f"Cannot resume: line {number} of {output} has not been parsed. Is the file a "
                    "copy of the input? Leave out --resume to start anew."
                )
            failed = "text" not in written
            yield Failure(written["error"], written["line"], item.extra) if failed else None
            if is_cut:
                lines.write(b"\n")


def _read(line: bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _is_parse(written: dict[str, Any]) -> bool:
    """Annotation that came with the input has no scores."""
    try:
        arguments = [each for frame in written["frames"] for each in frame["arguments"]]
        return "sentences" in written and all("score" in each for each in arguments)
    except (KeyError, TypeError):
        return False


def _belongs_to(
    written: dict[str, Any], item: Record | Failure, fails: Callable[[Record], bool]
) -> bool:
    if written.get("id") != item.extra.get("id"):
        return False
    if any(written.get(key) != value for key, value in item.extra.items()):
        return False
    if "text" in written:
        return isinstance(item, Record) and written["text"] == item.text
    is_its_error = "error" in written and written.get("line", 0) == item.line
    return is_its_error and (isinstance(item, Failure) or fails(item))
