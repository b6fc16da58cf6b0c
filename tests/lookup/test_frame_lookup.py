import io
import json
import pickle
import subprocess
import sys
import tarfile

import pytest

from framesem_allennlp import ArchiveError, FramesemError, RecordError
from framesem_allennlp.cli.main import main
from framesem_allennlp.lexical.target_index import TargetIndex
from framesem_allennlp.lookup.searchable_lexicon import SearchableLexicon
from framesem_allennlp.lookup.word_knowledge import WordKnowledge, read_archive
from framesem_allennlp.pipeline import lexicons

OWN = {
    "name": "Kitchen",
    "frames": [
        {
            "name": "Pickling",
            "definition": "A Cook preserves Food in vinegar.\x1b[2J [bold]",
            "roles": ["Cook", {"name": "Jar", "core_type": "Peripheral", "definition": "A pot."}],
            "lexical_units": ["brine.v", "jar.v", "put up.v", "quick-pickle.n"],
        },
        {"name": "Cooking", "roles": ["Cook"], "lexical_units": ["cook.v"]},
    ],
    "relations": [{"type": "Inheritance", "parent": "Cooking", "child": "Pickling"}],
}


@pytest.fixture(scope="module")
def lexicon():
    return lexicons.open_model_lexicon("fast")


@pytest.fixture
def frames(capsys):
    def run(*arguments, status=0):
        assert main(["frames", *map(str, arguments)]) == status
        output = capsys.readouterr()
        return output.err if status else output.out

    return run


@pytest.fixture
def no_lenders(monkeypatch):
    monkeypatch.setattr(lexicons, "SHIPPED", {})


def archive(path, **resources):
    with tarfile.open(path, "w:gz") as tar:
        for name, value in resources.items():
            content = json.dumps(value).encode()
            member = tarfile.TarInfo(f"resources/{name}.json")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return path


def names(results):
    return [result["frame"] for result in results]


@pytest.mark.parametrize(
    ("query", "frame", "unit"),
    [
        ("bought", "Commerce_buy", "buy.v"),
        ("  BOUGHT? ", "Commerce_buy", "buy.v"),
        ("laid off", "Firing", "lay off.v"),
        ("layoffs", "Firing", "lay-off.n"),
        ("criticised", "Judgment_communication", "criticize.v"),
        ("children", "People_by_age", "child.n"),
    ],
)
def test_a_word_is_found_in_any_form(lexicon, query, frame, unit):
    assert unit in {x["frame"]: x["listed_as"] for x in lexicon.search(query)}[frame]


@pytest.mark.parametrize(
    ("query", "frame"),
    [
        ("harm", "Cause_harm"),
        ("healthcare", "Medical_interaction_scenario"),
        ("climate", "Weather"),
        ("buying and selling", "Commerce_sell"),
        ("looking for a job", "Get_a_job"),
    ],
)
def test_a_topic(lexicon, query, frame):
    assert frame in names(lexicon.search(query, limit=3))


def test_frames_that_list_the_word_come_first(lexicon):
    results = lexicon.search("fire.v", limit=None)
    listing = lexicon.frames_of("fire.v")
    assert set(names(results[: len(listing)])) == set(listing)
    assert {unit for result in results for unit in result["listed_as"]} == {"fire.v"}
    scores = [result["score"] for result in results]
    assert scores == sorted(scores, reverse=True) and len(scores) > len(listing)


def test_an_ending_is_not_taken_off_a_listed_form(lexicon):
    assert "hop.v" not in [unit for x in lexicon.search("hoped") for unit in x["listed_as"]]


@pytest.mark.parametrize("query", ["qzxqzx", "???", '"qzx* NEAR("', "\ud800", "\0", "🙂", ".n"])
def test_nothing_is_listed_for_nonsense(lexicon, query):
    assert not any(result["listed_as"] for result in lexicon.search(query))


