"""CRFsuite is never given a model whose offsets or ids lead outside it."""

import lzma
import struct
import tarfile

import pytest

from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.text import tagger
from framesem_allennlp.text.crfsuite_file import check_model
from tests.release.stored import RELEASE


@pytest.fixture(scope="module")
def model():
    with tarfile.open(RELEASE / "archives/frames.tar.gz") as archive:
        return lzma.decompress(archive.extractfile("resources/tagger.crfsuite.xz").read())


def places_of(model):
    def number(place):
        return struct.unpack_from("<I", model, place)[0]

    features, labels, attributes, label_lists, attribute_lists = map(number, range(28, 48, 4))
    table = next(attributes + 24 + 8 * n for n in range(256) if number(attributes + 24 + 8 * n))
    return {f"header at {place}": place for place in range(20, 48, 4)} | {
        "a feature's label": features + 12 + 8,
        "a label's list": label_lists + 12,
        "a list's length": number(attribute_lists + 12),
        "a feature's id": number(attribute_lists + 12) + 4,
        "a label's name": labels + number(labels + 20),
        "a hash table": table,
        "its size": table + 4,
        "a bucket": attributes + number(table) + 4,
        "an attribute's id": attributes + number(attributes + number(attributes + 20)),
    }


@pytest.mark.parametrize("value", [2**24, 2**32 - 1])
def test_every_kind_of_offset_and_id_is_checked(model, value):
    check_model(model)
    for place in places_of(model).values():
        with pytest.raises(ValueError, match="not a sound"):
            check_model(model[:place] + struct.pack("<I", value) + model[place + 4 :])


def test_loading_checks_the_model_and_its_size(model, tmp_path, monkeypatch):
    path = tmp_path / "tagger.xz"
    path.write_bytes(lzma.compress(model[:-4], preset=0))
    with pytest.raises(ArchiveError, match="not a sound"):
        tagger.Tagger.load(path)

    monkeypatch.setattr(tagger, "_MOST_BYTES", 2**20)
    path.write_bytes(lzma.compress(bytes(2**21), preset=0))
    with pytest.raises(ArchiveError, match="over 1 MB"):
        tagger.Tagger.load(path)
