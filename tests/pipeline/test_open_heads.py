"""accurate-open.jsonnet on the fixtures: frames beyond the lexicon, and none."""

import json
import shutil
import tarfile

import numpy as np
import pytest
import torch
from allennlp.common.checks import ConfigurationError
from torch.testing import assert_close

import framesem_allennlp
from framesem_allennlp.annotations import Frame, Sentence
from framesem_allennlp.encoders.pretrained_encoder import PretrainedEncoder
from framesem_allennlp.frames.evidence_scorer import as_if_unseen
from framesem_allennlp.pipeline.models import load_model
from framesem_allennlp.pipeline.predictor import RecordPredictor
from framesem_allennlp.pipeline.shipped import SHIPPED
from framesem_allennlp.stages.target_rows import TargetRows

DEVOURED = "Ada devoured the soup."
DRIFTED = "Before noon, the sailor drifted from the town."
ROLLED = "Before dawn, the baker rolled the bread."
TEXTS = [DEVOURED, DRIFTED, "Omar gave the plan up.", "Mia handed the gift to Ada.", "", "42 !"]


@pytest.fixture(scope="module")
def archive(open_archive):
    return open_archive


@pytest.fixture(scope="module")
def parser(archive):
    return framesem_allennlp.load(archive)


def found(parse):
    return {frame.text: frame.frame for frame in parse.frames}


def test_a_word_that_the_lexicon_lacks_gets_its_frame(parser):
    (frame,) = parser(DEVOURED).frames

    assert (frame.text, frame.lexical_unit, frame.frame) == ("devoured", "devour.v", "Ingestion")
    assert frame.outside_lexicon and not frame.unlisted_sense


def test_a_sense_that_the_lexicon_lacks_is_marked_and_read_back(parser):
    parse = parser(DRIFTED)
    (frame,) = [each for each in parse.to_json()["frames"] if each["text"] == "drifted"]

    assert (frame["frame"], frame["unlisted_sense"]) == ("Departing", True)
    assert "outside_lexicon" not in frame
    assert any(each.unlisted_sense for each in parser(parse.to_json()).frames)


def test_the_same_word_evokes_a_frame_or_none_by_its_context(parser):
    assert found(parser("The ball rolled down the hill.")).get("rolled") == "Motion"
    assert "rolled" not in found(parser(ROLLED))


def test_a_given_target_always_gets_a_frame_whose_score_says_how_well_it_fits(parser):
    (frame,) = parser({"text": ROLLED, "frames": [{"target": [[23, 29]]}]}).frames

    assert frame.lexical_unit == "roll.v" and frame.score < 0.25


def test_a_split_phrasal_verb_is_one_target(parser):
    (frame,) = parser("Omar gave the plan up.").frames

    assert (frame.lexical_unit, frame.target) == ("give up.v", ((5, 9), (19, 21)))


def test_listed_only_keeps_to_the_lexicon_and_to_the_earlier_runs_targets(archive, joint_run):
    listed = framesem_allennlp.load(archive, listed_only=True)
    earlier = framesem_allennlp.load(joint_run / "model.tar.gz")

    for one, other in zip(listed.pipe(TEXTS), earlier.pipe(TEXTS), strict=True):
        assert [x.target for x in one.frames] == [x.target for x in other.frames]
        assert all(x.frame in listed.lexicon.frames_of(x.lexical_unit) for x in one.frames)
    assert found(listed(DRIFTED))["drifted"] == "Motion"


def test_lent_to_another_archive_it_keeps_to_that_ones_lexicon(archive, archives, monkeypatch):
    monkeypatch.setitem(SHIPPED, "fast", archive)
    borrower = framesem_allennlp.load(archives["arguments"])
    listed = framesem_allennlp.load(archive, listed_only=True)

    parses = list(borrower.pipe(TEXTS))

    assert list(map(found, parses)) == list(map(found, listed.pipe(TEXTS)))
    assert parses[0].frames == () and parses[3].frames[0].arguments


def test_batched_equals_single_and_long_sentences_stay_open(parser):
    assert list(map(found, parser.pipe(TEXTS))) == [found(parser(text)) for text in TEXTS]
    long = parser({"tokens": ["Ada", "devoured", "the", "soup", "."] * 50})
    assert any(frame.outside_lexicon for frame in long.frames)