def test_mistakes(lexicon):
    assert lexicon.search("qzxqzx") == []
    for query, limit in [(" ", 1), (None, 1), ("harm", 0), ("a " * 1000, 1)]:
        with pytest.raises(FramesemError):
            lexicon.search(query, limit=limit)
    with pytest.raises(RecordError, match="Did you mean 'Cause_harm'"):
        lexicon.describe("Cause_harn")


def test_the_parser_has_the_same_lexicon(fast, lexicon):
    assert fast.lexicon.search("harm") == lexicon.search("harm")


def test_the_command_imports_no_model_code(lexicon):
    script = (
        "import sys; from framesem_allennlp.cli.main import main;"
        "main(['frames', 'harm', '--json']);"
        "assert not {'torch', 'spacy', 'allennlp', 'nltk'} & set(sys.modules)"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    expected = {"query": "harm", "kind": "search", "listed": False}
    assert json.loads(output) == {**expected, "frames": lexicon.search("harm")}


def test_a_lexicon_of_your_own(frames, tmp_path, no_lenders):
    path = tmp_path / "own.json"
    path.write_text(json.dumps(OWN))
    for query in ("brined", "jarring", "puts up", "quick pickles"):
        assert "is listed in 1 frame of Kitchen.\n\nPickling" in frames(query, "--lexicon", path)
    assert "is not listed in Kitchen" in (topic := frames("vinegar", "--lexicon", path))
    assert "Pickling" in topic and "\x1b" not in topic
    assert "No frame is near it. Did you mean 'brine.v'" in frames("brinr", "--lexicon", path)
    assert "Did you mean 'Pickling'" in frames("Pick_ling", "--lexicon", path)
    page = " ".join(frames("Pickling+", "--lexicon", path).split())
    assert r"vinegar.\x1b[2J [bold] Core roles Cook Other roles Jar A pot. Words brine.v," in page
    assert page.endswith("Parents Cooking Children (none)")
    (entry,) = json.loads(frames("Cooking", "--json", "--lexicon", path))["frames"]
    assert (entry["parents"], entry["children"]) == ([], ["Pickling"])
    assert json.loads(frames("cooking", "--json", "--lexicon", path))["kind"] == "search"


def test_an_archives_senses_find_words_that_the_lexicon_lacks(frames, tmp_path, no_lenders):
    units = {"ferment.v": {"Pickling": [0.8, 0, 0, 2], "none": [0.2, 0, 0, 0], "X": [1, 0, 0, 0]}}
    plain = archive(tmp_path / "plain.tar.gz", lexicon=OWN)
    taught = archive(tmp_path / "taught.tar.gz", lexicon=OWN, sense_evidence={"units": units})
    assert json.loads(frames("fermented", "--json", "--model", plain))["frames"] == []
    for option in ("--model", "--lexicon"):
        result = json.loads(frames("fermented", "--json", option, taught))
        assert names(result["frames"]) == ["Pickling"] and not result["listed"]

    own, knowledge = read_archive(plain)
    borrowing = SearchableLexicon(own, lambda: knowledge.completed_from([taught]))
    assert names(borrowing.search("ferments")) == ["Pickling"]
    foreign = WordKnowledge(TargetIndex({}, inflect=False))
    assert not foreign.completed_from([taught]).senses


def test_a_lexicon_can_be_pickled_after_a_search(tmp_path, no_lenders):
    lexicon = lexicons.open_lexicon(str(archive(tmp_path / "own.tar.gz", lexicon=OWN)))
    results = lexicon.search("brine")
    assert pickle.loads(pickle.dumps(lexicon)).search("brine") == results != []


def test_bad_archives(frames, tmp_path):
    path = tmp_path / "model.tar.gz"
    assert "There is no model" in frames("harm", "--model", path, status=2)
    assert "holds no lexicon" in frames("harm", "--model", archive(path, other=1), status=2)
    path.write_bytes(archive(path, lexicon=OWN).read_bytes()[:100])
    assert "damaged" in frames("harm", "--model", path, status=2)
    with pytest.raises(ArchiveError, match=r"sense_evidence\.json in the model"):
        read_archive(archive(path, lexicon=OWN, sense_evidence=[]))
