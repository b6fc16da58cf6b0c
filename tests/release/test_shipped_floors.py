"""A retrained `fast` or `accurate` must stay about as good on plain sentences.

Not every word that evokes a frame is labelled, so no measure counts an extra frame against a model.
"""

import json

import pytest

from tests.release.stored import RELEASE, stored_records

FLOORS = json.loads((RELEASE / "floors.json").read_bytes())


def frames_in(records):
    return {
        (number, str(frame["target"]), frame["frame"])
        for number, record in enumerate(records)
        for frame in record["frames"]
    }


def arguments_in(records):
    return {
        (number, str(frame["target"]), frame["frame"], argument["role"], str(argument["spans"]))
        for number, record in enumerate(records)
        for frame in record["frames"]
        for argument in frame["arguments"]
    }


def measure(parser):
    gold = stored_records("model-labelled.jsonl")
    targets = [
        {"text": record["text"], "frames": [{"target": x["target"]} for x in record["frames"]]}
        for record in gold
    ]
    from_text, from_targets = (
        json.loads(json.dumps([parse.to_json() for parse in parser.pipe(inputs)]))
        for inputs in ([record["text"] for record in gold], targets)
    )
    frames, arguments, found = frames_in(gold), arguments_in(gold), arguments_in(from_targets)
    return {
        "frame_recall_from_text": len(frames & frames_in(from_text)) / len(frames),
        "frame_accuracy_given_targets": len(frames & frames_in(from_targets)) / len(frames),
        "argument_f1_given_targets": 2 * len(arguments & found) / (len(arguments) + len(found)),
    }


@pytest.mark.parametrize("model", ["fast", "accurate"])
def test_a_shipped_model_is_above_its_floors(model, shipped):
    measured = measure(shipped(model))

    assert measured.keys() == FLOORS[model].keys()
    for name, stored in FLOORS[model].items():
        assert measured[name] >= stored["floor"], measured
