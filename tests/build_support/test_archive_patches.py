import gzip
import io
import tarfile
import tempfile
from pathlib import Path

import pytest
from allennlp.models.archival import extracted_archive


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The folder under which archives are extracted."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def write_archive(path, name, link=None):
    with tarfile.open(path, "w:gz", compresslevel=0) as archive:
        member = tarfile.TarInfo(name)
        member.size = len(b"weights")
        archive.addfile(member, io.BytesIO(b"weights"))
        if link:
            member = tarfile.TarInfo("other/link")
            member.type, member.linkname = link
            archive.addfile(member)
    return path


def test_a_hard_link_inside_the_archive_is_extracted(tmp_path):
    path = write_archive(tmp_path / "a.tar.gz", "first/file", (tarfile.LNKTYPE, "first/file"))

    with extracted_archive(path) as folder:
        assert Path(folder, "other/link").read_bytes() == b"weights"


@pytest.mark.parametrize(
    ("name", "link"),
    [("../stray", None), ("file", (tarfile.SYMTYPE, "../..")), ("file", (tarfile.LNKTYPE, "../x"))],
)
def test_an_archive_cannot_reach_outside_its_folder(tmp_path, scratch, name, link):
    path = write_archive(tmp_path / "a.tar.gz", name, link)

    with pytest.raises(tarfile.FilterError), extracted_archive(path, cleanup=False):
        pass
    assert list(scratch.iterdir()) == []


def test_a_changed_byte_is_noticed(tmp_path):
    path = write_archive(tmp_path / "a.tar.gz", "file")
    path.write_bytes(path.read_bytes().replace(b"weights", b"weighty"))

    with pytest.raises(gzip.BadGzipFile, match="CRC"), extracted_archive(path):
        pass
