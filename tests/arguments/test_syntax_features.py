"""The dependency and phrase configs on the fixtures, from training to every command."""

import json
import logging
import shutil
from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

import framesem_allennlp
from framesem_allennlp.annotations import Dependencies, Frame, Phrase, Sentence
from framesem_allennlp.cli.main import main
from framesem_allennlp.pipeline.models import load_model
from framesem_allennlp.trees.excerpts import excerpt

NORA = Sentence(
    ("Nora", "handed", "the", "ladder", "to", "Bob", "."), (Frame(((1, 2),), "Giving", "hand.v"),)
)
LEFT = Sentence(("We", "left", "."), (Frame(((1, 2),), "Departing", "leave.v"),))
# No file of the fixtures has this sentence.
RECORD = {
    "tokens": ["Ada", "handed", "Bob", "the", "map"],
    "dependencies": {
        "heads": [1, -1, 1, 4, 1],
        "labels": ["nsubj", "ROOT", "dative", "det", "dobj"],
    },
    "phrases": ["(S (NP (NNP Ada)) (VP (VBD handed) (NP (NNP Bob)) (NP (DT the) (NN map))))"],
    "frames": [
        {
            "target": [[4, 10]],
            "frame": "Giving",
            "arguments": [{"role": "Donor", "spans": [[0, 3]]}],
        }
    ],
}


@pytest.fixture(autouse=True)
def beside_the_fixtures(root, monkeypatch):
    monkeypatch.chdir(root)


@pytest.fixture(scope="module", params=["dependency", "phrase"])
def variant(request):
    return request.param


@pytest.fixture(scope="module")
def archive(variant, train, small_config):
    return train(small_config(variant)) / "model.tar.gz"


@pytest.fixture(scope="module")
def model(archive):
    return load_model(archive)


def flat(sentence, label):
    """The sentence with a parse that says nothing."""
    count = len(sentence.tokens)
    arcs = Dependencies((-1,) * count, (label or "ROOT",) * count)
    return replace(sentence, dependencies=arcs, phrases=(Phrase(label or "S", 0, count),))


def test_it_learns_the_fixtures(archive):
    metrics = json.loads((archive.parent / "metrics.json").read_text())

    assert metrics["best_validation_arguments_f1"] > 0.7


def test_the_parse_changes_the_scores_and_prunes_no_span(model):
    parsed, unparsed = (model.score([each]).segments for each in (NORA, flat(NORA, None)))

    assert len(parsed) == len(unparsed) == 7 * 8 // 2
    assert not parsed.allclose(unparsed, atol=0.01) and parsed.min() > -100


def test_batched_equals_single_and_the_plain_path(model, monkeypatch):
    def together(kernels):
        monkeypatch.setenv("FRAMESEM_KERNELS", kernels)
        return model.score([LEFT, NORA, LEFT]).segments[:, :2]

    alone = torch.cat([model.score([each]).segments[:, :2] for each in (LEFT, NORA, LEFT)])

    assert_close(together(""), alone, atol=1e-4, rtol=0)
    assert_close(together("exact"), together("plain"), atol=1e-4, rtol=0)


def test_the_path_lstm_reads_each_distinct_path_once(model, variant):
    counts = []
    hook = model.syntax.path_lstm.register_forward_hook(lambda *x: counts.append(len(x[-1])))

    model.score([NORA])
    model.score([NORA, NORA])

    hook.remove()
    # A dependency path holds its row's own token vectors. A phrase path holds only labels.
    assert counts == {"dependency": [7, 14], "phrase": [7, 7]}[variant]


def test_labels_of_another_scheme_get_one_warning(archive, caplog):
    model = load_model(archive)

    with caplog.at_level(logging.WARNING):
        model.annotate([flat(NORA, "obl"), flat(LEFT, "obl")])

    assert caplog.text.count("'obl', which the model was not trained with") == 1


def test_parse_takes_a_records_own_parse_and_fails_only_the_bad_record(archive, tmp_path):
    other_tokens = RECORD | {"tokens": ["Ada", "handed", "Bob", "the", "map", "."]}
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    unparsed = {key: RECORD[key] for key in ("tokens", "frames")}
    source.write_text("".join(json.dumps(x) + "\n" for x in (other_tokens, unparsed, RECORD)))

    assert main(["parse", str(source), "--model", str(archive), "-o", str(output)]) == 1

    bad, missing, good = map(json.loads, output.read_text().splitlines())
    assert "No parse in" in missing["error"] and missing["line"] == 2
    assert "exactly these tokens" in bad["error"]
    assert good["frames"][0]["arguments"][0]["text"] == "Ada"
    assert good["phrases"] == RECORD["phrases"]


def test_a_long_sentence_is_parsed_in_windows_of_its_parse(model):
    count = 100
    starts = range(0, 3 * count, 3)
    long = Sentence(
        LEFT.tokens * count,
        tuple(replace(LEFT.frames[0], target=((x + 1, x + 2),)) for x in (0, 150, 297)),
        dependencies=Dependencies(
            tuple(head for x in starts for head in (x + 1, 1 if x else -1, x + 1)),
            ("nsubj", "ROOT", "punct") * count,
        ),
        phrases=(Phrase("S", 0, 3 * count), *(Phrase("NP", x, x + 1) for x in starts)),
    )
    in_window = replace(LEFT.frames[0], target=((158, 159),))

    (parsed,) = model.annotate([long])

    (last_window,) = model.annotate([replace(excerpt(long, 140, 300), frames=(in_window,))])
    assert [frame.target for frame in parsed.frames] == [frame.target for frame in long.frames]
    found, expected = (x.frames[-1].arguments for x in (parsed, last_window))
    assert found and [x.score for x in found] == pytest.approx(
        [x.score for x in expected], abs=1e-4
    )


def test_an_ensemble_in_a_bundle_parses_as_its_member(archive, archives, tmp_path):
    member = shutil.copy(archive, tmp_path)
    ensemble, bundle = str(tmp_path / "ensemble.tar.gz"), str(tmp_path / "bundle.tar.gz")

    assert main(["ensemble", member, "-o", ensemble]) == 0
    assert main(["bundle", str(archives["frames"]), ensemble, "-o", bundle]) == 0

    expected, found = (framesem_allennlp.load(x)(RECORD).frames[0] for x in (member, bundle))
    assert [(x.role, x.spans) for x in found.arguments] == [
        (x.role, x.spans) for x in expected.arguments
    ]


def test_training_needs_no_parser_when_the_records_bring_their_parses(
    variant, build, small_config, tmp_path
):
    corpus = tmp_path / "own.jsonl"
    corpus.write_text(json.dumps(RECORD))
    parsers = "dependency_parser+: { files: [] }, phrase_parser+: { files: [] }"
    settings = f"{parsers}, train: '{corpus}', dev: self.train, held_out: [], tagger_data: []"

    trainer = build(small_config(variant, settings))

    labels = {"dependency": ["nsubj", "dobj"], "phrase": ["NP", "VP"]}[variant]
    assert len(set(trainer.model.syntax.label_ids(labels))) == 2
    assert trainer.model(next(iter(trainer.data_loader))["sentences"])["loss"].isfinite()


def test_the_features_combine_with_the_scaffold(variant, build, small_config):
    trainer = build(small_config(variant, "scaffold: true, tagger_data: []"))

    assert trainer.model(next(iter(trainer.data_loader))["sentences"])["loss"].isfinite()
