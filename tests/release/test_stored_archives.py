"""An archive of every model type that the release could write parses as it did."""

import json
import re
import tarfile
from pathlib import Path

import pytest
import spacy
import torch
from allennlp.models import load_archive
from allennlp.predictors import Predictor

import framesem_allennlp
from framesem_allennlp import plugin  # noqa: F401  (registers the components)
from framesem_allennlp.training.bundling import write_bundle
from tests.release.stored import FLOAT32_TOLERANCE, RELEASE, assert_holds, stored_records

ARCHIVES = sorted(path.name.partition(".")[0] for path in RELEASE.glob("archives/*.tar.gz"))
# With products in 8 or 16 bits, scores move a little, and a close decision may go the other way.
ROUNDED_TOLERANCE = 0.1
CLEAR_SCORE = 0.75


def stored_and_todays(name):
    """For each value of `keep` that the archive can start from without the help of `fast`."""
    parser = framesem_allennlp.load(f"archives/{name}.tar.gz")
    paths = sorted(RELEASE.glob(f"predictions/{name}.*.jsonl"))
    assert paths
    for path in paths:
        parses = parser.pipe(stored_records("inputs.jsonl"), keep=path.name.split(".")[1])
        yield stored_records(path), json.loads(json.dumps([parse.to_json() for parse in parses]))


def decisions(records):
    """The probability of each frame, and of each argument together with its frame."""
    found = {}
    for number, record in enumerate(records):
        for frame in record["frames"]:
            key = (number, str(frame["target"]), frame.get("frame"))
            found[key] = frame.get("score", 1)
            for argument in frame.get("arguments", ()):
                found[*key, argument["role"], str(argument["spans"])] = (
                    found[key] * argument["score"]
                )
    return found


@pytest.mark.parametrize("name", ARCHIVES)
def test_in_float32_an_archive_gives_the_stored_parses(name, exact_kernels):
    for stored, today in stored_and_todays(name):
        assert_holds(today, stored, tolerance=FLOAT32_TOLERANCE)


@pytest.mark.parametrize("name", ARCHIVES)
def test_with_the_default_kernels_it_differs_only_where_it_was_close(name, monkeypatch):
    monkeypatch.delenv("FRAMESEM_KERNELS", raising=False)

    for stored, today in stored_and_todays(name):
        before, now = decisions(stored), decisions(today)
        assert max(before.values()) > CLEAR_SCORE
        for key, score in (before | now).items():
            if key in before and key in now:
                assert now[key] == pytest.approx(before[key], abs=ROUNDED_TOLERANCE), key
            else:
                assert score < CLEAR_SCORE, key


def test_every_registered_model_type_has_an_archive():
    keys = Path("surface/config-keys.txt").read_text()
    types = set()
    for name in ARCHIVES:
        with tarfile.open(f"archives/{name}.tar.gz") as archive:
            types.add(json.load(archive.extractfile("config.json"))["model"]["type"])

    assert types == set(re.findall(r"^Model\[(\w+)\]$", keys, re.M))


def test_the_bundle_has_hard_links():
    with tarfile.open("archives/bundle.tar.gz") as archive:
        assert any(member.islnk() for member in archive)


def test_allennlp_loads_an_archive_and_predicts_the_same(exact_kernels):
    predictor = Predictor.from_archive(load_archive("archives/bundle.tar.gz"), "framesem")

    today = predictor.predict_batch_json(stored_records("inputs.jsonl"))

    stored = stored_records("predictions/bundle.frames.jsonl")
    assert_holds(json.loads(json.dumps(today)), stored, tolerance=FLOAT32_TOLERANCE)


def test_a_predictor_follows_a_model_that_is_still_being_trained():
    archive = load_archive("archives/segrnn.tar.gz")
    predictor, records = Predictor.from_archive(archive, "framesem"), stored_records("inputs.jsonl")
    before = predictor.predict_batch_json(records)

    weights = list(archive.model.parameters())
    for each in weights:
        each.grad = torch.ones_like(each)
    torch.optim.AdamW(weights, lr=0.05, fused=True).step()

    afresh = Predictor.from_archive(archive, "framesem").predict_batch_json(records)
    assert predictor.predict_batch_json(records) == afresh != before


def test_the_spacy_component_loads_an_archive_and_predicts_the_same(exact_kernels):
    stored = stored_records("records/parsed.jsonl")[0]
    nlp = spacy.blank("en")
    nlp.add_pipe("framesem", config={"model": "archives/bundle.tar.gz", "spans_key": "found"})

    doc = nlp(stored["text"])

    expected = [(frame["frame"], frame["text"]) for frame in stored["frames"]]
    assert [(frame.frame, frame.text) for frame in doc._.frames] == expected != []
    assert [(span.label_, span.text) for span in doc.spans["found"]] == expected


def format_version(archive):
    with tarfile.open(archive) as opened:
        return json.load(opened.extractfile("framesem.json"))["format_version"]


@pytest.mark.parametrize("name", ["targets", "joint-adapters"])
def test_what_is_written_today_tells_the_release_to_upgrade(name, tmp_path):
    stored, written = Path(f"archives/{name}.tar.gz"), tmp_path / "model.tar.gz"

    write_bundle([stored], written)

    assert format_version(written) > format_version(stored)
