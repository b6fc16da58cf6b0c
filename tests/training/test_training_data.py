"""What the reader and the loader hand to a model."""

import json
import logging
from collections import Counter

import numpy as np
import pytest

from framesem_allennlp.corpora.training_data import read_sentences
from framesem_allennlp.errors import CorpusError
from framesem_allennlp.files.report import Report
from framesem_allennlp.formats.corpus import read_corpus
from framesem_allennlp.formats.jsonl import write_records
from framesem_allennlp.formats.records import record_from_json
from framesem_allennlp.lexical.vectors import WordVectors
from framesem_allennlp.text.tagger import Tagger
from framesem_allennlp.training.corpus_reader import CorpusReader
from framesem_allennlp.training.data_loader import Helper, MixingDataLoader

RELEASE = "fixtures/framenet"
HELD_OUT = [f"{RELEASE}@dev", f"{RELEASE}@test"]


@pytest.fixture(autouse=True)
def in_the_checkout(root, monkeypatch):
    monkeypatch.chdir(root)


def read(spec, **options):
    return CorpusReader(RELEASE, **options).read_sentences(spec)


def letters(sentence):
    return "".join(filter(str.isalnum, sentence.tokens)).lower()


def jsonl(tmp_path, *frames):
    path = tmp_path / "train.jsonl"
    records = [{"text": "Nora handed it over.", "frames": marked} for marked in frames]
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return str(path)


def test_nothing_that_is_trained_sees_a_dev_or_test_sentence(build, small_config, monkeypatch):
    held_out = {letters(each) for x in HELD_OUT for _, each in read_sentences(x, Report(x))}
    assert held_out & {letters(each) for each in read("fixtures/treebank@trees")}
    tagged, train_tagger = [], Tagger.train

    def spy(sentences, path):
        tagged.extend(sentences)
        train_tagger(tagged, path)

    monkeypatch.setattr(Tagger, "train", spy)

    trainer = build(small_config("scaffold", "exemplars_per_batch: 2"))

    learned = [each["sentences"].metadata for each in trainer.data_loader.iter_instances()]
    kinds = {(each.has_all_targets, each.frames[0].frame is None) for each in learned}
    assert tagged and len(kinds) == 3, "full text, exemplars and trees"
    assert not held_out & {letters(each) for each in (*tagged, *learned)}


def test_the_splits_of_a_treebank_partition_it():
    whole, train, dev = (
        Counter(each.tokens for _, each in read_sentences(f"fixtures/treebank@{x}", Report("")))
        for x in ("trees", "train_trees", "dev_trees")
    )

    assert train + dev == whole and not train & dev


def test_a_tree_gets_a_content_word_as_its_target():
    trees = [each for _, each in read_sentences("fixtures/treebank@trees", Report(""))]

    for tree, instance in zip(trees, read("fixtures/treebank@trees"), strict=True):
        ((start, _),) = instance.frames[0].target
        assert tree.tags[start][:2] in ("NN", "VB", "JJ", "RB")
        assert instance.constituents == tree.constituents


def test_the_scaffold_counts_the_arguments_of_every_frame_of_a_sentence():
    sentence = next(each for each in read(f"{RELEASE}@train") if len(each.frames) > 1)
    spans = {span for f in sentence.frames for each in f.arguments for span in each.spans}

    per_target = [
        x for x in read(f"{RELEASE}@train", per_target=True) if x.tokens == sentence.tokens
    ]

    assert [each.frames[0] for each in per_target] == list(sentence.frames)
    assert all(each.constituents == spans for each in per_target)


def test_exemplars_are_known_to_be_incomplete():
    assert {each.has_all_targets for each in read(f"{RELEASE}@exemplars")} == {False}
    assert {each.has_all_targets for each in read(f"{RELEASE}@train")} == {True}


def test_an_unannotated_sentence_is_no_instance_and_a_missing_unit_is_named(tmp_path):
    (sentence,) = read(jsonl(tmp_path, [], [{"frame": "Giving", "target": [[5, 11]]}], None))

    assert sentence.frames[0].lexical_unit == "hand.v"


@pytest.mark.parametrize(
    ("frames", "message"),
    [
        ([{"frame": "Givng", "target": [[5, 11]]}], r"train.jsonl, line 2: .*'Givng'.*'Giving'"),
        ([{"target": [[5, 11]]}], r"train.jsonl, line 2: .*needs a `frame`"),
        ([{"frame": "Giving", "target": [[5, 99]]}], r"train.jsonl, line 2: .*99"),
        ([], r"train.jsonl has no sentence with a target"),
    ],
)
def test_a_broken_corpus_is_named_with_its_place(tmp_path, frames, message):
    with pytest.raises(CorpusError, match=message):
        read(jsonl(tmp_path, [], frames))


