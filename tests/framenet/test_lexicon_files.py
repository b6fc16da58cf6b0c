import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from framesem_allennlp.errors import CorpusError
from framesem_allennlp.files.report import Report
from framesem_allennlp.framenet.lexicon_changes import differences
from framesem_allennlp.framenet.lexicon_files import read_additions, read_lexicon, write_lexicon
from framesem_allennlp.lexicon import Lexeme, LexicalUnit, Lexicon, Relation, Role, RoleConstraints

ROOT = Path(__file__).parents[2]


def test_a_release_gives_frames_roles_units_and_relations():
    report = Report("lexicon")
    lexicon = read_lexicon(ROOT / "fixtures/framenet", report)
    giving = lexicon.frame("Giving")
    assert giving.definition == "A Donor lets a Recipient have a Theme."
    assert giving.roles[0] == Role("Donor", "Core", "Whoever has the Theme at first.")
    assert lexicon.frames_of("pass.v") == ("Giving", "Motion")
    assert lexicon.frame("Activity_stop").lexical_units[0] == LexicalUnit(
        "give up.v", (Lexeme("give", "v"), Lexeme("up", "adv", break_before=True))
    )
    assert lexicon.relations[1] == Relation(
        "Using", "Motion", "Departing", (("Theme", "Theme"), ("Source", "Source"), ("Time", "Time"))
    )
    assert report.kept["lexical units with no file"] == 1


def test_a_trimmed_and_renamed_release_can_still_be_stored(tmp_path):
    release = shutil.copytree(ROOT / "fixtures/framenet", tmp_path / "mine")
    (release / "README.txt").write_text("Welcome to Release 1.7 of the FrameNet data!")
    (release / "frame/Motion.xml").unlink()
    report = Report("lexicon")
    write_lexicon(read_lexicon(release, report), tmp_path / "stored.json")
    assert report.skipped["relations with an undefined frame"] == 1
    assert read_lexicon(tmp_path / "stored.json").name == "FrameNet 1.7"


def test_constraints_on_roles_are_read_and_only_they_need_version_2(tmp_path):
    release = shutil.copytree(ROOT / "fixtures/framenet", tmp_path / "mine")
    write_lexicon(read_lexicon(release), tmp_path / "plain.json")
    giving = release / "frame/Giving.xml"
    pairs = '<requiresFE name="Theme"/><excludesFE name="Recipient"/><excludesFE name="Gone"/>'
    core_set = '<FEcoreSet><memberFE name="Donor"/><memberFE name="Theme"/></FEcoreSet>'
    xml = giving.read_text().replace("</FE>", f"{pairs}</FE>", 1)
    giving.write_text(xml.replace("</frame>", f"{core_set}</frame>"))
    report = Report("lexicon")

    write_lexicon(read_lexicon(release, report), tmp_path / "constrained.json")

    paths = [tmp_path / "plain.json", tmp_path / "constrained.json"]
    plain, constrained = map(read_lexicon, paths)
    assert constrained.frame("Giving").constraints == RoleConstraints(
        core_sets=(("Donor", "Theme"),),
        requires=(("Donor", "Theme"),),
        excludes=(("Donor", "Recipient"),),
    )
    assert report.skipped["constraints on an undefined role"] == 1
    assert [json.loads(path.read_text())["format_version"] for path in paths] == [1, 2]
    assert plain.frames == constrained.frames, "their models can be bundled"


def test_shorthand():
    lexicon = read_lexicon(ROOT / "fixtures/swedish/lexicon.json")
    assert lexicon.is_core("Fika", "Gäst")
    assert not lexicon.is_core("Fika", "Plats")
    assert [unit.lexemes for unit in lexicon.frame("Utlåning").lexical_units] == [
        (Lexeme("hyra", "v"), Lexeme("ut", "v")),
        (Lexeme("låna", "v"), Lexeme("ut", "v", break_before=True)),
    ]


@pytest.mark.parametrize(
    "source", ["fixtures/framenet", "fixtures/swedish/lexicon.json", "data/fndata-1.7"]
)
def test_a_lexicon_round_trips_exactly(tmp_path, source):
    if not (ROOT / source).exists():
        pytest.skip(f"{source} is not here; `framesem download` fetches it")
    lexicon = read_lexicon(ROOT / source)
    write_lexicon(lexicon, tmp_path / "a.json")
    again = read_lexicon(tmp_path / "a.json")
    assert (again.name, again.frames) == (lexicon.name, lexicon.frames)
    assert again.relations == lexicon.relations
    write_lexicon(again, tmp_path / "b.json")
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()


def one_frame(**fields):
    return {"frames": [{"name": "Fika", **fields}]}


