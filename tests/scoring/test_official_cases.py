"""Our scores against those that the official Perl script gave for files that we cannot ship."""

import json
from pathlib import Path

import pytest

from framesem_allennlp.cli.main import main
from framesem_allennlp.formats.records import record_from_json
from framesem_allennlp.framenet.lexicon_files import read_lexicon
from framesem_allennlp.scoring import inputs
from framesem_allennlp.scoring.scorer import Scorer

ROOT = Path(__file__).resolve().parents[2]
RELEASE = ROOT / "data" / "fndata-1.5"
CASES = ROOT / "data" / "scorer-cases"

pytestmark = [
    pytest.mark.skipif(not RELEASE.is_dir(), reason="needs FrameNet 1.5 in data/fndata-1.5"),
    pytest.mark.skipif(
        not CASES.is_dir(), reason="needs the script's figures in data/scorer-cases"
    ),
]


@pytest.fixture(scope="module")
def lexicon():
    return read_lexicon(RELEASE)


@pytest.mark.parametrize("name", ["gold", "pred_a", "pred_b", "pred_c"])
def test_the_command_equals_the_script(name, lexicon, capsys, monkeypatch):
    monkeypatch.setattr(inputs, "read_lexicon", lambda path: lexicon)
    files = [str(CASES / f"{stem}.jsonl.gz") for stem in ("gold", name)]
    assert main(["score", *files, "--framenet", str(RELEASE), "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)
    expected = json.loads((CASES / "expected.json").read_text())[name]
    assert {key: round(scores[key], 5) for key in expected} == expected


def test_a_split_brings_its_own_lexicon(capsys):
    assert main(["score", f"{RELEASE}@test", str(CASES / "gold.jsonl.gz"), "--json"]) == 0
    # The reader joins 25 targets that this file has in two pieces, and the scorer joins nothing.
    assert json.loads(capsys.readouterr().out)["frame_accuracy"] == (4427 - 25) / 4427


def test_edge_cases(lexicon):
    cases = json.loads((CASES / "edge_cases.json").read_text())
    scores = {}
    for name, case in cases.items():
        scorer = Scorer(lexicon)
        for gold, predicted in zip(case["gold"], case["pred"], strict=True):
            scorer.add(record_from_json(gold).frames, record_from_json(predicted).frames)
        scores[name] = round(scorer.tally(case["metric"]).f1, 5)
    assert scores == {name: case["f1"] for name, case in cases.items()}
