"""docs/python-reference.md says what the code does, and the pages' examples run."""

import dataclasses
import inspect
import re
import shutil
import sys
from types import SimpleNamespace

import pytest

import framesem_allennlp
from framesem_allennlp.cli.main import main


@pytest.fixture(scope="module")
def sections(page):
    return {name.strip("`"): x for name, x in page("python-reference.md").sections().items()}


def calls_in(section):
    text = " ".join("".join(section.blocks("")).split())
    return dict(re.findall(r"([\w.]+)(\(.*?\))", text))


def plain_signature(function):
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature(
        [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    )


def test_each_public_name_has_a_section(sections):
    assert sorted(sections) == sorted(framesem_allennlp.__all__)


@pytest.mark.parametrize("name", framesem_allennlp.__all__)
def test_a_section_has_the_signatures_arguments_and_attributes_of_the_code(name, sections, fast):
    public = getattr(framesem_allennlp, name)
    calls = calls_in(sections[name])
    expected = set(getattr(public, "_fields", ()))
    if dataclasses.is_dataclass(public):
        expected = {field.name for field in dataclasses.fields(public)}

    for path, shown in calls.items():
        # A parser's lexicon is not on its class.
        found = SimpleNamespace(**{name: fast if name == "Parser" else public})
        for part in path.split("."):
            found = getattr(found, part)
        assert shown == str(plain_signature(found))
        expected |= set(plain_signature(found).parameters)
    assert name in calls or not inspect.isfunction(public)
    assert set(sections[name].rows()) == expected


def test_the_spacy_component_takes_every_argument_of_load():
    from framesem_allennlp.spacy_component import make_component

    arguments = set(inspect.signature(make_component).parameters) - {"nlp", "name", "spans_key"}

    assert arguments == set(inspect.signature(framesem_allennlp.load).parameters)


def test_the_examples_of_the_guide_run(page, capsys):
    names = {}
    for code in page("python.md").blocks("python"):
        exec(code, names)

    assert "Giving is evoked by handed\n   Donor Nora ((0, 4),)" in capsys.readouterr().out
    assert "The waiter" in names["table"]["doer"].tolist()
    assert names["metrics"]["end_to_end_framed_recall"] == 1


@pytest.mark.parametrize(("number", "part"), [(0, "WordLength"), (1, "Chain")])
def test_the_example_components_train_and_load_without_trust(
    number, part, page, root, train, tmp_path, monkeypatch, request, capsys
):
    manual = page("extending.md")
    for name in ("fixtures/experiment.jsonnet", "fixtures/small.libsonnet"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(root / name, tmp_path / name)
    shutil.copytree(root / "training_config", tmp_path / "training_config")
    (tmp_path / "my_parts.py").write_text("\n".join(manual.blocks("python")))
    (tmp_path / "mine.jsonnet").write_text(manual.blocks("jsonnet")[number])
    monkeypatch.syspath_prepend(tmp_path)
    request.addfinalizer(lambda: sys.modules.pop("my_parts", None))

    archive = train(tmp_path / "mine.jsonnet", '{"trainer.num_epochs": 1}') / "model.tar.gz"
    del sys.modules["my_parts"]
    capsys.readouterr()

    assert f"my_parts.{part}" in archive.with_name("config.json").read_text()
    assert main(["parse", str(root / "fixtures/input.jsonl"), "--model", str(archive)]) == 0
    assert capsys.readouterr().out.count('"arguments"') >= 4
