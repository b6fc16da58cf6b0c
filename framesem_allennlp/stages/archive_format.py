"""The format version that every archive of ours carries."""

import json
from pathlib import Path

from framesem_allennlp import __version__
from framesem_allennlp.errors import ArchiveError, NewerFormatError

# 2 added the open heads, the recurrent encoder and the lessons of `adapt`, and 3 its switches.
FORMAT_VERSION = 3
MANIFEST = "framesem.json"
RESOURCES = "resources"
STAGES_FOLDER = "stages"
MEMBERS = "members"


def write_manifest(folder: Path) -> None:
    manifest = {"format_version": FORMAT_VERSION, "written_by": __version__}
    (folder / MANIFEST).write_text(json.dumps(manifest) + "\n", encoding="utf-8")


def check_manifest(folder: Path) -> None:
    """Raises ArchiveError unless this program can read the unpacked archive."""
    try:
        version = json.loads((folder / MANIFEST).read_bytes())["format_version"]
        is_newer = version > FORMAT_VERSION
    except FileNotFoundError:
        raise ArchiveError(
            f"It has no {MANIFEST}, so it is not a framesem-allennlp model. If you trained it, "
            f'its config needs `include_in_archive: ["{MANIFEST}", "{RESOURCES}"]`.'
        ) from None
    except (KeyError, TypeError, ValueError) as error:
        raise ArchiveError(f"Its {MANIFEST} is damaged.") from error
    if is_newer:
        raise NewerFormatError(
            f"It has format version {version}, which is newer than this program's "
            f"({FORMAT_VERSION}). Upgrade framesem-allennlp."
        )
