import logging
import os
import subprocess
import sys
from pathlib import Path

import pytest

from framesem_allennlp import __version__
from framesem_allennlp.cli import parse
from framesem_allennlp.cli.main import main
from framesem_allennlp.cli.output import open_output
from framesem_allennlp.errors import FramesemError

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "framesem_allennlp.cli.main"]
PARSE = '{"text": "Zoë", "frames": [{"frame": "Name", "target": [[0, 3]]}]}\n'.encode()


def run_failing(monkeypatch, error):
    def fail(arguments):
        raise error

    monkeypatch.setattr(parse, "run", fail)
    return main(["parse"])


def test_the_version_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "--version"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout == f"framesem {__version__}\n"
    assert "argparse" in imported
    assert not imported & {"torch", "spacy", "allennlp", "nltk", "numba"}


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (FramesemError("Bad \x1b[2J."), 2, "framesem: error: Bad \\x1b[2J.\n"),
        (OSError(13, "Permission denied", "a"), 2, "framesem: error: a: Permission denied.\n"),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_a_mistake_gets_one_message(monkeypatch, capsys, error, status, message):
    assert run_failing(monkeypatch, error) == status
    assert capsys.readouterr() == ("", message)


def test_a_traceback_can_be_asked_for(monkeypatch):
    monkeypatch.setenv("FRAMESEM_TRACEBACK", "1")
    with pytest.raises(FramesemError):
        run_failing(monkeypatch, FramesemError("Bad."))


def test_a_wrong_argument_cannot_drive_the_terminal(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["parse", "--\x1b[2J"])
    assert "--\\x1b[2J" in capsys.readouterr().err


def test_only_our_own_reports_are_shown(monkeypatch, capsys):
    def log(arguments):
        logging.getLogger("allennlp").info("Theirs.")
        logging.getLogger("framesem_allennlp.corpora").info("Ours\x07.")
        return 0

    monkeypatch.setattr(parse, "run", log)
    assert main(["parse"]) == 0
    assert capsys.readouterr() == ("", "framesem: Ours\\x07.\n")


def test_output_is_utf8_in_any_locale():
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = subprocess.run(
        [*COMMAND, "summarize"], cwd=ROOT, env=environment, input=PARSE, capture_output=True
    )
    assert "Zoë".encode() in done.stdout


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        done = subprocess.run(
            [*COMMAND, "summarize"], cwd=ROOT, input=PARSE, stdout=pipe, stderr=subprocess.PIPE
        )
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.fixture
def existing(tmp_path):
    path = tmp_path / "old.xml"
    path.write_text("earlier")
    return path


def assert_refused(path, inputs, existing):
    with pytest.raises(FramesemError, match="Choose another output"), open_output(path, inputs):
        pass
    assert existing.read_text() == "earlier"


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_refused_through_a_link(existing, link):
    link(existing, existing.with_name("link"))
    assert_refused(existing.with_name("link"), [existing], existing)


def test_a_file_of_an_input_release_is_refused(existing):
    assert_refused(existing, [existing.parent], existing)


def test_an_input_is_refused_through_the_shell(existing, monkeypatch):
    with existing.open("a") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", stream)
        assert_refused(existing, [Path("-")], existing)
        patch.setattr(sys, "stdout", stream)
        assert_refused(None, [existing], existing)


def test_an_early_failure_changes_no_file(existing):
    for path in (existing, existing.with_name("new")):
        with pytest.raises(ZeroDivisionError), open_output(path, []):
            raise ZeroDivisionError
    assert [path.read_text() for path in existing.parent.iterdir()] == ["earlier"]


def test_a_late_failure_keeps_the_finished_lines(existing):
    with pytest.raises(ZeroDivisionError), open_output(existing, []) as output:
        output.write("é\n")
        raise ZeroDivisionError
    assert existing.read_bytes() == "é\n".encode()


def test_success_with_no_output_empties_the_file(existing):
    with open_output(existing, []):
        pass
    assert existing.read_text() == ""
