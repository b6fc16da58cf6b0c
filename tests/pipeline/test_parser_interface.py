"""The parser's rules for records, and the stages that it runs or borrows."""

import dataclasses
import itertools
import json
import logging
import subprocess
import sys

import pytest

import framesem_allennlp
from framesem_allennlp import ArchiveError, FramesemError, RecordError
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.formats.records import record_from_json
from framesem_allennlp.training.bundling import write_bundle

TEXT = "Nora handed the ladder to Bob."
GOLD = {
    "id": 7,
    "text": TEXT,
    "topic": {"kept": [None]},
    "frames": [
        {
            "frame": "Motion",
            "target": [[16, 22]],
            "note": "mine",
            "arguments": [{"role": "Theme", "spans": [[1, 2]]}],
        }
    ],
}


@pytest.fixture(scope="module")
def parser(bundle):
    return framesem_allennlp.load(bundle)


def test_importing_the_package_loads_nothing_heavy():
    program = "import framesem_allennlp, sys; print(*sys.modules)"

    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()

    assert not {"allennlp", "torch", "spacy", "numpy"} & set(modules)
    assert all(getattr(framesem_allennlp, name) for name in framesem_allennlp.__all__)


def test_results_are_typed_and_immutable_and_a_notebook_draws_them(parser):
    parse = parser(TEXT)

    assert isinstance(parse, framesem_allennlp.Parse)
    assert parse.frames[0].arguments[0].role == "Donor"
    assert "Donor" in parse._repr_html_()
    with pytest.raises(dataclasses.FrozenInstanceError):
        parse.frames[0].frame = "Motion"


def test_given_targets_frames_and_unknown_keys_stay_and_arguments_are_new(parser):
    output = parser(GOLD).to_json()

    (frame,) = output["frames"]
    assert (output["id"], output["topic"]) == (7, {"kept": [None]})
    assert (frame["frame"], frame["target"], frame["note"]) == ("Motion", [[16, 22]], "mine")
    assert "score" not in frame and "N" not in output["tokens"]
    assert [[1, 2]] not in [each["spans"] for each in frame["arguments"]]


def test_keep_drops_annotation_first(parser):
    given = {"text": TEXT, "frames": [{"frame": "Motion", "target": [[5, 11]]}]}

    assert parser(given).frames[0].frame == "Motion"
    assert parser(given, keep="targets").frames[0].frame == "Giving"
    assert parser(GOLD, keep="nothing").frames == parser(TEXT).frames
    with pytest.raises(FramesemError, match="nothing, targets, frames"):
        parser(TEXT, keep="all")


def test_named_and_unnamed_targets_mix_in_any_order(parser):
    frames = [
        {"target": [[16, 22]], "frame": "Motion"},
        {"target": [[5, 11]]},
        {"target": [[0, 4]], "lexical_unit": "buy.v"},
    ]

    parse = parser({"text": TEXT, "frames": frames})

    assert [frame.frame for frame in parse.frames] == ["Motion", "Giving", "Commerce_buy"]


def test_an_empty_list_of_frames_means_no_targets(parser):
    assert parser({"text": TEXT, "frames": []}).frames == ()


def test_tokens_alone_and_the_key_sentence_are_input(parser):
    parse = parser({"tokens": ["Nora", "handed", "the ladder", "to", "Bob", ".", "Hm"]})

    assert parse.text == "Nora handed the ladder to Bob . Hm"
    assert len(parse.tokens) == 7 and len(parse.sentences) == 1
    assert parser({"sentence": TEXT}) == parser(TEXT)


def test_output_is_valid_input_and_gives_itself(parser):
    parse = parser(f"{TEXT} The cook gave the plan up.")

    assert len(parse.frames) == 2
    assert parser(json.loads(json.dumps(parse.to_json()))) == parse == parser(parse)


def test_pipe_is_lazy_and_in_order(parser):
    endless = ({"id": number, "text": TEXT} for number in itertools.count())

    parses = itertools.islice(parser.pipe(endless, batch_size=4), 10)

    assert [parse.extra["id"] for parse in parses] == list(range(10))
    assert next(endless)["id"] == 12


def test_pipe_gives_what_came_before_a_bad_item(parser):
    parses = parser.pipe([TEXT, None, TEXT])

    assert next(parses).frames
    with pytest.raises(RecordError, match="index 1"):
        next(parses)
    with pytest.raises(FramesemError, match="many texts"):
        next(parser.pipe(TEXT))


