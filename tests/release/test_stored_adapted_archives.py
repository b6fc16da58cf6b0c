"""What `framesem adapt` wrote in 0.2.0 parses as it did, and can be adapted further."""

import json

import pytest

import framesem_allennlp
from tests.release.stored import FLOAT32_TOLERANCE, RELEASE, assert_holds, json_lines
from tests.release.surface import run

FOLDER = RELEASE.with_name("0.2.0")
WAYS = {"default": (), "listed": ("--listed-only",)}

pytestmark = [
    pytest.mark.usefixtures("exact_kernels"),
    pytest.mark.parametrize("name", ["student-adapted", "joint-adapted"]),
]


def assert_parses_as_stored(model, name):
    for way, options in WAYS.items():
        today = run("parse", FOLDER / "inputs.txt", "--split", "lines", "--model", model, *options)
        stored = json_lines((FOLDER / f"{name}.{way}.jsonl").read_text())
        assert_holds(json_lines(today), stored, tolerance=FLOAT32_TOLERANCE)


def test_it_gives_the_stored_parses(name):
    assert_parses_as_stored(FOLDER / f"{name}.tar.gz", name)


def test_it_learns_another_word_and_keeps_its_lessons(name, tmp_path):
    texts = [f"{x} munched the soup." for x in ("Nora", "Bob", "Ada")]
    records = ({"text": x, "frames": [{"frame": "Ingestion", "text": "munched"}]} for x in texts)
    examples, output = tmp_path / "more.jsonl", tmp_path / "more.tar.gz"
    examples.write_text("".join(json.dumps(record) + "\n" for record in records))

    run("adapt", FOLDER / f"{name}.tar.gz", "--train", examples, "--folds", 0, "-o", output)

    parse = framesem_allennlp.load(output)("Mia munched the bread.")
    assert {frame.text: frame.frame for frame in parse.frames}["munched"] == "Ingestion"
    assert_parses_as_stored(output, name)
