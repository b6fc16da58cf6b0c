"""fast.jsonnet on the fixtures: a small joint model learns from a teacher's labels."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import framesem_allennlp
from framesem_allennlp.errors import ArchiveError, CorpusError
from framesem_allennlp.pipeline.models import load_model
from framesem_allennlp.training.distillation import Teacher
from framesem_allennlp.training.taught_corpus import TaughtReader, read_part, write_part

TEXTS = [
    "Ada devoured the soup .",
    "Before noon , the sailor drifted from the town .",
    "Before dawn , the baker rolled the bread .",
    "The ball rolled down the hill .",
    "Mia handed the gift to Ada .",
]
SENTENCES = [tuple(text.split()) for text in TEXTS]
STATE_SIZE = 8


@pytest.fixture(scope="module")
def taught(open_archive):
    return Teacher(load_model(open_archive), SENTENCES, STATE_SIZE).label([*SENTENCES, ("!",)])


@pytest.fixture(scope="module")
def folder(taught, tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    write_part(folder / "0.json", taught)
    return folder


@pytest.fixture(scope="module")
def student(train, small_config, open_archive, folder):
    """It has no sense data but what the teacher gave."""
    settings = f"teacher: {json.dumps(str(open_archive))}, taught: {json.dumps(str(folder))}"
    settings += f", taught_per_batch: 5, state_size: {STATE_SIZE}, dropout: 0, head_dropout: 0"
    settings += ", temperature: 1, verb_thresholds: { listed: 0.3 }, open_calibration: {}"
    names = ("sentences", "examples", "wordnet", "exemplars")
    unused = {f"data_loader.helpers.{name}.per_batch": 0 for name in names}
    # The fixtures' dev set is so small that it would choose an early epoch.
    return (
        train(small_config("fast", settings), unused | {"validation_data_path": None})
        / "model.tar.gz"
    )


def decisions(parse):
    return [(x.target, x.frame, [(y.role, y.spans) for y in x.arguments]) for x in parse.frames]


def test_the_labels_are_what_the_teacher_parses_in_both_conventions(taught, open_archive):
    listed = framesem_allennlp.load(open_archive, listed_only=True)
    parser = framesem_allennlp.load(open_archive)

    assert [each.tokens for each in taught] == SENTENCES
    for sentence in taught:
        record = {"tokens": list(sentence.tokens)}
        assert [x.frame for x in sentence.listed] == [x.frame for x in listed(record).frames]
        labels = {(x.lexical_unit, x.frame, len(x.arguments)) for x in sentence.frames}
        likely = [x for x in parser(record).frames if x.score > 0.5]
        assert {(x.lexical_unit, x.frame, len(x.arguments)) for x in likely} <= labels
        assert sentence.states.shape == (len(sentence.tokens), STATE_SIZE)
        for frame in sentence.frames:
            chances = sentence.chances[frame.target]
            assert sum(chances.values()) == pytest.approx(1, abs=0.01)
            assert chances[frame.frame] == max(chances.values())
    assert {x.lexical_unit: x.frame for x in taught[2].frames}["roll.v"] == "none"


def test_stored_labels_are_read_back(taught, folder):
    for read, written in zip(read_part(folder / "0.json"), taught, strict=True):
        assert (read.tokens, read.tags) == (written.tokens, written.tags)
        assert (decisions(read), read.chances) == (decisions(written), written.chances)
        assert [(x.target, x.frame) for x in read.listed] == [
            (x.target, x.frame) for x in written.listed
        ]
        np.testing.assert_allclose(read.states, written.states, atol=0.01)


def test_the_student_learns_a_new_word_a_new_sense_and_none_from_its_teacher(student):
    parses = framesem_allennlp.load(student).pipe(TEXTS)
    devoured, drifted, baked, rolled, _ = ({x.text: x.frame for x in y.frames} for y in parses)

    assert (devoured["devoured"], drifted["drifted"]) == ("Ingestion", "Departing")
    assert rolled["rolled"] == "Motion" and "rolled" not in baked


def test_the_student_keeps_to_the_lexicon_when_asked(student):
    parses = list(framesem_allennlp.load(student, listed_only=True).pipe(TEXTS))

    assert not parses[0].frames
    assert {x.text: x.frame for x in parses[1].frames}["drifted"] == "Motion"


def test_the_students_states_predict_the_teachers(student, taught):
    imitation = load_model(student).imitation
    backwards = [replace(each, states=each.states[::-1]) for each in taught]

    with torch.no_grad():
        assert imitation.losses(taught)[0] < imitation.losses(backwards)[0] / 4


def test_batched_equals_single(student):
    parser = framesem_allennlp.load(student)

    assert list(map(decisions, parser.pipe(TEXTS))) == [decisions(parser(x)) for x in TEXTS]


def test_a_teacher_needs_the_open_heads(joint_run):
    with pytest.raises(ArchiveError, match="open heads"):
        Teacher(load_model(joint_run), SENTENCES, STATE_SIZE)


def test_missing_or_damaged_labels_are_named(tmp_path: Path):
    with pytest.raises(CorpusError, match="label-for-student"):
        list(TaughtReader().read(tmp_path))
    (tmp_path / "0.json").write_text("[{")
    with pytest.raises(CorpusError, match=r"0\.json"):
        list(TaughtReader().read(tmp_path))


def test_the_encoder_reads_repeated_words_in_parsing_as_it_does_in_training(student):
    encoder = load_model(student).encoder
    with torch.no_grad():
        parsing = encoder(SENTENCES)
        # Its features stay out of training, so that no word is dropped.
        encoder.training = True
        training = encoder(SENTENCES)

    for row, tokens in enumerate(SENTENCES):
        torch.testing.assert_close(parsing[row, : len(tokens)], training[row, : len(tokens)])
