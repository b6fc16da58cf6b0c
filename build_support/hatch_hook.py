"""The build hook that puts AllenNLP, patched, into this project's wheel.

AllenNLP's last release caps torch at a version with no wheel for Python 3.11, so it cannot be an
ordinary dependency. See docs/allennlp.md.
"""

import hashlib
import logging
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import patch_ng
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ALLENNLP_VERSION = "2.10.1"
ALLENNLP_SHA256 = "d840f2cb285ded77f48fbe5c8f52fe955dc48d4462cae2baf4668eca10dd42fb"
PATCH_FOLDER = Path(__file__).parent / "patches"
# Section 4(b) of the Apache License asks for this in every changed file.
CHANGED_MARK = b"# Changed from AllenNLP's release by framesem-allennlp. See allennlp/PATCHES.\n"


class BuildError(Exception):
    """AllenNLP could not be fetched, checked or patched."""


def download_wheel(folder: Path) -> Path:
    """Fetch AllenNLP's wheel with pip, so that the user's index and proxy settings apply."""
    command = [sys.executable, "-m", "pip", "download", f"allennlp=={ALLENNLP_VERSION}"]
    command += ["--no-deps", "--only-binary=:all:", "--dest", str(folder)]
    command += ["--disable-pip-version-check"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise BuildError(f"pip could not download AllenNLP {ALLENNLP_VERSION}:\n{result.stderr}")
    return folder / f"allennlp-{ALLENNLP_VERSION}-py3-none-any.whl"


def unpack_wheel(wheel: Path, folder: Path) -> None:
    """Unpack the wheel, if it is the released one, with the licence inside the package."""
    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
    if digest != ALLENNLP_SHA256:
        raise BuildError(f"{wheel.name} has sha256 {digest}, but {ALLENNLP_SHA256} was expected.")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    licence = folder / f"allennlp-{ALLENNLP_VERSION}.dist-info" / "LICENSE"
    licence.rename(folder / "allennlp" / "LICENSE")


def apply_patches(patches: list[Path], folder: Path) -> None:
    """Apply the patches in order, with no fuzz, list them in the package, and mark their files."""
    if not patches:
        raise BuildError("No patches for AllenNLP were found, and it does not run without them.")
    # patch-ng reports the file and hunk that failed only through its logger.
    logging.getLogger("patch_ng").addHandler(logging.StreamHandler())
    notice = "framesem-allennlp changed this copy of AllenNLP with these patches.\n"
    changed: set[str] = set()
    for patch in patches:
        # A checkout on Windows may have changed the line endings.
        text = patch.read_text(encoding="utf-8")
        changes = patch_ng.fromstring(text.encode())
        if not changes or not changes.apply(root=str(folder)):
            raise BuildError(f"{patch.name} does not apply to AllenNLP {ALLENNLP_VERSION}.")
        notice += f"\n# {patch.name}\n{text}"
        changed.update(re.findall(r"^\+\+\+ b/(\S+)", text, re.MULTILINE))
    (folder / "allennlp" / "PATCHES").write_text(notice, encoding="utf-8")
    # Last, because the mark moves every line that a patch counts.
    for name in changed:
        (folder / name).write_bytes(CHANGED_MARK + (folder / name).read_bytes())


class AllenNlpBuildHook(BuildHookInterface[Any]):
    """Adds the `allennlp` package to ordinary and editable wheels."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="framesem-build-")
        folder = Path(self._scratch.name)
        unpack_wheel(download_wheel(folder), folder)
        apply_patches(sorted(PATCH_FOLDER.glob("*.patch")), folder)
        key = "force_include_editable" if version == "editable" else "force_include"
        build_data[key][str(folder / "allennlp")] = "allennlp"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
