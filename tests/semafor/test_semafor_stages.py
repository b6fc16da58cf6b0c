"""SEMAFOR's three models, trained from the shipped configs on the fixtures."""

import json
import math
import shutil
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import torch
from allennlp.models import load_archive
from torch.testing import assert_close

from framesem_allennlp.annotations import Argument, Dependencies, Frame, Sentence
from framesem_allennlp.cli.main import main
from framesem_allennlp.errors import FramesemError, RecordError
from framesem_allennlp.lexicon import split_unit_name
from framesem_allennlp.pipeline.cascade import gold_input
from framesem_allennlp.pipeline.models import load_model
from framesem_allennlp.semafor.hashing import hashed, hashed_rows
from framesem_allennlp.semafor.metrics import LemmaMetrics
from framesem_allennlp.semafor.prototypes import (
    SAME_LEMMA,
    SAME_UNIT,
    frame_traits,
    link_features,
)
from framesem_allennlp.stages.stage import STAGES
from framesem_allennlp.training.corpus_reader import CorpusReader

SMALL = "hash_bits: 16, learning_rate: 0.3, epochs: 4"
NORA = ("Nora", "handed", "the", "ladder", "to", "Bob", ".")
TREE = Dependencies(
    (1, -1, 3, 1, 1, 4, 1), ("nsubj", "ROOT", "det", "dobj", "prep", "pobj", "punct")
)
HANDED = Frame(((1, 2),), "Giving", "hand.v")


def nora(*frames):
    return Sentence(NORA, frames, dependencies=TREE)


@pytest.fixture(scope="module")
def semafor(train, small_config, root, tmp_path_factory):
    """The WordNet that they were trained with is gone, so the archive must hold its own."""
    wordnet = shutil.copytree(root / "fixtures/wordnet", tmp_path_factory.mktemp("gone") / "dict")
    settings = f"{SMALL}, wordnet: {json.dumps(str(wordnet))}"
    runs = {name: train(small_config(f"semafor_{name}", settings)) for name in STAGES}
    shutil.rmtree(wordnet)
    return {name: run / "model.tar.gz" for name, run in runs.items()}


@pytest.fixture(scope="module")
def models(semafor):
    return {name: load_model(archive) for name, archive in semafor.items()}


@pytest.fixture(scope="module")
def dev(root):
    release = root / "fixtures/framenet"
    return CorpusReader(str(release)).read_sentences(f"{release}@dev")


@pytest.fixture(autouse=True)
def where_the_parses_are(root, monkeypatch):
    monkeypatch.chdir(root)


@pytest.mark.parametrize(
    ("name", "metric"),
    [("targets", "targets_f1"), ("frames", "frame_accuracy"), ("arguments", "arguments_f1")],
)
def test_a_reloaded_stage_scores_what_it_learnt(name, metric, semafor, models, dev):
    trained = json.loads((semafor[name].parent / "metrics.json").read_text())
    models[name].get_metrics(reset=True)

    models[name](dev)

    found = models[name].get_metrics(reset=True)
    assert found[metric] > 0.7
    assert found == pytest.approx({key: trained[f"best_validation_{key}"] for key in found})


@pytest.mark.parametrize("name", STAGES)
def test_a_batch_with_its_gold_gives_what_single_sentences_do_without(name, models, dev):
    together = models[name](dev)["predicted"]

    alone = [models[name].annotate([each])[0] for each in gold_input(name, dev)]

    assert _flat(together) == pytest.approx(_flat(alone), abs=1e-5)


@pytest.mark.parametrize("name", STAGES)
@pytest.mark.parametrize(
    "sentence",
    [
        Sentence(("Hm",), (replace(HANDED, target=((0, 1),), lexical_unit="hm.v"),)),
        nora(replace(HANDED, arguments=(Argument("Theme", ((3, 5),)),))),
        nora(replace(HANDED, arguments=(Argument("Theme", ((0, 1), (2, 4))),))),
        nora(replace(HANDED, arguments=(Argument("Undefined", ((0, 1),)),))),
        nora(replace(HANDED, target=((1, 2), (4, 5)), lexical_unit="hand to")),
    ],
    ids=["one token", "no candidate", "two pieces", "undefined role", "target with a gap"],
)
def test_odd_sentences_give_a_finite_loss_and_gradients(name, sentence, models):
    tree = sentence.dependencies or Dependencies((-1,), ("ROOT",))

    loss = models[name]([replace(sentence, dependencies=tree)])["loss"]

    assert 0 <= loss < 1e4
    assert all(x.isfinite().all() for x in torch.autograd.grad(loss, [*models[name].parameters()]))


