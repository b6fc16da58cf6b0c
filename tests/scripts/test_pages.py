"""The pages of figures say what results/ holds."""

import json
import re

import pytest


@pytest.fixture
def figures(script_module, tmp_path):
    for name, f1 in {"a-1": 0.60, "a-2": 0.62, "a-3": 0.64, "b-1": 0.61, "b-3": 0.67}.items():
        (tmp_path / f"{name}.json").write_text(json.dumps({"dev": {"f1": f1}}))
    return script_module("pages.figures").Figures(tmp_path)


def test_seeds_are_summarized_and_missing_ones_are_owned_up_to(figures):
    assert figures.percent("a-2", "dev", "f1") == "62.0"
    assert figures.percent("a-{}", "dev", "f1") == "62.0 ± 2.0 (3 of 5 seeds)"
    assert figures.percent("c-{}", "dev", "f1") == "not run"


def test_a_table_of_fewer_seeds_leaves_out_the_rest(figures):
    assert figures.of_seeds(2).percent("a-{}", "dev", "f1") == "61.0 ± 1.4"
    assert figures.of_seeds(2).gain("b-{}", "a-{}", "dev", "f1") == "+1.0 (1 of 2 seeds)"


def test_figure_3_plots_only_matched_pairs(script, tmp_path):
    scores = {f"arguments_{part}": 0.65 for part in ("precision", "recall", "f1")}
    (tmp_path / "ablation").mkdir()
    for name in ["phrase-log-loss", "dependency-log-loss", "ablation/approximate-dependency-1"]:
        (tmp_path / f"{name}.json").write_text(json.dumps({"dev": scores}))

    script("pages/write-pages", "--results", tmp_path, "--docs", tmp_path)

    assert (tmp_path / "figure-3.svg").read_text().count('<circle cx="310.0"') == 2


def test_a_gain_pairs_equal_seeds(figures):
    assert figures.gain("b-{}", "a-{}", "dev", "f1") == "+2.0 ± 1.4 (2 of 5 seeds)"


def test_a_change_is_from_the_first_figure_to_the_second(script_module, tmp_path):
    (tmp_path / "c.json").write_text(json.dumps({"float32": 0.61, "int8": 0.603}))

    assert (
        script_module("pages.figures").Figures(tmp_path).change("c", ["float32"], ["int8"])
        == "-0.7"
    )


def test_a_misspelled_metric_is_not_taken_for_a_missing_run(figures):
    with pytest.raises(LookupError, match=r"a-1\.json has no dev > f2"):
        figures.percent("a-{}", "dev", "f2")


def test_the_committed_pages_are_up_to_date(script):
    script("pages/write-pages", "--check")


def test_with_no_results_every_row_says_that_it_was_not_run(script, tmp_path):
    script("pages/write-pages", "--results", tmp_path, "--docs", tmp_path)

    page = (tmp_path / "results.md").read_text()
    assert "| Scaffold, retuned, ensemble | | | not run | 72.0 / 65.0 / 68.3 | not run |" in page
    assert not re.search(r"\*\*\d", page)
    assert (
        "out of date" in script("pages/write-pages", "--check", "--docs", tmp_path, status=1).stderr
    )


def readme_table(root, heading):
    """Its rows as lists of cells, with the head first."""
    section = (root / "README.md").read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
    rows = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("| ")]
    return [[cell.strip(" *") for cell in row] for row in rows]


@pytest.fixture
def results(script_module, root):
    return script_module("pages.figures").Figures(root / "results")


@pytest.mark.parametrize("model", ["fast", "accurate"])
def test_each_of_a_models_figures_in_the_readme_is_its_own(model, results, root):
    head, *rows = readme_table(root, "Which model")

    def figure(label):
        if metric := re.search(r"`(\w+)`", label):
            if "span alone" in label:
                return results.percent(f"{model}/test-from-spans", "parser", metric[1])
            part = "from_raw_text" if "raw text" in label else "evaluate"
            return results.percent(f"{model}/test", part, metric[1])
        if label.startswith("Memory"):
            return results.number(f"speed/{model}", "peak_memory_mb", "checkout")
        return results.number(f"speed/{model}", "sentences_a_second", "checkout")

    assert rows
    assert [row[head.index(f"`{model}`")] for row in rows] == [figure(row[0]) for row in rows]


def test_each_of_a_systems_figures_in_the_readme_is_its_own(results, root):
    head, *rows = readme_table(root, "The papers' systems")
    page = (root / "docs/results.md").read_text()

    assert head[1:] == ["One model", "Paper", "Ensemble", "Paper"]
    of_one_seed = ["paper-baseline", "paper-scaffold", "semafor_arguments"]
    for row, name in zip(rows[4:], of_one_seed, strict=True):
        assert row[1] == results.percent(name, "data/fndata-1.5@test", "arguments_f1")
        assert re.search(rf"\*\*{row[1]}\*\* \| [\d./ ]+ / {row[2]} \|", page)
    for row, name in zip(rows[:4], ["baseline", "scaffold", "dependency", "phrase"], strict=True):
        assert name in row[0] or (name, row[0]) == ("baseline", "SegRNN, retuned")
        for run, (ours, paper) in {"{}": row[1:3], "ensemble-of-5-gold": row[3:5]}.items():
            figure = results.percent(f"{name}-{run}", "data/fndata-1.5@test", "arguments_f1")
            assert figure.split()[0] == ours
            assert re.search(rf"\*\*{figure}\*\* \| [\d./ ]+ / {paper} \|", page)


def test_the_readmes_figures_are_those_of_the_pages(root):
    pages = "".join(
        (root / "docs" / x.name).read_text() for x in root.glob("scripts/pages/templates/*.md")
    )
    headline = re.findall(r"\*\*([\d.,]+)\*\*", (root / "README.md").read_text())

    assert headline
    assert set(headline) <= set(re.findall(r"\*\*([\d.,]+)", pages))
