from pathlib import Path

import pytest

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.files.report import Report
from framesem_allennlp.trees.treebank import MAX_TREE_DEPTH, read_treebank

ROOT = Path(__file__).parents[2]
TREE = "(S (NP-SBJ (PRP We))\n  (VP (VBD left)\n    (NP (DT the) (NN town))))"
SENTENCE = Sentence(
    ("We", "left", "the", "town"),
    tags=("PRP", "VBD", "DT", "NN"),
    constituents=frozenset({(0, 4), (0, 1), (1, 4), (2, 4)}),
    phrases=(("S", 0, 4), ("NP", 0, 1), ("VP", 1, 4), ("NP", 2, 4)),
)
FLAT = " ".join(TREE.split())


@pytest.fixture
def read(tmp_path):
    def read(text, report=None):
        (tmp_path / "trees.mrg").write_bytes(text.encode())
        return list(read_treebank(tmp_path / "trees.mrg", report))

    return read


@pytest.mark.parametrize(
    "text",
    [
        f"{TREE}\n{TREE}",
        f"( {TREE} )\n\n(({TREE}))\n",
        f"(TOP {FLAT})\n(ROOT {FLAT})\n",
        f"{FLAT} {FLAT}",
        f"  {FLAT}\n  {FLAT}",
        f"*x* A notice (1995) *x*\n\n{TREE}\n# second\n{TREE}",
        f"\ufeff{TREE}\n{TREE}".replace("\n", "\r\n"),
        f"{TREE}\n{TREE}".replace("\n", "\r"),
        f"{TREE}\n{TREE}".replace("\n", "\n\n"),
    ],
)
def test_every_layout_gives_the_same_trees(read, text):
    assert read(text) == [SENTENCE, SENTENCE]


def test_traces_and_markup_go_with_the_constituents_they_leave_empty(read):
    report = Report("trees")
    text = (
        "( (CODE <TURN>))\n( (S (NP-SBJ *PRO*-1) (SBAR (-NONE- 0) (S (-NONE- *T*-1))) "
        "(EDITED (CODE <x>) (VB g-)) (VP (VB go) (NP (-NONE- *))) (SU /)))"
    )
    assert read(text, report) == [
        Sentence(
            ("g-", "go"),
            tags=("VB", "VB"),
            constituents=frozenset({(0, 2), (1, 2)}),
            phrases=(("S", 0, 2), ("VP", 1, 2)),
        )
    ]
    assert report.skipped == {"trees with no words": 1}


def test_escapes_are_undone_and_tags_agree(read):
    [sentence] = read(
        r"(X (-LSB- -LSB-) (CD 1\/2) (HYPH -) (IN to) (NNS-4 a) (VBG|NN b) (SYM \) "
        "(NN c\u2009d) (-RRB- -RRB-.))"
    )
    assert sentence.tokens == ("[", "1/2", "-", "to", "a", "b", "\\", "cd", ").")
    assert sentence.tags == ("-LRB-", "CD", ":", "TO", "NNS", "VBG", "SYM", "NN", "-RRB-")


@pytest.mark.parametrize(
    "broken",
    [
        TREE[:-2],
        TREE + ")",
        TREE.replace("We))", "We)))"),
        "\n  (NP (NN lost)))\n",
        "(S We left)",
        "(S (NN))",
        "(S (NN a)) b",
    ],
)
def test_a_broken_tree_costs_no_other(read, caplog, broken):
    report = Report("trees")
    assert read(f"{FLAT}\n{broken}\n{TREE}\n{FLAT}", report) == [SENTENCE] * 3
    assert report.skipped.total() == 1
    assert f"trees.mrg, line {3 if broken[0] == chr(10) else 2}: skipped" in caplog.text


@pytest.mark.parametrize("text", ["", "We left.", "(S (NN a)", "( (CODE <p>))"])
def test_a_file_with_no_usable_tree_is_an_error(read, text):
    with pytest.raises(CorpusError, match=r"trees\.mrg holds no usable tree"):
        read(text)


def test_the_nesting_limit(read):
    def nested(depth):
        return f"{FLAT}\n" + "(X " * depth + "a" + ")" * depth

    assert read(nested(MAX_TREE_DEPTH))[1].tokens == ("a",)
    with pytest.raises(CorpusError, match=r"trees\.mrg, line 2: .*more than 200 levels"):
        read(nested(MAX_TREE_DEPTH + 1))


def test_folders(tmp_path):
    (tmp_path / "LICENSE.txt").write_text("(c) Somebody")
    with pytest.raises(CorpusError, match="holds no treebank file"):
        read_treebank(tmp_path)
    with pytest.raises(CorpusError, match="absent does not exist"):
        read_treebank(tmp_path / "absent")
    (tmp_path / "00").mkdir()
    (tmp_path / "00/WSJ_0001.MRG").write_text(TREE)
    (tmp_path / "00/._WSJ_0001.MRG").write_bytes(b"\0\5")
    assert list(read_treebank(tmp_path)) == [SENTENCE]


@pytest.mark.parametrize(("name", "trees"), [("treebank", 25), ("treebank-dev.mrg", 5)])
def test_the_fixtures(name, trees):
    assert sum(1 for _ in read_treebank(ROOT / "fixtures" / name)) == trees