@pytest.mark.parametrize("unit", ["hand.v", "pass.v", "devour.v", "gift.n", "give.n", "yeet.v"])
def test_a_frames_score_is_the_sum_over_each_of_its_prototypes(unit, semafor):
    model = load_model(semafor["frames"]).double()
    torch.manual_seed(0)
    for weights in model.parameters():
        torch.nn.init.normal_(weights, std=0.3)
    sentence = nora(Frame(((1, 2),), None, unit))
    (target,) = model.features([sentence])
    lemma, suffix = split_unit_name(unit)

    def dot(weights, features, label):
        return weights.vector[(features[0].astype(np.int64) + label) % len(weights.vector)].sum()

    def score(number, name, prototype):
        """theta . g(f, l, t, x)"""
        relations = set(model.wordnet.relatives(unit).get(prototype, ()))
        if split_unit_name(prototype)[0] == lemma:
            relations = {SAME_UNIT} if prototype == unit else relations | {SAME_LEMMA}
        links = link_features(relations, suffix, split_unit_name(prototype)[1] == suffix)
        traits = [x for frame, x in frame_traits(model.lexicon) if frame == number]
        labels = [number, *(len(model.lexicon.frames) + trait for trait in traits)]
        return (
            dot(model.link_weights, hashed_rows([links]), 0)
            + sum(dot(model.general_weights, target.general, label) for label in labels)
            + dot(model.lexical_weights, target.lexical, hashed(name)) * (prototype == unit)
        )

    found = model.score([sentence])

    for number, (name, frame) in enumerate(model.lexicon.frames.items()):
        terms = {x: score(number, name, x) for x in ("", *(x.name for x in frame.lexical_units))}
        others = [term for prototype, term in terms.items() if prototype != unit]
        expected = [torch.stack(x).logsumexp(0) for x in ([*terms.values()], others)]
        assert_close([x[0, number] for x in found], expected, atol=1e-6, rtol=0)


def test_wordnet_gives_an_unseen_lemma_the_frame_of_its_relatives(models):
    units = {"devour.v": "Ingestion", "float.v": "Motion", "remark.v": "Statement"}
    assert not any(map(models["frames"].lexicon.frames_of, units))
    # No dependents, so that the context does not speak for a frame.
    flat = Dependencies((-1,), ("ROOT",))
    inputs = [Sentence(("it",), (Frame(((0, 1),), None, x),), dependencies=flat) for x in units]

    found = models["frames"].annotate(inputs)

    assert [each.frames[0].frame for each in found] == list(units.values())


def test_seen_and_unseen_lemmas_are_scored_apart(models):
    metrics = LemmaMetrics(models["frames"].lexicon, seen={"hand.v"})

    def sentence(*names):
        unseen = (Frame(((x, x + 1),), name, "acquire.v") for x, name in enumerate(names, 3))
        return [nora(HANDED, *unseen)]

    metrics.add(
        gold=sentence("Commerce_buy", "Getting"),
        predicted=sentence("Getting", "Getting"),
        withheld=sentence("Getting", "Ingestion"),
    )

    # Commerce_buy inherits from Getting, which earns 0.8.
    assert metrics.get_metric(reset=True) == pytest.approx(
        {
            **{"seen_lemma_exact": 1, "seen_lemma_partial": 1},
            **{"unseen_lemma_exact": 0.5, "unseen_lemma_partial": 0.9},
            **{"withheld_lemma_exact": 0, "withheld_lemma_partial": 0.4},
            "unseen_lemma_share": 2 / 3,
        }
    )


def test_a_lemma_is_seen_if_a_training_target_had_it(models):
    models["frames"].get_metrics(reset=True)

    models["frames"]([nora(HANDED, Frame(((3, 4),), "Ingestion", "devour.v"))])

    assert models["frames"].get_metrics(reset=True)["unseen_lemma_share"] == 0.5


def test_the_argument_loss_is_each_roles_own_likelihood(models):
    model = models["arguments"]
    gold = (Argument("Donor", ((0, 1),)), Argument("Theme", ((3, 5),)))
    sentence = nora(replace(HANDED, arguments=gold))
    scores = model.score([sentence])
    (spans,), (choices,) = scores
    roles = [role.name for role in model.lexicon.frame("Giving").roles]
    # "ladder to" is no candidate, so the Theme should stay empty.
    rows = [1 + spans.index((0, 1)) if role == "Donor" else 0 for role in roles]
    chances = [choices[row, x].exp() / choices[:, x].exp().sum() for x, row in enumerate(rows)]
    model.get_metrics(reset=True)

    loss = model([sentence])["loss"]

    assert loss.item() == pytest.approx(-sum(math.log(x.item()) for x in chances), abs=1e-4)
    assert model.get_metrics(reset=True)["candidate_recall"] == 0.5