def test_the_users_words_win_over_what_was_learned(archive, tmp_path):
    table = tmp_path / "words.csv"
    table.write_text("word,frame\ndevour.v,Getting\ngive up.v,none\n")

    parser = framesem_allennlp.load(archive, words=table)

    assert found(parser(DEVOURED))["devoured"] == "Getting"
    assert "Activity_stop" not in found(parser("Omar gave the plan up.")).values()


def test_no_weight_of_the_frame_head_belongs_to_a_unit(archive):
    head = load_model(archive).stages()["frames"]

    assert not any(isinstance(part, torch.nn.Embedding) for part in head.modules())


def test_training_does_not_see_a_targets_own_use_among_its_clues(archive):
    head = load_model(archive).stages()["frames"]
    target = Frame(((1, 2),), "Ingestion", "devour.v")
    rows = TargetRows([Sentence(("Ada", "devoured"), (target,), labelling="open")])
    clues = head._find_clues(rows)

    gold = head._gold(rows.frames)

    seen = clues.values - as_if_unseen(clues, gold, hiding=0, kept=np.array([False])).values

    assert seen.sum() == 1 and clues.frames[seen.any(axis=1)] == gold
    assert (as_if_unseen(clues, gold, hiding=1, kept=np.array([True])).values == clues.values).all()


def test_the_archive_needs_neither_the_earlier_run_nor_the_cache(archive, tmp_path):
    with tarfile.open(archive) as packed:
        packed.extractall(tmp_path / "run", filter="data")
    config = json.loads((tmp_path / "run/config.json").read_text())
    config["model"]["initializer"] = {"archive": "gone", "encoder_cache": str(tmp_path / "cache")}
    config["model"]["resources"]["sense_evidence"] = config["vocabulary"]["directory"] = "gone"
    (tmp_path / "run/config.json").write_text(json.dumps(config))
    moved = shutil.make_archive(tmp_path / "moved", "gztar", tmp_path / "run")

    assert found(framesem_allennlp.load(moved)(DEVOURED)) == {"devoured": "Ingestion"}
    assert not (tmp_path / "cache").exists()


def test_allennlp_predict_takes_the_same_choices(archive, tmp_path):
    table = tmp_path / "words.csv"
    table.write_text("word,frame\ndrift.v,none\ndrift.v,Giving\n")
    predictor = RecordPredictor(load_model(archive), None, listed_only=True, words=str(table))

    devoured, drifted = predictor.predict_batch_json([{"text": DEVOURED}, {"text": DRIFTED}])

    assert devoured["frames"] == []
    assert {x["text"]: x["frame"] for x in drifted["frames"]}["drifted"] == "Giving"


def test_an_earlier_run_of_other_sizes_is_refused(build, small_config):
    with pytest.raises(ConfigurationError, match="Keep the earlier sizes"):
        build(small_config("accurate-open", "hidden_size: 8"))


def test_lower_layers_and_the_cache_give_the_encoders_own_states(tiny_encoder, tmp_path):
    sentences = [("nora", "handed", "it"), ("we", "ate")]
    plain = PretrainedEncoder(str(tiny_encoder(layers=2))).eval()
    wide = PretrainedEncoder(str(tiny_encoder(layers=2)), lower_layers=[1]).eval()
    is_token = torch.from_numpy(np.arange(3) < [[3], [2]])
    expected = wide(sentences)[is_token]
    plain.transformer.set_attn_implementation("sdpa")
    ids = plain._tokenizer("nora handed it", return_tensors="pt")
    first_layer = plain.transformer(**ids, output_hidden_states=True).hidden_states[1]

    assert_close(expected[:, :32], plain(sentences)[is_token])
    assert_close(expected[0, 32:], first_layer[0, 1])
    wide.freeze(tmp_path)
    wide(sentences[:1]), wide(sentences)
    wide._encode = None
    assert_close(wide(sentences)[is_token], expected, atol=0.005, rtol=0)
    plain.freeze(tmp_path)
    assert len(list(tmp_path.glob("*.sqlite"))) == 2
