import pickle

import pytest

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.text.tagger import UNTAGGED, Tagger

# Model-labelled.
CORPUS = 5 * [
    Sentence(tuple(tokens.split()), tags=tuple(tags.split()))
    for tokens, tags in [
        ("The cook handed Nora the book .", "DT NN VBD NNP DT NN ."),
        ("They want to book the room .", "PRP VBP TO VB DT NN ."),
        ("Ada said `` we ca n't cook '' .", "NNP VBD `` PRP MD RB VB '' ."),
        ("They want to cook .", "PRP VBP TO VB ."),
    ]
]


@pytest.fixture
def path(tmp_path):
    Tagger.train(iter(CORPUS), tmp_path / "tagger")
    return tmp_path / "tagger"


@pytest.fixture
def tagger(path):
    return Tagger.load(path)


def test_it_learns_from_context(tagger):
    assert [tagger.tag(each.tokens) for each in CORPUS] == [each.tags for each in CORPUS]
    assert tagger.tags == tuple(sorted({tag for each in CORPUS for tag in each.tags}))


def test_it_normalises_tokens(tagger):
    assert tagger.tag(["Ada", "said", "“", "we", "ca", "n’t", "cook", "”", "."]) == CORPUS[2].tags


@pytest.mark.parametrize("recase", [str.upper, str.title, str.lower])
def test_the_case_of_a_whole_sentence_makes_no_names(tagger, recase):
    assert tagger.tag([recase(token) for token in CORPUS[1].tokens]) == CORPUS[1].tags


@pytest.mark.parametrize("tokens", [[], [""], ["a\0b", "\0"], ["\ud800"], ["x" * 100_000, "😀"]])
def test_any_token_gets_a_known_tag(tagger, tokens):
    tags = tagger.tag(tokens)
    assert len(tags) == len(tokens) and set(tags) <= set(tagger.tags)


def test_training_twice_gives_the_same_bytes(path):
    first = path.read_bytes()
    Tagger.train(CORPUS, path)
    assert path.read_bytes() == first


def test_it_outlives_its_file_and_survives_pickling(tagger, path):
    path.unlink()
    assert pickle.loads(pickle.dumps(tagger)).tag(CORPUS[0].tokens) == CORPUS[0].tags
    assert tagger.tag(CORPUS[0].tokens) == CORPUS[0].tags


def test_data_without_tags_gives_one_tag_and_a_warning(path, caplog):
    Tagger.train([Sentence(("Hon", "gav"))], path)
    assert Tagger.load(path).tag(["Hon", "gav"]) == (UNTAGGED, UNTAGGED)
    assert "No training sentence has tags" in caplog.text


def test_one_short_sentence_is_enough_to_train(path):
    Tagger.train([Sentence(("Hon", "gav"), tags=("PRON", "VERB"))], path)
    tagger = Tagger.load(path)
    assert tagger.tags == ("PRON", "VERB")
    assert len(tagger.tag(["Han", "tog", "den"])) == 3


@pytest.mark.parametrize("kept", [0, 100, -10])
def test_a_cut_file_is_an_error_that_names_it(path, kept):
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(ArchiveError, match=r"tagger.* is missing or damaged"):
        Tagger.load(path)
