"""The encoder's revision is pinned. The hub here is a cache folder, and the network is off."""

import json
import shutil

import pytest

from framesem_allennlp.encoders import hugging_face
from framesem_allennlp.encoders.hugging_face import load_pinned_encoder
from framesem_allennlp.errors import ArchiveError, FramesemError
from tests.release.stored import RELEASE

NAME, FIRST, SECOND = "some/encoder", "a" * 40, "b" * 40


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Makes a commit the latest, and gives its folder."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    copy = tmp_path / "hub/models--some--encoder"
    (copy / "refs").mkdir(parents=True)

    def add(commit):
        folder = shutil.copytree(RELEASE / "encoder", copy / "snapshots" / commit)
        config = json.loads((folder / "config.json").read_text())
        (folder / "config.json").write_text(json.dumps(config | {"published_as": commit}))
        (copy / "refs/main").write_text(commit)
        return folder

    return add


def loaded(run):
    return load_pinned_encoder(NAME, str(run))[1].config.published_as


def test_a_run_keeps_its_revision_while_that_can_be_had(publish, tmp_path):
    first = publish(FIRST)
    assert loaded(tmp_path) == FIRST

    second = publish(SECOND)
    assert loaded(tmp_path) == FIRST

    shutil.rmtree(first)
    assert loaded(tmp_path) == SECOND

    shutil.rmtree(second)
    with pytest.raises(FramesemError, match=f"hf download {NAME} --revision {FIRST}"):
        loaded(tmp_path)


def test_a_released_archive_gets_the_known_revision(publish, tmp_path, monkeypatch):
    monkeypatch.setitem(hugging_face._KNOWN_REVISIONS, NAME, FIRST)
    (tmp_path / "weights.th").touch()
    publish(FIRST)
    publish(SECOND)

    assert loaded(tmp_path) == FIRST
    assert not (tmp_path / "resources").exists()


def test_a_noted_revision_is_a_commit_and_never_a_path(publish, tmp_path):
    (tmp_path / "resources").mkdir()
    (tmp_path / "resources/encoder.json").write_text('{"revision": "../../other"}')

    with pytest.raises(ArchiveError, match=r"encoder\.json is damaged"):
        loaded(tmp_path)