def related(**fields):
    relation = {"type": "Using", "parent": "Fika", "child": "Fika", **fields}
    return {**one_frame(roles=["Guest"]), "relations": [relation]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"format_version": 3, "novelty": 1}, "format_version 3.*Upgrade"),
        (
            {"frames": [{"name": "F", "roles": ["A"], "excludes": [["A", "B"]]}]},
            r"excludes\[0\].*not a role",
        ),
        ({"frames": [{"name": "F", "roles": ["A"], "requires": [["A"]]}]}, "list of two roles"),
        ({"frames": [{"name": "F", "roles": ["A"], "core_sets": ["A"]}]}, "list of roles"),
        ({"format_version": True}, "format_version must be from 1 to 2, not true"),
        ({"frames": []}, "at least one frame"),
        ([], "Expected an object"),
        ({"frames": {"Fika": {}}}, "frames must be a list, not an object"),
        ({"frames": [{"roles": []}]}, r"frames\[0\]: The name is missing"),
        ({"frames": [{"name": "A"}, {"name": "A"}]}, "frame 'A' is listed twice"),
        (one_frame(role=[]), r"frames\[0\] \('Fika'\): The key 'role'.*Did you mean 'roles'"),
        (one_frame(roles=["A", {"name": "A"}]), "Fika.*role 'A' is listed twice"),
        (one_frame(lexical_units=["a.v", "a.v"]), r"unit 'a\.v' is listed twice"),
        (one_frame(roles=["A", {"name": "B", "core_type": "x"}]), r"roles\[1\] \('B'\): core_type"),
        (one_frame(roles=["\ud83d"]), "surrogate"),
        (
            one_frame(
                lexical_units=[{"name": "a", "lexemes": [{"lemma": "a", "break_before": 1}]}]
            ),
            r"lexemes\[0\]: break_before must be true or false",
        ),
        (related(child="Fikka"), r"relations\[0\]: 'Fikka' is not a frame.*'Fika'"),
        (related(roles=[["Guest", "Host"]]), "'Host' is not a role of Fika"),
        (related(roles=["Guest"]), "a list of two"),
        (b'{"frames": [{"name": "A", "name": "B"}]}', "'name' is given twice"),
        (b'{"frames": [\n{"name": "A"},]}', "line 2, column"),
        (b'{\n"name": "G\xe4st"}', "line 2: The byte 0xe4 is not UTF-8"),
        pytest.param(b"[" * 200_000, "nested more than 100", id="deep"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, content, message):
    path = tmp_path / "mine.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    with pytest.raises(CorpusError, match=rf"mine\.json.*{message}"):
        read_lexicon(path)


def test_a_file_from_windows(tmp_path):
    original = ROOT / "fixtures/swedish/lexicon.json"
    path = tmp_path / "LEXICON.JSON"
    path.write_bytes(b"\xef\xbb\xbf" + original.read_bytes().replace(b"\n", b"\r\n"))
    assert read_lexicon(path).frames == read_lexicon(original).frames


@pytest.fixture(scope="module")
def village():
    return read_lexicon(ROOT / "fixtures/framenet")


ADDITIONS = """{"frames": [
  {"name": "Giving", "roles": ["Donor", "Fee"], "lexical_units": ["hand.v", "gift.v"]},
  {"name": "Lending",
   "roles": ["Donor", "Loan"],
   "lexical_units": ["lend.v",
                     "loan.v"]}],
 "relations": [
  {"type": "Inheritance", "parent": "Giving", "child": "Lending"}]}"""


def test_additions_join_the_frames_that_are_there_and_may_inherit_from_them(village, tmp_path):
    (tmp_path / "more.json").write_text(ADDITIONS)

    both = read_additions(tmp_path / "more.json", village)

    assert both.frames["Giving"].roles == (*village.frames["Giving"].roles, Role("Fee"))
    assert both.inheritance_of("Lending")[0].roles == (("Donor", "Donor"),)
    assert differences(village, both) == (
        "Only the second has the frame Lending. Only the second has the role Fee in Giving. "
        "Only the second has the lexical unit gift.v in Giving."
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"loan.v"', '"loan"', "line 6: .*'loan' is not a word with its part of speech"),
        ('"loan.v"', '"lend.v"', "line 6: .*listed twice"),
        ('"roles": ["Donor", "Loan"]', '"role": []', "line 4: .*Did you mean 'roles'"),
        ('"parent": "Giving"', '"parent": "Givng"', "line 8: .*Did you mean 'Giving'"),
    ],
)
def test_a_fault_in_additions_is_named_with_its_line(village, tmp_path, old, new, message):
    (tmp_path / "more.json").write_text(ADDITIONS.replace(old, new))

    with pytest.raises(CorpusError, match=message):
        read_additions(tmp_path / "more.json", village)


def test_lexicons_with_the_same_names_may_differ_in_definitions_or_order(village):
    giving = village.frames["Giving"]
    changed = replace(giving, definition="Other.", roles=giving.roles[::-1])
    other = Lexicon(village.name, (village.frames | {"Giving": changed}).values())

    assert differences(village, village) == ""
    assert differences(village, other) == (
        "The order or the core types of the roles differ in the frame Giving. "
        "The definitions differ in the frame Giving."
    )
