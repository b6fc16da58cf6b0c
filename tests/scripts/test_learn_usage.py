"""scripts/recipes/learn-usage on the fixtures."""

import json
import runpy
import shutil
import sys

import pytest

from framesem_allennlp.analysis import usage, verb_groups

# The fixtures mark no grammatical functions, so an active and a passive are added to them.
EXEMPLARS = {
    "Cooks gave soup .": [("Cooks", "Donor", "Ext", "NP"), ("soup", "Theme", "Obj", "NP")],
    "Tea was given by us .": [("Tea", "Theme", "Ext", "NP"), ("by us", "Donor", "Dep", "PP")],
}


def sentence_xml(text, arguments):
    def layer(name, labels):
        spans = [(text.index(words), len(words), label) for words, label in labels]
        marks = [f'<label start="{at}" end="{at + n - 1}" name="{x}"/>' for at, n, x in spans]
        return f'<layer name="{name}">{"".join(marks)}</layer>'

    layers = layer("Target", [("gave" if "gave" in text else "given", "Target")])
    for place, name in enumerate(("FE", "GF", "PT"), 1):
        layers += layer(name, [(each[0], each[place]) for each in arguments])
    return f"<sentence><text>{text}</text><annotationSet>{layers}</annotationSet></sentence>"


@pytest.fixture
def learned(root, tmp_path, monkeypatch):
    def forget():
        """The script puts the fixtures' irregular verbs in place of FrameNet's."""
        usage.framenet_usage.cache_clear()
        verb_groups._irregular_forms.cache_clear()

    release = shutil.copytree(root / "fixtures/framenet", tmp_path / "framenet")
    sentences = "".join(sentence_xml(*each) for each in EXEMPLARS.items())
    (release / "lu/lu999.xml").write_text(
        '<lexUnit name="give.v" frame="Giving" xmlns="http://framenet.icsi.berkeley.edu">'
        f"<subCorpus>{sentences}</subCorpus></lexUnit>"
    )
    output = tmp_path / "usage.json"
    options = ["--release", str(release), "--output", str(output)]
    monkeypatch.setattr(sys, "argv", ["learn-usage", *options])
    monkeypatch.syspath_prepend(root / "scripts")
    forget()
    try:
        runpy.run_path(str(root / "scripts/recipes/learn-usage"), run_name="__main__")
    finally:
        forget()
    return json.loads(output.read_text())


def test_subjects_and_objects_are_learned_from_the_annotation(learned):
    giving = learned["frames"]["Giving"]["roles"]

    assert learned.keys() == usage.Usage.__annotations__.keys()
    assert len(learned["frames"]) == 8
    assert learned["frames"]["Commerce_buy"]["parents"] == ["Getting"]
    assert "given" in learned["participles"]
    assert "gave" in learned["past_tenses"]
    assert giving == {"Donor": {"v": [2, 0, 0]}, "Theme": {"v": [0, 2, 0]}}
    assert learned["cues"]["passive"]["after by near"] == [1, 0, 0]
