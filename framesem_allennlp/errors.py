"""The errors that a user's mistake raises. Anything else that escapes is a bug."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class FramesemError(Exception):
    """A mistake that the user can mend. The message names the cause and the place."""


class RecordError(FramesemError):
    """One record cannot be read or parsed. The records around it are unaffected."""


class CorpusError(FramesemError):
    """A corpus, lexicon, treebank or other input file is missing or malformed."""


class ArchiveError(FramesemError):
    """A model archive is missing, damaged, too new, or does not fit its use."""


class WorkerError(FramesemError):
    """A process that was parsing has died."""


class NewerFormatError(ArchiveError):
    """A model archive was written by a later release."""


def require_extra(extra: str, user: str, **packages: str) -> None:
    """`packages` has the name that pip knows for each module that must be there."""
    if missing := [package for module, package in packages.items() if not find_spec(module)]:
        raise FramesemError(
            f'{user} needs the "{extra}" extra. Install it with: pip install {" ".join(missing)}'
        )


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known names nearest to `name`, or "" if none is near."""
    by_folded_name = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name.casefold(), by_folded_name, n=3, cutoff=0.5)
    if not nearest:
        return ""
    return " Did you mean " + " or ".join(repr(by_folded_name[match]) for match in nearest) + "?"
