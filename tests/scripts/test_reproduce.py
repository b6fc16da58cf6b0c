"""The jobs behind the papers' tables."""

import json
import sys

import pytest


@pytest.fixture
def jobs(script_module):
    return script_module("recipes.jobs")


@pytest.fixture
def job(jobs, tmp_path):
    """A job that adds its name to a file, and fails while a file named NAME.broken exists."""

    def make(name, *needs, option=""):
        code = (
            f"import os; os.chdir({str(tmp_path)!r}); assert not os.path.exists('{name}.broken');"
            f"open('ran', 'a').write('{name}')"
        )
        return jobs.Job(name, (sys.executable, "-S", "-c", code, option), needs)

    return make


def test_a_failure_stops_only_what_needs_it_and_the_next_run_goes_on(jobs, job, tmp_path, capsys):
    a, b = job("a"), job("b")
    c = job("c", a, b)
    (tmp_path / "a.broken").touch()

    assert jobs.run_jobs([c], tmp_path / "runs", 2) == [a, c]
    assert (tmp_path / "ran").read_text() == "b"
    assert "a failed" in capsys.readouterr().err

    (tmp_path / "a.broken").unlink()
    assert jobs.run_jobs([c], tmp_path / "runs", 2) == []
    assert (tmp_path / "ran").read_text() == "bac"


def test_a_changed_job_is_run_again_with_what_needs_it(jobs, job, tmp_path):
    for option in ("old", "old", "new"):
        jobs.run_jobs([job("b", job("a", option=option)), job("c")], tmp_path / "runs", 1)

    assert (tmp_path / "ran").read_text() == "abc" + "ab"


def test_jobs_run_side_by_side(jobs, tmp_path):
    def waiting_for(name, other):
        code = (
            f"touch {name}; for _ in $(seq 600); do [ -e {other} ] && exit; sleep 0.1; done; false"
        )
        return jobs.Job(name, ("sh", "-c", f'cd "$0"; {code}', str(tmp_path)))

    assert jobs.run_jobs([waiting_for("a", "b"), waiting_for("b", "a")], tmp_path, 2) == []


def test_a_row_has_its_own_jobs_and_those_that_it_needs(script):
    lines = script("reproduce", "scaffold", "--seeds", "1", "--dry-run").stdout.splitlines()

    names = ["scaffold-1", "frame_id-1", "scaffold-1-full-with-1-of-5-seeds"]
    assert [line.split()[1] for line in lines] == names
    assert "There is no row scafold" in script("reproduce", "scafold", status=2).stderr


def test_every_config_that_is_reproduced_exists(script, root):
    commands = [line.split() for line in script("reproduce", "--dry-run").stdout.splitlines()]
    configs = {words[2] for words in commands if words[0] == "scripts/recipes/experiment"}

    assert len(configs) == 9
    assert configs <= {path.stem for path in (root / "training_config").glob("*.jsonnet")}


def test_a_chain_gives_each_archive_what_the_one_before_predicted(script, archives, root, tmp_path):
    corpus = f"{root}/fixtures/framenet@dev"

    script(
        "recipes/evaluate-chain",
        "x",
        corpus,
        archives["frames"],
        archives["arguments"],
        "--keep=targets",
    )

    result = json.loads((tmp_path / "results/x.json").read_text())
    assert result["command"].startswith("scripts/recipes/evaluate-chain x ")
    assert result[corpus]["targets_f1"] == 1
    assert result[corpus]["frame_accuracy"] > 0 and result[corpus]["arguments_recall"] > 0