def test_an_input_that_breaks_off_loses_nothing_before_the_break(parser):
    def source():
        yield record_from_json({"text": TEXT})
        raise CorpusError("The file is cut.")

    results = parser.annotate(source())

    assert next(results).frames
    with pytest.raises(CorpusError):
        next(results)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": TEXT, "frames": [{"frame": "Givin", "target": [[5, 11]]}]}, "mean 'Giving'"),
        ({"text": TEXT, "frames": [{"target": [[5, 99]]}]}, r"\[5, 99\].*30"),
        ({"text": "a" * 1_000_001}, "1,000,000"),
    ],
)
def test_a_bad_record_says_what_is_wrong(parser, record, message):
    with pytest.raises(RecordError, match=message):
        parser(record)


def test_an_archive_leaves_later_stages_empty(archives):
    (frame,) = framesem_allennlp.load(archives["targets"])(TEXT).frames

    assert (frame.lexical_unit, frame.frame, frame.arguments) == ("hand.v", None, ())


def test_fast_lends_earlier_stages_within_the_archives_lexicon(archives, fast, caplog):
    parser = framesem_allennlp.load(archives["arguments"])
    given = {"text": TEXT, "frames": [{"frame": "Giving", "target": [[5, 11]]}]}
    unlisted = {"text": "He moseyed down the road.", "frames": [{"target": [[3, 10]]}]}

    with caplog.at_level(logging.WARNING):
        parser(given)
        assert not caplog.records
        parse = parser(f"{TEXT} The president signed a treaty.")
        unknown = parser(unlisted)

    assert [(frame.frame, len(frame.arguments)) for frame in parse.frames] == [("Giving", 3)]
    assert fast(unlisted).frames[0].frame not in parser.lexicon.frames
    assert unknown.frames[0].frame == "Motion"
    assert caplog.text.count("bundled `fast` model") == 1


def test_own_frames_train_and_parse_with_no_berkeley_xml(swedish, tmp_path):
    write_bundle(swedish, tmp_path / "swedish.tar.gz")
    parser = framesem_allennlp.load(tmp_path / "swedish.tar.gz")

    (frame,) = parser({"tokens": ["Örjan", "fikar", "i", "parken", "."]}).frames

    assert (frame.frame, frame.lexical_unit) == ("Fika", "fika.v")
    assert {x.role: x.text for x in frame.arguments} == {"Gäst": "Örjan", "Plats": "i parken"}


def test_fast_does_not_stand_in_for_another_lexicon(swedish):
    with pytest.raises(RecordError, match=r"does not find targets.*Vardag.*framesem bundle"):
        framesem_allennlp.load(swedish[2])("Åsa fikar.")


def test_stages_of_different_lexicons_are_not_bundled(swedish, archives, tmp_path):
    with pytest.raises(ArchiveError, match="different lexicons"):
        write_bundle([swedish[1], archives["arguments"]], tmp_path / "out.tar.gz")


def test_an_earlier_parse_keeps_its_scores_and_gets_one_notice(bundle, caplog):
    parser = framesem_allennlp.load(bundle)
    earlier = {"text": TEXT, "frames": [{"frame": "Motion", "target": [[5, 11]], "score": 0.25}]}

    parser(GOLD), parser(earlier, keep="targets"), parser(earlier, keep="nothing")
    assert "--keep nothing" not in caplog.text
    parses = list(parser.pipe([earlier, earlier]))

    assert [parse.frames[0].score for parse in parses] == [0.25, 0.25]
    assert caplog.text.count("--keep nothing") == 1


def test_a_dataframe_is_refused_and_its_column_is_parsed(parser):
    table = pytest.importorskip("pandas").DataFrame({"id": [1], "text": [TEXT]})

    with pytest.raises(FramesemError, match="Pass its column"):
        list(parser.pipe(table))
    assert [parse.text for parse in parser.pipe(table.text)] == [TEXT]


@pytest.mark.parametrize("dtype", [object, "str", "string"], ids=["None", "NaN", "NA"])
def test_an_empty_cell_is_a_missing_text(parser, dtype):
    column = pytest.importorskip("pandas").Series([TEXT, None], dtype=dtype)

    with pytest.raises(RecordError, match="index 1: The text is missing"):
        list(parser.pipe(column))
