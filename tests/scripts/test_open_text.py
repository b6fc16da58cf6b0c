"""scripts/recipes/write-open-text, on invented text in the layout of each source."""

import json
import runpy
import sys

import pytest

CHAT = {"t_1": {"content": [{"message": "Do you like boats?\nI sail every week."}]}}
SOURCES = {
    "goemotions/train.tsv": (
        '"She said ""row harder"" twice. Wow."\t27\tid1\nI saw [NAME] at the quay.\t2\tid2\n'
    ),
    "topical-chat/test_rare.json": json.dumps(CHAT),
    "medquad/1_Web_QA/1.xml": (
        "<Document><Question>What is the cure for it?</Question><Answer>Key Points\n"
        "  - Rest helps most people    - Water helps some too.</Answer><Answer/></Document>"
    ),
    "mts-dialog/set.csv": (
        'ID,section_text,dialogue\n0,Dr. Lind saw her today.,"Doctor: Where does it hurt? \n'
        'Guest_family: Her knee is sore.\nDoctor: Where does it hurt?"\n'
    ),
    "wikinews/2019.csv": 'url,text\nx,"Friday, May 3, 2019 \n\nThe ferry sank at noon. Oh."\n',
    "github-policy/terms/use.md": (
        "---\ntitle: The terms of this site\n---\n\nYou must [obey these](/rules) terms.\n"
    ),
}


@pytest.fixture
def write(root, tmp_path, monkeypatch):
    for name, text in SOURCES.items():
        path = tmp_path / "sources" / name
        path.parent.mkdir(parents=True)
        path.write_text(text, encoding="utf-8")
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*options):
        monkeypatch.setattr(sys, "argv", ["write-open-text", "--folder", str(tmp_path), *options])
        runpy.run_path(str(root / "scripts/recipes/write-open-text"), run_name="__main__")
        return {x.name: sorted(x.read_text("utf-8").splitlines()) for x in tmp_path.glob("*.txt")}

    return run


def test_each_source_becomes_its_distinct_sentences_of_prose(write):
    assert write() == {
        "reddit-goemotions.txt": ['She said "row harder" twice.'],
        "dialogue-topicalchat.txt": ["Do you like boats?", "I sail every week."],
        "medical-medquad.txt": ["Rest helps most people", "Water helps some too."],
        "medical-dialogue-mts.txt": [
            "Dr. Lind saw her today.",
            "Her knee is sore.",
            "Where does it hurt?",
        ],
        "news-wikinews.txt": ["The ferry sank at noon."],
        "legal-github-policy.txt": ["You must obey these terms."],
    }


def test_a_file_that_is_there_is_replaced_only_by_force(write, tmp_path):
    (tmp_path / "news-wikinews.txt").write_text("Mine.\n")

    assert write()["news-wikinews.txt"] == ["Mine."]
    assert write("--force")["news-wikinews.txt"] == ["The ferry sank at noon."]


def test_a_missing_or_damaged_source_is_named(write, tmp_path):
    source = tmp_path / "sources/topical-chat/test_rare.json"
    source.write_text("{")
    with pytest.raises(SystemExit, match=r"Cannot read .*test_rare\.json"):
        write()

    source.unlink()
    with pytest.raises(SystemExit, match="framesem download open-text"):
        write()
    assert not (tmp_path / "dialogue-topicalchat.txt").exists()
