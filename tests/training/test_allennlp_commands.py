"""`allennlp train`, `evaluate` and `predict`, as subprocesses on the fixtures."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator


def records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture(scope="module")
def experiment(root, command, tmp_path_factory):
    """A run in a folder of its own, whose corpus is then deleted and whose archive is moved."""
    folder = tmp_path_factory.mktemp("experiment")
    for name in ("fixtures", "training_config"):
        shutil.copytree(root / name, folder / name)
    options = {"cwd": folder, "env": {**os.environ, "PYTHONHASHSEED": "1"}}
    command("allennlp", "train", "fixtures/experiment.jsonnet", "-s", "run", **options)
    predict = ["predict", "run/model.tar.gz", "fixtures/input.jsonl", "--output-file", "before"]
    command("allennlp", *predict, **options)
    shutil.rmtree(folder / "fixtures")
    (folder / "run/model.tar.gz").rename(folder / "moved.tar.gz")
    shutil.rmtree(folder / "run/resources")
    return folder


def test_predict_gives_arguments_with_offsets_into_the_text(experiment):
    first = records(experiment / "before")[0]

    assert first["id"] == 1
    assert [(x["role"], x["spans"], x["text"]) for x in first["frames"][0]["arguments"]] == [
        ("Donor", [[0, 4]], "Nora"),
        ("Theme", [[12, 22]], "the ladder"),
        ("Recipient", [[23, 29]], "to Bob"),
    ]


def test_a_moved_archive_needs_no_corpus_and_no_hash_seed(experiment, command, root):
    predict = ["predict", "moved.tar.gz", root / "fixtures/input.jsonl", "--output-file", "after"]
    environment = {**os.environ, "PYTHONHASHSEED": "2"}

    command("allennlp", *predict, "--batch-size", 3, cwd=experiment, env=environment)

    assert records(experiment / "after") == records(experiment / "before")


def test_training_writes_curves_that_tensorboard_opens(experiment):
    curves = EventAccumulator(str(experiment / "run/log/validation")).Reload()

    for name in ("arguments_f1", "scaffold_f1", "loss"):
        (tag,) = (tag for tag in curves.Tags()["scalars"] if tag.split("/")[-1] == name)
        assert len(curves.Scalars(tag)) == 15


def test_evaluate_agrees_with_parse_and_score(experiment, command, root):
    gold, archive = f"{root}/fixtures/framenet@test", experiment / "moved.tar.gz"
    evaluate = ["evaluate", archive, gold, "--batch-size", 3, "--predictions-output-file", "frames"]

    evaluated = json.loads(command("allennlp", *evaluate, cwd=experiment).stdout)

    command("framesem", "parse", gold, "--model", archive, "-o", experiment / "parses.jsonl")
    scored = json.loads(
        command("framesem", "score", gold, experiment / "parses.jsonl", "--json").stdout
    )
    del evaluated["loss"]
    assert len(evaluated) == 9 and evaluated["arguments_f1"] > 0.5
    assert evaluated == pytest.approx({name: scored[name] for name in evaluated})
    assert "Donor" in (experiment / "frames").read_text()


def test_predict_goes_on_past_bad_lines(experiment, command):
    good = b'{"id": 6, "text": "We left.", "frames": [{"frame": "Departing", "target": [[3, 7]]}]}'
    lines = [b'{"id": 1, "text": null}', b"", b"7", b"{broken", b'{"text": "caf\xe9"}', good]
    (experiment / "bad.jsonl").write_bytes(b"\xef\xbb\xbf" + b"\r\n".join(lines))

    predict = ["predict", "moved.tar.gz", "bad.jsonl", "--output-file", "out"]
    result = command("allennlp", *predict, cwd=experiment)

    *failures, parse = records(experiment / "out")
    assert [(each["id"], each["line"]) for each in failures] == [
        (1, 1),
        (None, 3),
        (None, 4),
        (None, 5),
    ]
    assert "UTF-8" in failures[-1]["error"]
    assert parse["id"] == 6 and parse["frames"][0]["arguments"][0]["text"] == "We"
    assert "Line 4 failed" in result.stdout + result.stderr


def test_a_killed_run_goes_on_with_recover(small_config, command, root, tmp_path):
    run = tmp_path / "run"
    arguments = ["train", small_config("scaffold", "epochs: 30"), "-s", run]
    program = Path(sys.executable).parent / "allennlp"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([program, *arguments], cwd=root, **quiet) as process:
        while not (run / "metrics_epoch_3.json").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal.SIGKILL)
    assert not (run / "model.tar.gz").exists()
    early = (run / "metrics_epoch_1.json").read_text()

    command("allennlp", *arguments, "--recover")

    assert (run / "metrics_epoch_1.json").read_text() == early
    assert json.loads((run / "metrics.json").read_text())["epoch"] == 29
    assert (run / "model.tar.gz").exists()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("release: 'fixtures/treebank'", "fixtures/treebank"),
        ("train: 'fixtures/framenet'", "fixtures/framenet@train"),
        ("vectors: 'no-vectors.txt'", "no-vectors.txt"),
        ("cost: { type: 'hinge' }", "hinge"),
        ("epocs: 3", "epocs"),
    ],
)
def test_a_broken_config_gets_one_message(settings, message, small_config, command, tmp_path):
    config = small_config("baseline", settings)

    result = command("allennlp", "train", config, "-s", tmp_path / "run", status=2)

    assert message in result.stderr.partition("allennlp: error:")[2]