def test_an_undefined_role_is_reported(tmp_path, caplog):
    arguments = [{"role": "Donnor", "spans": [[0, 4]]}]

    with caplog.at_level(logging.WARNING):
        read(jsonl(tmp_path, [{"frame": "Giving", "target": [[5, 11]], "arguments": arguments}]))

    assert "line 1: the frame Giving has no role 'Donnor'" in caplog.text
    assert "'Donor'" in caplog.text


def test_an_epoch_has_each_instance_once_and_a_share_of_the_helper_until_it_retires():
    reader = CorpusReader(RELEASE, per_target=True)
    trees = Helper(reader, "fixtures/treebank@trees", per_batch=3, epochs=2)
    loader = MixingDataLoader(reader, f"{RELEASE}@train", 8, True, {"trees": trees})
    everything = Counter(read(f"{RELEASE}@train", per_target=True))

    epochs = [[batch["sentences"] for batch in loader] for _ in range(3)]

    for batches, share in zip(epochs, (3, 3, 0), strict=True):
        assert len(batches) == len(loader)
        assert Counter(x for batch in batches for x in batch if x.frames[0].frame) == everything
        assert {sum(x.frames[0].frame is None for x in batch) for batch in batches} == {share}
    assert epochs[0] != epochs[1]


def test_the_learning_rate_holds_and_then_falls_to_zero(build, small_config):
    trainer = build(small_config("baseline", "epochs: 4, decay_fraction: 0.5, learning_rate: 1"))
    rates = []

    for epoch in range(5):
        trainer._learning_rate_scheduler.step_batch(epoch * len(trainer.data_loader))
        rates.append(trainer.optimizer.param_groups[0]["lr"])

    assert rates == [1, 1, 1, 0.5, 0]


@pytest.mark.parametrize("size", [2, 100])
@pytest.mark.parametrize("header", ["", "3 2\r\n"])
def test_vectors_of_any_size_survive_storage(tmp_path, size, header):
    table = np.random.default_rng(0).normal(size=(3, size)).round(4)
    lines = [" ".join([word, *map(str, row)]) for word, row in zip("AaÖ", table, strict=True)]
    (tmp_path / "vectors.txt").write_text("\ufeff" + header + " \r\n".join(lines), "utf-8")

    WordVectors.from_text(tmp_path / "vectors.txt").save(tmp_path / "stored")
    vectors = WordVectors.load(tmp_path / "stored")

    assert vectors.rows == {"a": 1, "ö": 2}
    expected = np.stack([np.zeros(size), table[0], table[2]])
    np.testing.assert_allclose(vectors.levels * vectors.scales, expected, atol=0.02)


@pytest.mark.parametrize("line", ["b 1", "b 1 x", "b 1 nan", "b 1 2 3", "b"])
def test_a_broken_line_of_vectors_is_named(tmp_path, line):
    (tmp_path / "vectors.txt").write_text(f"a 1 2\n{line}\n")

    with pytest.raises(CorpusError, match=r"vectors.txt, line 2: expected a word and then 2"):
        WordVectors.from_text(tmp_path / "vectors.txt")


@pytest.mark.parametrize("stage", ["targets", "frames", "arguments"])
def test_fast_learns_from_model_labelled_sentences_but_never_from_dev(
    build, small_config, tmp_path, stage
):
    dev = list(read_corpus(f"{RELEASE}@dev"))
    taught = record_from_json(
        {"text": "Zed handed it over.", "frames": [{"frame": "Giving", "target": [[4, 10]]}]}
    )
    with (tmp_path / "taught.jsonl").open("w", encoding="utf-8") as output:
        write_records([*dev, taught], output)
    path = json.dumps(str(tmp_path / "taught.jsonl"))
    settings = f"model_labelled: {path}, model_labelled_per_batch: 3, exemplars_per_batch: 0"

    for batch in build(small_config(f"fast/{stage}", settings)).data_loader:
        assert [each.tokens[0] for each in batch["sentences"][-3:]] == ["Zed"] * 3


def test_only_an_optional_helper_may_be_missing(tmp_path, caplog):
    reader, path = CorpusReader(RELEASE), str(tmp_path / "train.jsonl")

    def sizes(**options):
        helpers = {"extra": Helper(reader, path, per_batch=2, **options)}
        loader = MixingDataLoader(reader, f"{RELEASE}@train", 1, helpers=helpers)
        return {len(batch["sentences"]) for batch in loader}

    with pytest.raises(CorpusError, match="does not exist"):
        sizes(if_missing={"another.jsonl": "Label some."})
    assert sizes(if_missing={path: "Label some."}) == {1}
    assert f"without {path}. Label some." in caplog.text

    jsonl(tmp_path, [{"target": [[5, 11]], "frame": "Giving"}])
    assert sizes(if_missing={path: "Label some."}) == {3}
    assert Helper(reader, [path], 2, if_missing={path: "Label some."}).instances
