"""Follows docs/tutorial.md from start to end, in a copy of its corpus."""

import doctest
import re
import shlex
import shutil

from framesem_allennlp.cli import views
from framesem_allennlp.cli.main import main

# "..." on the page stands for any text.
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page, re.S | re.M))


def test_the_tutorial_prints_what_it_shows(root, tmp_path, monkeypatch, capsys):
    page = (root / "docs/tutorial.md").read_text(encoding="utf-8")
    folder = shutil.copytree(root / "fixtures/study", tmp_path / "study")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setattr(views, "on_terminal", lambda output: output is None)
    commands = re.findall(r"^\$ framesem (.*)\n((?:(?!\$ ).*\n)*)", blocks(page, "console"), re.M)

    assert len(commands) == page.count("\n$ ") > 0
    for line, shown in commands:
        status = main(shlex.split(line))
        printed, messages = capsys.readouterr()
        assert (status, "warning" in messages) == (0, False), messages
        assert doctest.OutputChecker().check_output(shown, printed, LOOSELY), f"{line}\n{printed}"
    assert "What sets <bdi>Courier</bdi> apart" in (folder / "report.html").read_text("utf-8")
    assert (folder / "unsaid.html").read_text("utf-8").count("<li>") == 6

    session = doctest.DocTestParser().get_doctest(blocks(page, "pycon"), {}, "tutorial", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=LOOSELY).run(session)
    assert (failed, attempted) == (0, page.count("\n>>> "))
