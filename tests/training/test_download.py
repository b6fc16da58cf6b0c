"""Downloads from stand-ins that have the real sources' layouts.

Zip files come from a loopback server. NLTK's downloader refuses loopback addresses, so its index
is a folder of files.
"""

import argparse
import hashlib
import io
import logging
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import nltk
import pytest

from framesem_allennlp.cli import download as command
from framesem_allennlp.errors import FramesemError
from framesem_allennlp.training import download as download_module
from framesem_allennlp.training import public_data
from framesem_allennlp.training.download import DownloadError, download
from framesem_allennlp.training.public_data import NltkPackage, RemoteZip

RELEASE = ["frRelation.xml", "frame/Giving.xml", "fulltext/Story.xml", "lu/lu1.xml"]
MEMBERS = {
    "framenet-1.5": [f"framenet_v15/{name}" for name in RELEASE],
    "framenet-1.7": [f"framenet_v17/{name}" for name in RELEASE],
    "wsj-sample": ["treebank/README", "treebank/combined/wsj_0001.mrg", "treebank/raw/wsj_0001"],
    "masc": ["top/PropBankNew/PennTreeBank/ch5.mrg", "top/PropBankNew/test-files/other.mrg"],
    "mctb": ["top/LICENSE", "top/README.md", "top/data/MCTB_en/law.cleaned.txt"],
    "craft": ["top/LICENSE.txt", "top/structural-annotation/treebank/penn/1.tree", "top/a/1.txt"],
    "glove": ["glove.6B.50d.txt", "glove.6B.100d.txt", "glove.6B.300d.txt"],
}


def zipped(names):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in names:
            archive.writestr(name, f"contents of {name}")
    return buffer.getvalue()


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requested.append(self.path)
        body = self.server.bodies.get(self.path)
        if body is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if self.server.breaks_off else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies, server.requested, server.breaks_off = {}, [], False
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def nltk_mirror(tmp_path, monkeypatch):
    mirror = tmp_path / "mirror"
    mirror.mkdir(mode=0o700)
    monkeypatch.setattr(nltk.data, "path", [str(mirror)])
    return mirror


@pytest.fixture
def datasets(server, nltk_mirror, monkeypatch):
    """Every real dataset by name, with only its source changed."""
    local, packages = {}, ""
    index = nltk_mirror / "index.xml"
    for dataset in public_data.DATASETS:
        body = zipped(MEMBERS[dataset.name])
        sha256 = hashlib.sha256(body).hexdigest()
        if isinstance(dataset.source, NltkPackage):
            path = nltk_mirror / f"{dataset.source.identifier}.zip"
            path.write_bytes(body)
            packages += (
                f'<package id="{path.stem}" url="{path.as_uri()}" subdir="corpora" unzip="1" '
                f'size="{len(body)}" unzipped_size="1000" sha256_checksum="{sha256}" '
                f'checksum="{hashlib.md5(body).hexdigest()}"/>'
            )
            source = replace(dataset.source, index_url=index.as_uri())
        else:
            server.bodies[f"/{dataset.name}"] = body
            url = f"http://127.0.0.1:{server.server_port}/{dataset.name}"
            source = RemoteZip(url, sha256 if dataset.source.sha256 else None)
        local[dataset.name] = replace(dataset, source=source)
    index.write_text(f"<nltk_data><packages>{packages}</packages><collections/></nltk_data>")
    monkeypatch.setattr(public_data, "DATASETS", tuple(local.values()))
    return local


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "data"


def run_command(*words):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    return command.run(parser.parse_args([str(word) for word in words]))


def test_fills_the_layout_that_configs_read_and_states_the_terms(datasets, folder, caplog):
    with caplog.at_level(logging.INFO, "framesem_allennlp"):
        assert run_command("--folder", folder) == 0

    assert files_in(folder) == [
        *(f"fndata-1.5/{name}" for name in RELEASE),
        *(f"fndata-1.7/{name}" for name in RELEASE),
        "glove.6B.100d.txt",
        "glove.6B.50d.txt",
        "treebanks/craft/1.tree",
        "treebanks/craft/LICENSE.txt",
        "treebanks/masc/ch5.mrg",
        "treebanks/mctb/LICENSE",
        "treebanks/mctb/law.cleaned.txt",
        "treebanks/wsj-sample/README",
        "treebanks/wsj-sample/wsj_0001.mrg",
    ]
    assert (folder / "fndata-1.7/lu/lu1.xml").read_text() == "contents of framenet_v17/lu/lu1.xml"
    assert all(dataset.terms in caplog.text for dataset in datasets.values())


