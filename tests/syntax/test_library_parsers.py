"""spaCy and benepar. Tests that need an optional package skip without it."""

import json
import subprocess
import sys
from importlib.util import find_spec

import pytest
import torch

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.errors import FramesemError
from framesem_allennlp.formats.corpus import read_corpus
from framesem_allennlp.syntax import benepar_parser
from framesem_allennlp.syntax.benepar_parser import BeneparParser
from framesem_allennlp.syntax.spacy_parser import SpacyParser
from framesem_allennlp.training.benepar_training import train_benepar
from framesem_allennlp.trees.bracket_scores import bracket_scores
from framesem_allennlp.trees.treebank import read_treebank


def needs(package):
    return pytest.mark.skipif(not find_spec(package), reason="run scripts/setup-syntax")


def test_a_missing_model_says_what_to_run():
    with pytest.raises(FramesemError, match=r"not installed\. Run scripts/setup-syntax"):
        SpacyParser("xx_absent")
    with pytest.raises(FramesemError, match="scripts/recipes/train-phrase-parser"):
        BeneparParser("absent")


def test_a_missing_library_says_what_to_run(monkeypatch):
    monkeypatch.setitem(sys.modules, "benepar", None)

    with (
        pytest.raises(FramesemError, match=r"needs benepar.*scripts/setup-syntax"),
        benepar_parser.benepar_library(),
    ):
        pass


@needs("en_core_web_sm")
def test_spacy_parses_exactly_our_tokens_as_one_sentence():
    parser = SpacyParser("en_core_web_sm")
    texts = ["Nora handed the step-ladder to Bob .", "We left . They stayed ."]

    nora, two = parser.dependencies([Sentence(tuple(text.split())) for text in texts])

    assert nora.heads == (1, -1, 3, 1, 1, 4, 1)
    assert nora.labels[:4] == ("nsubj", "ROOT", "det", "dobj")
    assert two.heads.count(-1) == 1 and set(two.labels) <= set(parser.labels)


@pytest.fixture(scope="module")
def trees(root):
    return list(read_treebank(root / "fixtures/treebank"))


@pytest.fixture(scope="module")
def benepar_model(trees, tmp_path_factory):
    """Trained on the fixtures, from a tiny encoder with random weights."""
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("benepar")
    words = sorted({token.lower() for tree in trees for token in tree.tokens})
    pieces = {
        x: id_ for id_, x in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])
    }
    BertTokenizer(vocab=pieces).save_pretrained(folder / "encoder")
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    torch.manual_seed(1)
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    BertModel(config).save_pretrained(folder / "encoder")
    train_benepar(trees[:6], folder / "model", encoder=str(folder / "encoder"), epochs=60)
    return str(folder / "model")


@needs("benepar")
def test_benepar_learns_its_trees_and_leaves_the_random_numbers_alone(benepar_model, trees):
    state = torch.get_rng_state()

    parses = BeneparParser(benepar_model).phrases([Sentence(tree.tokens) for tree in trees[:6]])

    assert bracket_scores(trees[:6], parses)["brackets_f1"] > 0.8
    assert torch.get_rng_state().equal(state)


@needs("benepar")
def test_benepars_trees_of_exemplars_and_text_make_a_treebank(benepar_model, root, tmp_path):
    release, text, output = root / "fixtures/framenet", tmp_path / "a.jsonl", tmp_path / "a.trees"
    held_out = next(record for record in read_corpus(f"{release}@test") if len(record.tokens) > 4)
    texts = ["We left (at last) today.", held_out.text]
    text.write_text("".join(json.dumps({"text": each}) + "\n" for each in texts))
    options = ["--release", release, "--text", text, "--parser", benepar_model]
    options += ["--tagger-data", f"{root}/fixtures/treebank@trees"]

    subprocess.run([root / "scripts/recipes/parse-for-scaffold", output, *options], check=True)

    written = {tree.tokens: tree.phrases for tree in read_treebank(output)}
    tokens = ("We", "left", "(", "at", "last", ")", "today", ".")
    assert [written[tokens]] == BeneparParser(benepar_model).phrases([Sentence(tokens)])
    assert len(written) > 1 and held_out.tokens not in written


@needs("benepar")
def test_a_models_errors_are_sorted_by_benepars_phrases(benepar_model, archives, root, tmp_path):
    corpus = f"{root}/fixtures/framenet@dev"
    command = [root / "scripts/recipes/sort-argument-errors", "x", archives["arguments"]]

    subprocess.run(
        [*command, "--corpus", corpus, "--parser", benepar_model], cwd=tmp_path, check=True
    )

    shares = json.loads((tmp_path / "results/x.json").read_text())[corpus]
    assert 0 < shares["right"] < 1 and sum(shares.values()) == pytest.approx(1, abs=1e-4)


@needs("benepar")
def test_benepar_parses_a_long_sentence_in_parts(benepar_model, trees, monkeypatch):
    tokens = trees[0].tokens
    monkeypatch.setattr(benepar_parser, "_MAX_WORDS", len(tokens))

    once, twice = BeneparParser(benepar_model).phrases([Sentence(tokens), Sentence(tokens * 2)])

    shifted = tuple((label, start + len(tokens), end + len(tokens)) for label, start, end in once)
    assert once and twice == once + shifted


@needs("benepar")
def test_benepar_keeps_its_place_among_words_with_no_piece_or_very_many(benepar_model):
    tokens = ("\N{REPLACEMENT CHARACTER}", *["." * 1000] * 14, "\N{COMBINING ACUTE ACCENT}")

    (parse,) = BeneparParser(benepar_model).phrases([Sentence(tokens)])

    assert max(phrase.end for phrase in parse) == len(tokens)
