"""Holds rows in a temporary file, for a table whose columns are known only at its end."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from framesem_allennlp.errors import FramesemError


class _NoRoomError(FramesemError):
    pass


@contextmanager
def spooled(values: Iterable[Any]) -> Iterator[Iterator[Any]]:
    """Takes all the JSON values, and then gives them again.

    If they break off, those so far are still given, and the error is raised after that.
    """
    stop: BaseException | None = None
    with _naming_the_folder():
        file = tempfile.TemporaryFile("w+", encoding="ascii")  # noqa: SIM115
    try:
        try:
            for value in values:
                with _naming_the_folder():
                    file.write(json.dumps(value) + "\n")
        except _NoRoomError:
            raise
        except BaseException as error:
            stop = error
        with _naming_the_folder():
            file.seek(0)
        yield map(json.loads, file)
    finally:
        with suppress(OSError):  # Closing would try again to write what did not fit.
            file.close()
    if stop is not None:
        raise stop


@contextmanager
def _naming_the_folder() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _NoRoomError(
            f"Cannot write to the temporary folder {tempfile.tempdir}: {error.strerror}. The rows "
            "wait there until every column is known. Set TMPDIR to a folder with more room."
        ) from None
