import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from framesem_allennlp.lexical.unit_names import guess_unit, infer_unit, unit_suffix
from framesem_allennlp.lexicon import FrameEntry, LexicalUnit, split_unit_name


def whole(text, tags):
    tokens = text.split()
    return tokens, tags and tags.split(), ((0, len(tokens)),)


@pytest.mark.parametrize(
    ("text", "tags", "name"),
    [
        ("Yeeted", "VBD", "yeet.v"),
        ("yeeted", "VVD", "yeet.v"),
        ("yeeted", None, "yeeted"),
        ("found", "VB", "found.v"),
        ("logged off", "VBD RP", "log off.v"),
        ("selfie sticks", "NN NNS", "selfie stick.n"),
        ("points of sale", "NNS IN NN", "point of sale.n"),
        ("fact - checked", "NN HYPH VBD", "fact-check.v"),
        ("whose", "WP$", "whose.pron"),
        ("😀", "-LRB-", "😀.n"),
    ],
)
def test_guess_unit(text, tags, name):
    assert guess_unit(*whole(text, tags)) == name


def test_a_guess_skips_the_gap():
    tokens, tags, _ = whole("logged her off", "VBD PRP RP")
    assert guess_unit(tokens, tags, ((0, 1), (2, 3))) == "log off.v"


def test_other_languages_are_not_lemmatised():
    assert guess_unit(*whole("Hus", "NNS"), inflect=False) == "hus.n"


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=30), st.sampled_from(["VBD", "NNS", "JJR", "RBS"]) | st.text(max_size=4))
def test_any_word_and_tag_get_a_name(word, tag):
    name = guess_unit(["x" + word], [tag], ((0, 1),))
    assert split_unit_name(name)[1] == unit_suffix(tag)


@pytest.mark.parametrize(
    ("text", "tags", "inflect", "name"),
    [
        ("attacks", "VBZ", True, "attack.v"),
        ("attacks", "NNS", True, "attack.n"),
        ("attacked", None, True, "attack.v"),
        ("set upon", "VBD IN", True, "set upon.v"),
        ("ambushed", "VBD", True, "ambush.v"),
        ("Anfaller", None, False, "anfalla.v"),
        ("slog", None, False, "slog"),
    ],
)
def test_infer_unit(text, tags, inflect, name):
    names = ["attack.v", "attack.n", "set upon.v", "anfalla.v"]
    frame = FrameEntry("Attack", (), tuple(map(LexicalUnit.from_name, names)))
    assert infer_unit(*whole(text, tags), frame, inflect=inflect) == name
