"""The records, tables and lexicons that users stored with the release open whole."""

import csv
import io
import json
from collections import Counter
from pathlib import Path

import pytest
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models import Model

from tests.release.stored import FLOAT32_TOLERANCE, assert_holds, json_lines, stored_records
from tests.release.surface import run

pytestmark = pytest.mark.usefixtures("exact_kernels")

MODEL = ("--model", "archives/bundle.tar.gz")


def rows(path):
    return list(csv.DictReader(io.StringIO(Path(path).read_bytes().decode("utf-8-sig"), "")))


def lexicon_as_a_run_stores_it(lexicon, folder):
    """Building any model reads its lexicon, and writes it out in full."""
    config = {"type": "framesem_semafor_targets", "resources": {"lexicon": str(lexicon)}}
    Model.from_params(Params(config), vocab=Vocabulary(), serialization_dir=str(folder))
    return folder / "resources/lexicon.json"


@pytest.mark.parametrize(
    ("name", "status"),
    [("records/parsed.jsonl", 1), ("records/own-frames.jsonl", 0), ("inputs.jsonl", 0)],
)
def test_records_keep_every_key_and_value(name, status):
    today = json_lines(run("convert", name, "--to", "jsonl", status=status))

    assert_holds(today, stored_records(name))


def test_every_form_of_input_record_is_parsed_as_it_was():
    today = json_lines(run("parse", "records/given.jsonl", *MODEL, status=1))
    stored = stored_records("records/parsed.jsonl")

    # The wording of an error may improve.
    assert today[5].pop("error") and stored[5].pop("error")
    assert_holds(today, stored, tolerance=FLOAT32_TOLERANCE)


def test_a_table_gives_the_same_records():
    today = json_lines(run("parse", "records/table.csv", *MODEL, "--column", "body"))

    assert_holds(today, stored_records("records/table.parsed.jsonl"), tolerance=FLOAT32_TOLERANCE)


def test_a_table_gives_the_same_rows(tmp_path):
    run("parse", "records/table.csv", *MODEL, "--column", "body", "-o", tmp_path / "out.csv")

    stored = rows("records/table.parsed.csv")
    for today, row in zip(rows(tmp_path / "out.csv"), stored, strict=True):
        for column, cell in row.items():
            if column.endswith("score") and cell:
                assert float(today[column]) == pytest.approx(float(cell), abs=FLOAT32_TOLERANCE)
            else:
                assert today[column] == cell, column


def test_a_written_table_opens_again_with_every_cell():
    today = json_lines(run("parse", "records/table.parsed.csv", *MODEL))

    for record, row in zip(today, rows("records/table.parsed.csv"), strict=True):
        assert record["text"] == row["text"]
        assert Counter(row.values()) <= Counter(x for x in record.values() if isinstance(x, str))


@pytest.mark.parametrize("name", ["lexicon.json", "lexicon.written.json"])
def test_a_lexicon_keeps_every_frame_role_unit_and_relation(name, tmp_path):
    today = lexicon_as_a_run_stores_it(Path("records", name), tmp_path)

    stored = json.loads(Path("records/lexicon.written.json").read_bytes())
    del stored["format_version"]
    assert_holds(json.loads(today.read_bytes()), stored)
