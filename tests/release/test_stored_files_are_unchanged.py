"""A failure here is mended by restoring the file: see fixtures/release/README.md."""

import hashlib

from tests.release.stored import RELEASE

MANIFEST = RELEASE.with_name(f"{RELEASE.name}.sha256")


def checksum(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_every_stored_file_has_its_checksum():
    listed = dict(reversed(line.split("  ")) for line in MANIFEST.read_text().splitlines())

    assert {name: checksum(MANIFEST.parent / name) for name in listed} == listed


def test_the_checksums_are_those_of_the_release():
    assert checksum(MANIFEST) == "2367dab036bef40f536749513b859579a533af4ee75030adc4c71f4568a50c1c"
