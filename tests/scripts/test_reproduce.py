"""The jobs behind the papers' tables."""

import json
import re
import sys

import _jsonnet
import pytest

from framesem_allennlp.formats.corpus import read_corpus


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


def test_a_job_has_its_own_arithmetic_and_not_the_callers(jobs, tmp_path, monkeypatch):
    monkeypatch.setenv("FRAMESEM_KERNELS", "plain")
    command = ("sh", "-c", 'printf %s "$FRAMESEM_KERNELS"')

    jobs.run_jobs([jobs.Job("a/b", command, kernels="exact"), jobs.Job("c", command)], tmp_path, 1)

    assert [(tmp_path / f"{name}.log").read_text() for name in ("a/b", "c")] == ["exact", ""]


def test_both_sides_of_figure_3_have_the_same_arithmetic(script):
    lines = script("reproduce", "baseline-log-loss", "--dry-run").stdout.splitlines()

    assert [line.split()[:2] for line in lines] == [
        ["scripts/recipes/experiment", name]
        for name in ("ablation/approximate-baseline-1", "baseline-log-loss")
    ]


def test_missing_leaves_out_every_run_that_has_a_result(script):
    assert script("reproduce", "baseline", "semafor", "--missing", "--dry-run").stdout == ""


def test_a_quarter_has_every_fourth_annotated_sentence(script, root, tmp_path):
    corpus = f"{root}/fixtures/framenet@train"

    script("recipes/write-quarter", corpus, "quarter.jsonl")

    annotated = [(record.text, record.frames) for record in read_corpus(corpus) if record.frames]
    written = [(record.text, record.frames) for record in read_corpus(tmp_path / "quarter.jsonl")]
    assert written == annotated[::4]


def test_a_row_has_its_own_jobs_and_those_that_it_needs(script):
    lines = script("reproduce", "scaffold", "--seeds", "1", "--dry-run").stdout.splitlines()

    names = ["scaffold-1", "frame_id-1", "scaffold-1-full-with-1-of-5-seeds"]
    assert [line.split()[2] for line in lines] == names
    assert {line.split()[0] for line in lines} == {"FRAMESEM_KERNELS=exact"}
    assert "There is no row scafold" in script("reproduce", "scafold", status=2).stderr


def test_parsed_trees_are_made_after_their_text_and_their_parser(script):
    lines = script("reproduce", "paper-parsed-trees", "--dry-run").stdout.splitlines()

    recipes = ["write-open-text", "train-phrase-parser", "parse-for-scaffold", "experiment"]
    assert [line.split()[0] for line in lines] == [f"scripts/recipes/{x}" for x in recipes]


def test_every_config_that_is_reproduced_exists(script, root):
    commands = script("reproduce", "--dry-run").stdout
    configs = set(re.findall(r"scripts/recipes/experiment \S+ (\S+)", commands))

    assert len(configs) == 10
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


def test_more_trees_reach_the_scaffold_and_not_the_tagger(root):
    plain, more = (
        json.loads(_jsonnet.evaluate_file(str(root / f"training_config/{name}.jsonnet")))
        for name in ("scaffold", "scaffold-more-trees")
    )

    added = more["data_loader"]["helpers"]["trees"]["data_path"].pop()
    assert added == "data/treebanks/craft@train_trees" and more == plain


def test_a_report_has_frames_with_and_without_their_units(script, bundle, root, tmp_path):
    script("recipes/report-model", "x", bundle, f"{root}/fixtures/framenet@dev")

    given, alone = (
        json.loads((tmp_path / f"results/{name}.json").read_text())["parser"]
        for name in ("x", "x-from-spans")
    )
    assert given["targets"]["targets_f1"] == alone["targets_f1"] == 1
    assert alone["frame_accuracy"] > 0
