"""Downloads from a loopback server, whose zip files have the real sources' layouts."""

import argparse
import hashlib
import io
import logging
import os
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import urlsplit

import pooch.core
import pytest

from framesem_allennlp.cli import download as command
from framesem_allennlp.errors import FramesemError
from framesem_allennlp.training import download as download_module
from framesem_allennlp.training import public_data
from framesem_allennlp.training.download import DownloadError, download
from framesem_allennlp.training.public_data import RemoteZip

RELEASE = ["frRelation.xml", "frame/Giving.xml", "fulltext/Story.xml", "lu/lu1.xml"]
SEMCOR = [f"semcor/brown{part}/tagfiles/br-a01.xml" for part in "12v"]
WORDNET = ["wordnet/LICENSE", "wordnet/data.noun", "wordnet/index.sense"]
MEMBERS = {
    "framenet-1.5": [f"framenet_v15/{name}" for name in RELEASE],
    "framenet-1.7": [f"framenet_v17/{name}" for name in RELEASE],
    "wsj-sample": ["treebank/README", "treebank/combined/wsj_0001.mrg", "treebank/raw/wsj_0001"],
    "masc": ["top/PropBankNew/PennTreeBank/ch5.mrg", "top/PropBankNew/test-files/other.mrg"],
    "mctb": ["top/LICENSE", "top/README.md", "top/data/MCTB_en/law.cleaned.txt"],
    "craft": ["top/LICENSE.txt", "top/structural-annotation/treebank/penn/1.tree", "top/a/1.txt"],
    "wordnet": WORDNET,
    "semcor": SEMCOR,
    "glove": ["glove.6B.50d.txt", "glove.6B.100d.txt", "glove.6B.300d.txt"],
    "goemotions": ["top/LICENSE", "top/data/original/train.tsv", "top/data/ekman/dev.tsv"],
    "topical-chat": [
        "top/DATALICENSE",
        "top/conversations/train.json",
        "top/conversations/test_rare.json",
        "top/reading_sets/pre-build/test_freq.json",
    ],
    "medquad": ["top/1_CancerGov_QA/0000001_1.xml", "top/10_MPlus_ADAM_QA/0000001.xml"],
    "mts-dialog": ["top/Main-Dataset/MTS-Dialog-TrainingSet.csv", "top/Augmented-Data/more.csv"],
    "wikinews": ["top/data/wikinews_2019.csv", "top/scrape_wikinews.R"],
    "github-policy": ["top/Policies/github-terms/terms.md", "top/README.md"],
    "masc-tagged": ["masc_tagged/spoken/talk.txt", "masc_tagged/written/blog.txt"],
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
        body = self.server.bodies.get(urlsplit(self.path).path)
        if body is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        breaks_off = self.server.requested.count(self.path) <= self.server.breaks.get(self.path, 0)
        self.wfile.write(body[: len(body) // 2] if breaks_off else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(pooch.core, "time", SimpleNamespace(sleep=lambda seconds: None))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies, server.requested, server.breaks = {}, [], {}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def datasets(server, monkeypatch):
    """Every real dataset by name, with only its source changed."""
    local = {}
    for dataset in public_data.DATASETS:
        body = server.bodies[f"/{dataset.name}"] = zipped(MEMBERS[dataset.name])
        checksum = None
        if dataset.source.checksum:
            algorithm = dataset.source.checksum.partition(":")[0]
            checksum = f"{algorithm}:{hashlib.new(algorithm, body).hexdigest()}"
        url = f"http://127.0.0.1:{server.server_port}/{dataset.name}"
        local[dataset.name] = replace(dataset, source=RemoteZip(url, checksum))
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
        *SEMCOR,
        "treebanks/masc/ch5.mrg",
        "treebanks/mctb/LICENSE",
        "treebanks/mctb/law.cleaned.txt",
        "treebanks/wsj-sample/README",
        "treebanks/wsj-sample/wsj_0001.mrg",
        *WORDNET,
    ]
    assert (folder / "fndata-1.7/lu/lu1.xml").read_text() == "contents of framenet_v17/lu/lu1.xml"
    assert all(dataset.terms in caplog.text for dataset in datasets.values() if dataset.is_default)


def test_craft_is_fetched_when_it_is_named(datasets, folder):
    run_command("craft", "--folder", folder)

    assert files_in(folder) == ["treebanks/craft/1.tree", "treebanks/craft/LICENSE.txt"]


def test_one_name_fetches_all_the_open_text(datasets, folder):
    run_command("open-text", "--folder", folder)

    assert files_in(folder / "open-text") == [
        "masc_tagged/spoken/talk.txt",
        "masc_tagged/written/blog.txt",
        "sources/github-policy/github-terms/terms.md",
        "sources/goemotions/LICENSE",
        "sources/goemotions/train.tsv",
        "sources/medquad/1_CancerGov_QA/0000001_1.xml",
        "sources/mts-dialog/MTS-Dialog-TrainingSet.csv",
        "sources/topical-chat/DATALICENSE",
        "sources/topical-chat/test_rare.json",
        "sources/wikinews/wikinews_2019.csv",
    ]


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

    assert [line.split(":")[0] for line in capsys.readouterr().out.splitlines()] == list(datasets)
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
        ("glove", zipped(MEMBERS["glove"][:2]), "SHA256"),
        ("wordnet", zipped(WORDNET[1:]), "MD5"),
    ],
    ids=["missing", "not-a-zip", "damaged", "other-layout", "other-sha256", "other-md5"],
)
def test_a_bad_download_leaves_nothing(datasets, folder, server, name, body, message):
    server.bodies[f"/{name}"] = body

    with pytest.raises(DownloadError, match=f"{name} into .*{message}"):
        download(folder, [datasets[name]])
    assert list(folder.iterdir()) == []


def test_a_broken_connection_keeps_finished_datasets_and_can_be_retried(datasets, folder, server):
    wanted = [datasets["wsj-sample"], datasets["craft"]]
    server.breaks["/craft"] = 4
    with pytest.raises(DownloadError, match="broke off"):
        download(folder, wanted)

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


def test_a_download_that_breaks_off_is_tried_again(datasets, folder, server):
    server.breaks["/semcor"] = 3

    download(folder, [datasets["semcor"]])

    assert server.requested == ["/semcor"] * 4
    assert files_in(folder) == SEMCOR


def test_the_environments_proxy_is_used_and_its_failure_is_named(
    datasets, folder, server, monkeypatch
):
    monkeypatch.delenv("no_proxy")
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{server.server_port}")

    download(folder, [datasets["wordnet"]])

    # Only a proxy is asked for a whole address.
    assert server.requested == [datasets["wordnet"].source.url]
    server.shutdown()
    server.server_close()
    with pytest.raises(DownloadError, match="the proxy did not pass on"):
        download(folder, [datasets["semcor"]])