@pytest.mark.parametrize("decoder", ["independent", "joint"])
def test_an_override_chooses_the_decoder_and_both_are_measured(decoder, semafor, dev):
    overrides = {"model.decoder": decoder, "model.empty_penalty": 50}
    model = load_archive(semafor["arguments"], overrides=overrides).model.eval()

    frames = [frame for each in model(dev)["predicted"] for frame in each.frames]

    pairs = [(x.spans[0], y.spans[0]) for f in frames for x, y in combinations(f.arguments, 2)]
    assert any(x[0] < y[1] and y[0] < x[1] for x, y in pairs) == (decoder == "independent")
    found = model.get_metrics()
    assert found["independent_arguments_f1"] != found["joint_arguments_f1"]
    assert found["arguments_f1"] == found[f"{decoder}_arguments_f1"]


@pytest.mark.parametrize("replaced", [STAGES, *zip(STAGES)], ids="+".join)
def test_any_stage_can_stand_in_within_a_bundle(replaced, semafor, archives, tmp_path):
    parts = [str((semafor if name in replaced else archives)[name]) for name in STAGES]
    bundle, texts, parses = (str(tmp_path / x) for x in ("all.tar.gz", "in.txt", "out.jsonl"))
    (tmp_path / "in.txt").write_text("Nora handed the ladder to Bob.\n\n")

    assert main(["bundle", *parts, "-o", bundle]) == 0
    assert main(["parse", texts, "--model", bundle, "-o", parses]) == 0

    record, blank = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    (frame,) = record["frames"]
    assert (frame["frame"], frame["text"], blank["frames"]) == ("Giving", "handed", [])
    assert {x["role"]: x["text"] for x in frame["arguments"]} == {
        "Donor": "Nora",
        "Theme": "the ladder",
        "Recipient": "to Bob",
    }


@pytest.mark.parametrize("name", STAGES)
def test_an_ensemble_of_one_is_its_member(name, semafor, models, dev, tmp_path):
    inputs = gold_input(name, dev)

    assert main(["ensemble", str(semafor[name]), "-o", str(tmp_path / "one.tar.gz")]) == 0

    found = load_model(tmp_path / "one.tar.gz").annotate(inputs)
    assert _flat(found) == pytest.approx(_flat(models[name].annotate(inputs)))


@pytest.mark.parametrize(
    ("name", "setting", "message"),
    [
        ("frames", "wordnet: 'nowhere'", "nowhere holds no WordNet.*setup-syntax"),
        ("arguments", "dependency_parser: {type: 'spacy', pipeline: 'xx_none'}", "setup-syntax"),
    ],
)
def test_training_says_what_is_missing(name, setting, message, build, small_config):
    with pytest.raises(FramesemError, match=message):
        build(small_config(f"semafor_{name}", setting))


@pytest.mark.parametrize("name", ["frames", "arguments"])
def test_a_sentence_longer_than_a_window_is_annotated_as_its_clauses_are(name, models):
    starts = range(0, 30 * len(NORA), len(NORA))
    heads = tuple(head if head < 0 else head + start for start in starts for head in TREE.heads)
    frames = tuple(replace(HANDED, target=((start + 1, start + 2),)) for start in starts)
    long = Sentence(NORA * 30, frames, dependencies=Dependencies(heads, TREE.labels * 30))

    (found,) = models[name].annotate(gold_input(name, [long]))

    assert [frame.frame for frame in found.frames] == ["Giving"] * 30
    for start, frame in zip(starts, found.frames, strict=True):
        theme = Argument("Theme", ((start + 2, start + 4),))
        assert name == "frames" or theme in [Argument(x.role, x.spans) for x in frame.arguments]


def test_a_sentence_with_no_parse_says_how_to_give_one(models):
    with pytest.raises(RecordError, match="give `tokens` and `dependencies`"):
        models["arguments"].annotate([Sentence(("Zed", "handed", "it"), (HANDED,))])


def _flat(sentences):
    flat = {}
    for number, sentence in enumerate(sentences):
        for frame in sentence.frames:
            key = (number, frame.target, frame.lexical_unit, frame.frame)
            flat[key] = frame.score or 0
            flat |= {(*key, each.role, each.spans): each.score for each in frame.arguments}
    assert flat
    return flat
