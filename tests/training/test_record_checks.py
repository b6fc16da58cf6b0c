"""The warnings for training records that are valid, but are seldom what was meant."""

import json

import pytest

from framesem_allennlp.formats.records import record_from_json
from framesem_allennlp.framenet.lexicon_files import read_lexicon
from framesem_allennlp.training.corpus_reader import CorpusReader
from framesem_allennlp.training.record_checks import RecordChecks

TEXT = "Nora handed it over, didn't she?"
DONOR = {"role": "Donor", "spans": [[0, 4]]}
GOOD = {"frame": "Giving", "lexical_unit": "hand.v", "target": [[5, 11]], "arguments": [DONOR]}


@pytest.fixture
def warnings_for(root, tmp_path, caplog):
    def read(*frames):
        path = tmp_path / "train.jsonl"
        path.write_text("".join(json.dumps({"text": TEXT, "frames": [x]}) + "\n" for x in frames))
        CorpusReader(str(root / "fixtures/framenet")).read_sentences(str(path))
        return [each.getMessage() for each in caplog.records if each.levelname == "WARNING"]

    return read


@pytest.mark.parametrize(
    ("change", "details"),
    [
        ({"arguments": None, "args": [DONOR]}, ["no `arguments`", "'args'"]),
        ({"arguments": [], "roles": {"Donor": [0, 4]}}, ["no `arguments`", "'roles'"]),
        ({"target": [[5, 10]]}, ["one letter short", "'hande'", "'handed'"]),
        ({"arguments": [{**DONOR, "spans": [[0, 3]]}]}, ["one letter short", "'Nora'"]),
        (
            {"arguments": [{**DONOR, "spans": [[0, 14]]}, {"role": "Theme", "spans": [[12, 14]]}]},
            ["overlap", "Donor", "Theme"],
        ),
        ({"lexical_unit": "hnad.v"}, ["'hnad.v' in Giving", "Did you mean 'hand.v'"]),
    ],
    ids=["args", "roles", "inclusive-target", "inclusive-argument", "overlap", "misspelt-unit"],
)
def test_a_fault_gets_one_warning_with_its_count_and_first_line(warnings_for, change, details):
    (warning,) = warnings_for(GOOD, GOOD | change, GOOD | change)

    for detail in ("2 of 3", "train.jsonl, line 2", *details):
        assert detail in warning


def test_sound_records_get_none(warnings_for):
    assert not warnings_for(
        GOOD,
        GOOD | {"arguments": [], "note": "mine", "topics": ["gifts"]},
        GOOD | {"arguments": [DONOR, {"role": "Theme", "spans": [[21, 24]]}]},
        GOOD | {"lexical_unit": None},
    )


def test_units_may_be_meant_to_be_outside_the_lexicon(root, caplog):
    lexicon = read_lexicon(root / "fixtures/framenet")
    record = record_from_json({"text": TEXT, "frames": [GOOD | {"lexical_unit": "yeet.v"}]})

    for listed in (False, True):
        checks = RecordChecks(lambda: lexicon, units_are_listed=listed)
        checks.add("line 1", record)
        checks.warn()
        assert ("yeet.v" in caplog.text) == listed
