"""`accurate` on the words and senses that FrameNet lacks. The sentences are model-written."""

import pytest

import framesem_allennlp
from framesem_allennlp.lexical.open_units import open_unit


@pytest.fixture(scope="module")
def parser(shipped):
    return shipped("accurate")


def targets(parse):
    return {frame.text: frame for frame in parse.frames}


def test_a_wrong_listed_sense_is_avoided_and_the_right_one_is_kept(parser):
    flat = targets(parser("The battery died."))
    crime = targets(parser("He was convicted of assault and battery."))

    assert "Offenses" not in [frame.frame for frame in flat.values()]
    assert crime["battery"].frame == "Offenses"


def test_a_verb_is_not_taken_for_a_preposition_nor_a_name_for_a_word(parser):
    assert targets(parser("Nice phone, I like it a lot."))["like"].lexical_unit == "like.v"
    assert targets(parser("It looks like rain."))["like"].lexical_unit != "like.v"
    assert targets(parser("Yesterday we phoned Chase and Bill.")).keys() == {"Yesterday", "phoned"}


@pytest.mark.parametrize(
    ("text", "word", "name", "argument"),
    [
        ("She texted her sister from the train.", "texted", "Contacting", "her sister"),
        ("The airline refunded the fare.", "refunded", "Repayment", "the fare"),
    ],
)
def test_an_unlisted_verb_gets_a_frame_and_its_arguments(parser, text, word, name, argument):
    frame = targets(parser(text))[word]

    assert (frame.frame, frame.outside_lexicon) == (name, True)
    assert argument in [each.text for each in frame.arguments]
    (listed,) = parser.annotate([framesem_allennlp.annotations.Record(text)], listed_only=True)
    assert word not in targets(listed)


def test_a_split_phrasal_verb_is_found(parser):
    assert targets(parser("They gave the plan up."))["gave up"].lexical_unit == "give up.v"


def test_the_events_of_a_sentence_include_its_event_nouns():
    parser = framesem_allennlp.load("accurate", only="events")

    parse = parser("On Monday two officers praised the rescue in the old harbour.")

    assert list(targets(parse)) == ["praised", "rescue"]


@pytest.mark.parametrize(
    ("word", "lemma"),
    [("fedora", "fedora"), ("myositis", "myositis"), ("usernames", "username"), ("mice", "mouse")],
)
def test_an_unlisted_noun_loses_an_ending_only_if_it_is_a_plural(word, lemma, fast):
    index = fast._stages["targets"].index

    assert open_unit(index, [word], 0, "n") == f"{lemma}.n"
