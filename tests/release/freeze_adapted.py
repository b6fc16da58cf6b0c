"""Stores what a release adds to 0.1.0: adapted archives, with their parses, and its surface.

    python -m tests.release.freeze_adapted fixtures/release/VERSION

Run it at the release's commit, from the checkout's root. The folder must have `examples.jsonl`,
`lexicon.json` and `inputs.txt`.
"""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from tests.release import freeze
from tests.release.stored import RELEASE, json_lines
from tests.release.surface import run

STUDENT = """
    teacher: null, taught: null, teaching: 'teaching', encoder: 'encoder', encoded_words: 0,
    definition_encoder: 'encoder', definition_size: 8, lineage_size: 8, encoder_size: 16,
    sense_size: 16, word_min_count: 1, dropout: 0, epochs: 20
"""
WAYS = {"default": (), "listed": ("--listed-only",)}


def train_student(checkout):
    """It has the recurrent encoder and the open heads."""
    for source in (checkout / "fixtures", checkout / "training_config", RELEASE / "encoder"):
        Path(source.name).symlink_to(source)
    options = ["--data", "fixtures", "--release", "fixtures/framenet"]
    options += ["--teaching", "fixtures/teaching", "--output", "teaching"]
    subprocess.run([checkout / "scripts/recipes/write-teaching-data", *options], check=True)
    return Path(freeze.train("student", "fast", STUDENT)).resolve()


def write_adapted(name, model, release):
    archive = release / f"{name}.tar.gz"
    with tempfile.TemporaryDirectory() as work:
        files = ["--train", "../{}/examples.jsonl", "--lexicon", "../{}/lexicon.json"]
        output = Path(work, archive.name)
        run("adapt", model, *(x.format(release.name) for x in files), "--folds", 0, "-o", output)
        archive.write_bytes(output.read_bytes())
    for way, options in WAYS.items():
        given = (release / "inputs.txt", "--split", "lines", "--model", archive)
        parses = json_lines(run("parse", *given, *options))
        lines = (json.dumps({"frames": parse["frames"]}) + "\n" for parse in parses)
        (release / f"{name}.{way}.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    checkout, release = Path.cwd(), Path(sys.argv[1]).resolve()
    os.environ["FRAMESEM_KERNELS"] = "plain"
    with tempfile.TemporaryDirectory() as work, chdir(work):
        student = train_student(checkout)
        # The joint archive names its encoder by a path from there.
        with chdir(RELEASE):
            write_adapted("student-adapted", student, release)
            write_adapted("joint-adapted", "archives/joint-tuned.tar.gz", release)
            freeze.write_surface(checkout, RELEASE, release / "surface")
