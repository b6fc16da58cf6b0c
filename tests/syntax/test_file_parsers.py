"""CoNLL-U and bracket files, and what all parsers share."""

import pytest

from framesem_allennlp.annotations import Dependencies, Phrase, Sentence
from framesem_allennlp.errors import ArchiveError, CorpusError, RecordError
from framesem_allennlp.syntax.file_parsers import BracketFiles, ConlluFiles
from framesem_allennlp.trees.excerpts import excerpt

WORDS = Sentence(("We", "did", "n't", "("))
ARCS = Dependencies((1, -1, 1, 1), ("nsubj", "root", "neg", "punct"))
ROWS = ["1 We 2 nsubj", "2-3 didn't _ _", "2 did 0 root", "3 n’t 2 neg", "4 -LRB- 2 punct"]


@pytest.fixture
def conllu(tmp_path):
    def make(rows, **options):
        lines = ["{}\t{}\t_\t_\t_\t_\t{}\t{}\t_\t_".format(*row.split()) for row in rows]
        (tmp_path / "own.conllu").write_text("\n".join(["# sent_id = 1", *lines]), "utf-8")
        return ConlluFiles([str(tmp_path / "own.conllu")], **options)

    return make


@pytest.fixture
def brackets(tmp_path):
    path = tmp_path / "own.mrg"
    path.write_text("(ROOT (S (NP (PRP We)) (VP (VBD did) (RB n't)) (-LRB- -LRB-)))")
    return BracketFiles([str(path)])


def test_a_parse_is_found_by_its_normalised_tokens(conllu, brackets):
    parser = conllu(ROWS)

    assert parser.dependencies([WORDS]) == [ARCS]
    assert brackets.phrases([WORDS]) == [(("S", 0, 4), ("NP", 0, 1), ("VP", 1, 3))]
    assert parser.labels == ("neg", "nsubj", "punct", "root")
    assert brackets.labels == ("NP", "S", "VP")


def test_a_window_gets_its_share_of_the_whole_sentences_parse(conllu, brackets):
    window = excerpt(WORDS, 2, 4)

    assert conllu(ROWS).dependencies([window]) == [Dependencies((-1, -1), ("neg", "punct"))]
    assert brackets.phrases([window]) == [(Phrase("S", 0, 2), Phrase("VP", 0, 1))]


def test_a_sentences_own_parse_comes_first(conllu):
    given = Dependencies((-1, 0, 1, 2), ("dep",) * 4)
    sentences = [Sentence(WORDS.tokens, dependencies=given), WORDS]

    assert conllu(ROWS).dependencies(sentences) == [given, ARCS]


@pytest.mark.parametrize(
    ("tokens", "message"),
    [
        (("We", "didn't", "("), "other tokens: 'did' where the sentence has \"didn't\""),
        (("Hello",), "No parse in .* has the tokens 'Hello'. Add one, or give `tokens` and"),
    ],
)
def test_a_sentence_with_no_parse_says_what_to_do(conllu, brackets, tokens, message):
    for parse in (conllu(ROWS).dependencies, brackets.phrases):
        with pytest.raises(RecordError, match=message):
            parse([Sentence(tokens)])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["1 a 0 root", "2 b 3 x", "3 c 2 x"], "line 3: the heads form a cycle.*IDs 2, 3"),
        (["1 a 2 x"], "line 2: the HEAD is '2'"),
        (["1 a 0 root", "1 b 0 root"], "line 3: the ID is '1', and should be 2"),
        ([], "holds no sentence"),
    ],
)
def test_a_bad_conllu_file_names_the_line(conllu, rows, message):
    with pytest.raises(CorpusError, match=message):
        conllu(rows)


def test_an_archive_keeps_its_labels_and_refuses_another_version(conllu, tmp_path, monkeypatch):
    run = {"serialization_dir": str(tmp_path / "run")}
    trained = conllu(ROWS, **run)
    monkeypatch.setattr(ConlluFiles, "find_version", lambda _: "2.0")

    loaded = conllu(["1 a 0 other"], **run)

    assert loaded.labels == trained.labels
    assert loaded.dependencies([Sentence(WORDS.tokens, dependencies=ARCS)]) == [ARCS]
    with pytest.raises(ArchiveError, match=r"but CoNLL-U files 2\.0 is installed"):
        loaded.dependencies([WORDS])
