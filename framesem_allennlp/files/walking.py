"""The files under a folder."""

import logging
from collections.abc import Collection, Iterator
from pathlib import Path

from framesem_allennlp.files.lines import format_suffix

logger = logging.getLogger(__name__)

HIDDEN = (".", "~$")
"""Word and Excel keep a file whose name starts with `~$` beside each one that is open."""


def files_under(
    folder: Path, hidden: tuple[str, ...] = HIDDEN, above: tuple[Path, ...] = ()
) -> Iterator[Path]:
    """In order of name. Follows links, unless one leads back up.

    A dangling link and a folder that cannot be listed are given too, so that they are reported.
    """
    if folder.resolve() in above:
        return
    for path in sorted(path for path in folder.iterdir() if not path.name.startswith(hidden)):
        try:
            if path.is_dir():
                yield from files_under(path, hidden, (*above, folder.resolve()))
            elif path.is_file() or not path.exists():  # A named pipe could wait for ever.
                yield path
        except OSError:
            yield path


def warn_of_passed_over(paths: Collection[Path], advice: str) -> None:
    if paths:
        suffixes = sorted({format_suffix(path) or "no suffix" for path in paths})
        logger.warning(
            "Passing over %d of the files, such as %s (%s). %s",
            len(paths),
            min(paths),
            ", ".join(suffixes[:10]) + ", ..." * (len(suffixes) > 10),
            advice,
        )