def test_fetches_only_the_named_datasets_and_only_once(datasets, folder, server, capsys):
    run_command("mctb", "--folder", folder)
    run_command("mctb", "--folder", folder)

    assert server.requested == ["/mctb"]
    assert capsys.readouterr().out == f"{folder / 'treebanks/mctb'}\n"


def test_keeps_a_file_that_is_there_and_fills_an_empty_folder(datasets, folder):
    (folder / "treebanks/masc").mkdir(parents=True)
    (folder / "glove.6B.50d.txt").write_text("mine")

    added = download(folder, [datasets["glove"], datasets["masc"]])

    assert added == [folder / "glove.6B.100d.txt", folder / "treebanks/masc"]
    assert (folder / "glove.6B.50d.txt").read_text() == "mine"
    assert (folder / "treebanks/masc/ch5.mrg").exists()


def test_listing_fetches_nothing(datasets, folder, capsys):
    run_command("--list", "--folder", folder)

    assert "CC BY 3.0" in capsys.readouterr().out
    assert not folder.exists()


def test_an_unknown_name_gets_a_suggestion(datasets, folder):
    with pytest.raises(FramesemError, match="Did you mean 'glove'"):
        run_command("golve", "--folder", folder)


@pytest.mark.parametrize(
    ("name", "body", "message"),
    [
        ("mctb", None, "404"),
        ("mctb", b"<html>Sign in to this network</html>", "not a sound zip"),
        ("mctb", zipped(MEMBERS["mctb"]).replace(b"contents", b"Contents"), "CRC"),
        ("mctb", zipped(["top/moved/law.cleaned.txt"]), "nothing for treebanks/mctb"),
        ("glove", zipped(MEMBERS["glove"][:2]), "sha256"),
    ],
    ids=["missing", "not-a-zip", "damaged", "other-layout", "other-checksum"],
)
def test_a_bad_download_leaves_nothing(datasets, folder, server, name, body, message):
    server.bodies[f"/{name}"] = body

    with pytest.raises(DownloadError, match=f"{name} into .*{message}"):
        download(folder, [datasets[name]])
    assert list(folder.iterdir()) == []


def test_a_broken_connection_keeps_finished_datasets_and_can_be_retried(datasets, folder, server):
    wanted = [datasets["wsj-sample"], datasets["craft"]]
    server.breaks_off = True
    with pytest.raises(DownloadError, match="broke off"):
        download(folder, wanted)

    server.breaks_off = False
    assert download(folder, wanted) == [folder / "treebanks/craft"]


def test_an_interrupt_while_unpacking_leaves_nothing(datasets, folder, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(download_module.shutil, "copyfileobj", interrupt)
    with pytest.raises(KeyboardInterrupt):
        download(folder, [datasets["craft"]])
    assert list(folder.iterdir()) == []


def test_a_member_cannot_leave_its_folder(datasets, folder, server):
    server.bodies["/mctb"] = zipped([*MEMBERS["framenet-1.7"], "top/../../../stray.txt"])

    with pytest.raises(DownloadError, match="leaves its folder"):
        download(folder, [replace(datasets["framenet-1.7"], source=datasets["mctb"].source)])
    assert list(folder.iterdir()) == []


def test_an_unreachable_server_is_reported(datasets, folder, server):
    server.shutdown()
    server.server_close()

    with pytest.raises(DownloadError, match=r"/glove cannot be reached\. Is this machine online"):
        download(folder, [datasets["glove"]])


@pytest.mark.parametrize("name", ["index.xml", "treebank.zip"])
@pytest.mark.parametrize("contents", [None, "rubbish"])
def test_a_failure_of_nltk_is_reported(datasets, folder, nltk_mirror, name, contents):
    (nltk_mirror / name).unlink()
    if contents:
        (nltk_mirror / name).write_text(contents)

    with pytest.raises(DownloadError, match="Could not download wsj-sample"):
        download(folder, [datasets["wsj-sample"]])
    assert list(folder.iterdir()) == []
