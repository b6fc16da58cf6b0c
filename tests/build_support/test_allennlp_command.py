"""The patches to `predict` and `evaluate`, and the messages for a user's mistakes."""

import json
import signal
import sys
import tarfile

import pytest

from framesem_allennlp.cli.allennlp_command import main
from framesem_allennlp.errors import CorpusError


@pytest.fixture
def allennlp(monkeypatch, capsys, tmp_path):
    """Runs the command in this process, and returns its status, output and last message."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FRAMESEM_TRACEBACK", raising=False)
    monkeypatch.setattr(sys, "path", sys.path[:])
    handler = signal.getsignal(signal.SIGTERM)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["allennlp", *map(str, words)])
        capsys.readouterr()
        status = main()
        output, errors = capsys.readouterr()
        return status, output, errors.rpartition("allennlp: ")[2]

    yield run
    signal.signal(signal.SIGTERM, handler)


def assert_mistake(result, *fragments):
    status, _, message = result
    assert status == 2
    assert "Traceback" not in message
    for fragment in fragments:
        assert str(fragment) in message


def test_a_shipped_models_name_leads_to_its_path(allennlp, corpus):
    assert_mistake(allennlp("evaluate", "fast", corpus), "pretrained/fast.tar.gz")


def test_a_folder_in_use_offers_both_ways_on(allennlp, tmp_path):
    (tmp_path / "run").mkdir()
    for path in ("config.json", "run/config.json"):
        (tmp_path / path).write_text("{}")

    assert_mistake(allennlp("train", "config.json", "-s", "run"), "--recover", "--force")


def test_evaluate_prints_its_metrics(allennlp, archive, corpus, monkeypatch):
    # Training in this process has pointed the log at standard output.
    monkeypatch.setattr("logging.root.handlers", [])
    status, output, _ = allennlp("evaluate", archive, corpus, "--output-file", "metrics.json")

    assert status == 0
    assert json.loads(output) == json.loads((corpus.parent / "metrics.json").read_text())


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("predict", "--output-file"),
        ("evaluate", "--output-file"),
        ("evaluate", "--predictions-output-file"),
    ],
)
def test_an_output_that_is_an_input_is_refused(allennlp, archive, corpus, command, option):
    alias = corpus.with_name("alias")
    alias.hardlink_to(corpus)

    for output in (corpus, alias, archive):
        before = output.read_bytes()
        assert_mistake(allennlp(command, archive, corpus, option, output), output, "also an input")
        assert output.read_bytes() == before


@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_a_missing_input_keeps_the_earlier_output(allennlp, archive, tmp_path, command):
    (tmp_path / "out").write_text("earlier")

    assert_mistake(allennlp(command, archive, "absent.jsonl", "--output-file", "out"), "absent")
    assert (tmp_path / "out").read_text() == "earlier"


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (None, "not found"),
        ("{a: ", "bad.jsonnet:1"),
        ("{a: std.extVar('NO_SUCH_SETTING')}", "NO_SUCH_SETTING"),
        ("{}", "required"),
    ],
)
def test_a_broken_config_is_named(allennlp, tmp_path, contents, cause):
    if contents:
        (tmp_path / "bad.jsonnet").write_text(contents)

    assert_mistake(allennlp("train", "bad.jsonnet", "-s", "run"), "bad.jsonnet", cause)


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ('{"model.type": "simple_tager"}', "simple_tager not in acceptable choices"),
        ('{"trainer.num_epochs": "many"}', "num_epochs"),
        ('{"no.such.key": 1}', "no.such.key"),
        ("{oops", "--overrides"),
    ],
)
def test_a_wrong_setting_is_named(allennlp, config, tmp_path, overrides, cause):
    (tmp_path / "config.json").write_text(json.dumps(config))

    assert_mistake(allennlp("train", "config.json", "-s", "run", "-o", overrides), cause)


def test_a_broken_archive_is_named(allennlp, archive, corpus, tmp_path):
    (tmp_path / "truncated.tar.gz").write_bytes(archive.read_bytes()[:-200])
    (tmp_path / "text.tar.gz").write_text("not an archive")
    with tarfile.open(tmp_path / "foreign.tar.gz", "w:gz") as foreign:
        foreign.add(corpus, "notes.txt")
    with tarfile.open(tmp_path / "partial.tar.gz", "w:gz") as partial:
        partial.add(archive.with_name("config.json"), "config.json")

    for name, cause in [
        ("absent", "not found"),
        ("truncated", "damaged"),
        ("text", "not a .tar.gz"),
        ("foreign", "not an AllenNLP"),
        ("partial", "vocabulary"),
    ]:
        assert_mistake(allennlp("evaluate", f"{name}.tar.gz", corpus), f"{name}.tar.gz", cause)


def test_an_input_that_is_not_text_is_named(allennlp, archive, tmp_path):
    (tmp_path / "latin.jsonl").write_bytes(b'{"text": "caf\xe9"}\n')
    predictor = "allennlp.predictors.Predictor"

    result = allennlp("predict", archive, "latin.jsonl", "--predictor", predictor)

    assert_mistake(result, "latin.jsonl", "utf-8")


def fail_with(monkeypatch, error):
    def fail(prog):
        raise error

    monkeypatch.setattr("allennlp.commands.main", fail)


def test_our_own_error_is_one_message_unless_a_traceback_is_asked_for(allennlp, monkeypatch):
    fail_with(monkeypatch, CorpusError("story.xml, line 3: broken"))
    assert allennlp("train") == (2, "", "error: story.xml, line 3: broken\n")

    monkeypatch.setenv("FRAMESEM_TRACEBACK", "1")
    with pytest.raises(CorpusError):
        allennlp("train")


def test_a_bug_keeps_its_traceback(allennlp, monkeypatch):
    fail_with(monkeypatch, ZeroDivisionError())

    with pytest.raises(ZeroDivisionError):
        allennlp("train")


def test_an_interrupted_run_says_how_to_go_on(allennlp, monkeypatch):
    fail_with(monkeypatch, KeyboardInterrupt())

    status, _, message = allennlp("train")

    assert status == 130
    assert "--recover" in message
