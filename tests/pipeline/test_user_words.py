"""`--words`: a table that adds and silences words, in a model that has never seen it."""

import json

import pytest

import framesem_allennlp
from framesem_allennlp.cli.main import main
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.formats.word_table import read_word_table

TABLE = "word,frame\ntext.v,Contacting\nbattery.n,none\nbank.n,none\nbank.n,Businesses\n"
TABLE += "paper.n,none\nalbeit.scon,Concessive\n"


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("words") / "words.csv"
    path.write_text(TABLE)
    return path


@pytest.fixture(scope="module")
def parser(table):
    return framesem_allennlp.load(words=table)


def frames(parse):
    return {frame.text: frame for frame in parse.frames}


def test_an_added_word_is_found_in_any_form_with_its_arguments(parser, fast):
    text = "Nora texted her brother yesterday."

    frame = frames(parser(text))["texted"]

    assert (frame.frame, frame.lexical_unit, frame.outside_lexicon) == (
        "Contacting",
        "text.v",
        False,
    )
    assert ("Communicator", "Nora") in [(each.role, each.text) for each in frame.arguments]
    assert fast.lexicon.frames_of("text.v") == ()


def test_an_added_verb_is_not_taken_for_the_noun(parser):
    found = frames(parser("She read the text of the treaty."))

    assert "read" in found and "Contacting" not in [frame.frame for frame in found.values()]


def test_a_silenced_word_gets_nothing_unless_it_is_given(parser):
    text = "He was charged with battery."

    assert "battery" not in frames(parser(text))
    assert parser({"text": text, "frames": [{"target": [[20, 27]]}]}).frames[0].frame


def test_none_and_a_frame_together_replace_the_listed_frames(parser):
    assert frames(parser("We sat on the bank of the river."))["bank"].frame == "Businesses"


def test_the_command_and_the_spacy_component_take_the_table(table, capsys):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("framesem", config={"words": str(table), "listed_only": True})
    options = ["--words", str(table), "--listed-only", "--format", "jsonl"]

    assert main(["parse", "--text", "She texted me.", *options]) == 0
    assert json.loads(capsys.readouterr().out)["frames"][0]["frame"] == "Contacting"
    assert nlp("She texted me.")._.frames[0].frame == "Contacting"


def test_a_table_with_no_rows_says_that_it_changes_nothing(fast, tmp_path, caplog):
    (tmp_path / "words.csv").write_text("word,frame\n")

    assert read_word_table(tmp_path / "words.csv", fast.lexicon) == []
    assert "changes no word" in caplog.text


def test_a_table_as_a_spreadsheet_saves_it_reads_the_same(fast, tmp_path):
    path = tmp_path / "words.csv"
    path.write_bytes(
        "\ufeffWord;Note;Frame\r\n Text.V ;new;Contacting \r\n;;\r\nmonday.n;;None\r\n".encode()
    )

    assert read_word_table(path, fast.lexicon) == [("text.v", "Contacting"), ("Monday.n", None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word,frame\ntext,Contacting\n", "line 2: 'text' is not a word with its part of speech"),
        ("word,frame\ntext.v,Contactng\n", "line 2: .*'Contactng'.*Contacting"),
        ("word,frame\ntext.v,\n", "line 2: 'text.v' needs a frame"),
        ("word,sense\ntext.v,Contacting\n", "column named `frame`"),
        ("text.v,Contacting\n", "starts with the row `word,frame`"),
    ],
)
def test_a_mistake_is_named_with_its_line(fast, tmp_path, content, message):
    path = tmp_path / "words.csv"
    path.write_text(content)

    with pytest.raises(CorpusError, match=message):
        read_word_table(path, fast.lexicon)


@pytest.mark.parametrize("unit", ["march.n", "March.n", "CW.n", "cw.n", "straße.n"])
def test_units_that_differ_only_in_case_stay_apart(fast, tmp_path, unit):
    path = tmp_path / "words.csv"
    path.write_text(f"word,frame\n{unit},none\n", encoding="utf-8")

    assert read_word_table(path, fast.lexicon) == [(unit, None)]


def test_none_also_silences_the_senses_that_the_lexicon_names_in_brackets(parser, fast):
    text = "She published a paper on whales."

    assert frames(fast(text))["paper"].lexical_unit.startswith("paper [")
    assert "paper" not in frames(parser(text))


def test_a_word_is_added_though_no_tag_shows_its_part_of_speech(parser):
    assert frames(parser("It works, albeit slowly."))["albeit"].frame == "Concessive"


def test_a_given_target_may_be_an_added_word(parser):
    (frame,) = parser({"text": "They will text me.", "frames": [{"target": [[10, 14]]}]}).frames

    assert (frame.lexical_unit, frame.frame) == ("text.v", "Contacting")
