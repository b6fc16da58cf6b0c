"""A failure here is mended by restoring the file: see fixtures/release/README.md."""

import hashlib

import pytest

from tests.release.stored import RELEASE

CHECKSUMS = {
    "0.1.0": "2367dab036bef40f536749513b859579a533af4ee75030adc4c71f4568a50c1c",
    "0.2.0": "bed9228819608b1b34fc4395b29c10082fbc5becb57ca9b6dc2479b910238032",
}

pytestmark = pytest.mark.parametrize("version", CHECKSUMS)


def checksum(name):
    return hashlib.sha256((RELEASE.parent / name).read_bytes()).hexdigest()


def test_every_stored_file_has_its_checksum(version):
    lines = RELEASE.with_name(f"{version}.sha256").read_text().splitlines()
    listed = dict(reversed(line.split("  ")) for line in lines)

    assert {name: checksum(name) for name in listed} == listed


def test_the_checksums_are_those_of_the_release(version):
    assert checksum(f"{version}.sha256") == CHECKSUMS[version]
