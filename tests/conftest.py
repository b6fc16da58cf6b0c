"""Models trained once on the fixtures, and ways to build and run more."""

import json
import logging
import runpy
import string
import subprocess
import sys
from contextlib import chdir
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """Gives the folder of a random BERT that knows the fixtures' words, and reads 32 pieces."""

    @cache
    def write(seed=0, layers=1):
        import torch
        from transformers import BertConfig, BertModel, BertTokenizer

        words = [line.split()[0] for line in (ROOT / "fixtures/vectors.txt").open(encoding="utf-8")]
        letters = [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase]
        pieces = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *words])
        config = BertConfig(
            vocab_size=len(pieces),
            hidden_size=32,
            num_hidden_layers=layers,
            num_attention_heads=2,
            intermediate_size=32,
            max_position_embeddings=34,
        )
        folder = tmp_path_factory.mktemp("encoder")
        BertTokenizer({piece: id_ for id_, piece in enumerate(pieces)}).save_pretrained(folder)
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            BertModel(config).save_pretrained(folder)
        return folder

    return write


@pytest.fixture(scope="session")
def small_config(tmp_path_factory, tiny_encoder, request):
    """Writes a shipped config as it is on the fixtures, with more settings in Jsonnet."""

    def write(name, settings=""):
        path = tmp_path_factory.mktemp("config") / "config.jsonnet"
        parts = [ROOT / "training_config" / f"{name}.jsonnet", ROOT / "fixtures/small.libsonnet"]
        imports = " + ".join(f"(import {json.dumps(str(part))})" for part in parts)
        if name.startswith("accurate") or name == "fast":
            encoders = (
                f"encoder: {json.dumps(str(tiny_encoder()))}, definition_encoder: self.encoder"
            )
            imports += f" + {{ settings+: {{ {encoders}, adapter_rank: 4 }} }}"
        if name in ("accurate-open", "accurate-arguments"):
            is_second = name == "accurate-open"
            earlier = request.getfixturevalue("joint_run" if is_second else "open_archive")
            later = {
                "earlier_run": str(earlier / "model.tar.gz" if is_second else earlier),
                "teaching": str(request.getfixturevalue("teaching_data")),
                "encoder_cache": str(tmp_path_factory.mktemp("states")),
                "lower_layers": [],
                "sense_size": 32 if is_second else 64,
            }
            imports += f" + {{ settings+: {json.dumps(later)} }}"
        if name == "scaffold-more-trees":
            imports += " + { settings+: { more_trees: self.train_trees } }"
        if name == "fast":
            student = {
                "teacher": None,
                "taught": None,
                "teaching": str(request.getfixturevalue("teaching_data")),
                "encoder_size": 32,
                "sense_size": 32,
                "word_min_count": 1,
            }
            imports += f" + {{ settings+: {json.dumps(student)} }}"
        path.write_text(f"{imports} + {{ settings+: {{ {settings} }} }}")
        return path

    return write


@pytest.fixture(scope="session")
def train(tmp_path_factory):
    """Trains a config file in this process, and gives the run's folder."""
    from allennlp.commands.train import train_model_from_file

    from framesem_allennlp import plugin  # noqa: F401

    def run(config, overrides=""):
        folder = tmp_path_factory.mktemp("run")
        # AllenNLP takes over the process's logging, and never hands it back.
        logger = logging.getLogger()
        handlers, level = list(logger.handlers), logger.level
        try:
            with chdir(ROOT):
                train_model_from_file(config, folder, overrides=overrides)
        finally:
            logger.handlers = handlers
            logger.setLevel(level)
        return folder

    return run


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Builds a config file's model, loaders and trainer, without training."""
    from allennlp.commands.train import TrainModel
    from allennlp.common import Params
    from allennlp.common.util import prepare_environment

    from framesem_allennlp import plugin  # noqa: F401

    def run(config, overrides=""):
        params = Params.from_file(config, overrides)
        prepare_environment(params)
        params.pop("include_in_archive")
        params["trainer"].pop("callbacks")
        folder = str(tmp_path_factory.mktemp("built"))
        with chdir(ROOT):
            return TrainModel.from_params(params, serialization_dir=folder, local_rank=0).trainer

    return run


@pytest.fixture(scope="session")
def archives(train, small_config):
    configs = {"targets": "target_id", "frames": "frame_id", "arguments": "scaffold"}
    return {stage: train(small_config(name)) / "model.tar.gz" for stage, name in configs.items()}


@pytest.fixture(scope="session")
def joint_run(train, small_config):
    return train(small_config("accurate", "scaffold: true, exemplars_per_batch: 2"))


@pytest.fixture(scope="session")
def open_archive(train, small_config):
    settings = "dropout: 0, hiding: 0.02, epochs: 12, learning_rate: 0.02, sense_size: 64"
    thresholds = "{ listed: 0.3, new_sense: 0.5, new_word: 0.6 }"
    settings += f", exemplars_per_batch: 2, verb_thresholds: {thresholds}"
    # The config's own values are tuned for the shipped model, and move whenever that is retrained.
    settings += ", other_thresholds: { listed: 0.7, new_sense: 0.55, new_word: 0.7 }"
    settings += ", temperature: 1.6, listed_bonus: 0.5, open_calibration: {}"
    # A random encoder of 32 channels can learn the classes of only a few sentences' words.
    no_trees = {"data_loader.helpers.trees.per_batch": 0}
    return train(small_config("accurate-open", settings), no_trees) / "model.tar.gz"


@pytest.fixture(scope="session")
def teaching_data(tmp_path_factory):
    """The folder that scripts/recipes/write-teaching-data makes of the fixtures."""
    folder = tmp_path_factory.mktemp("teaching")
    options = ["--data", "fixtures", "--release", "fixtures/framenet"]
    options += ["--teaching", "fixtures/teaching", "--output", str(folder)]
    with pytest.MonkeyPatch.context() as patch, chdir(ROOT):
        patch.setattr(sys, "argv", ["write-teaching-data", *options])
        patch.syspath_prepend(ROOT / "scripts/recipes")
        runpy.run_path("scripts/recipes/write-teaching-data", run_name="__main__")
    return folder


@pytest.fixture(scope="session")
def bundle(archives, tmp_path_factory):
    from framesem_allennlp.cli.main import main

    path = tmp_path_factory.mktemp("bundle") / "bundle.tar.gz"
    assert main(["bundle", *map(str, archives.values()), "-o", str(path)]) == 0
    return path


@pytest.fixture(scope="session")
def shipped():
    """Loads a shipped model once. `accurate` downloads its encoder, the first time."""
    import framesem_allennlp

    return cache(framesem_allennlp.load)


@pytest.fixture(scope="session")
def fast(shipped):
    return shipped("fast")


@pytest.fixture(scope="session")
def command():
    """Runs an installed command as a subprocess, and checks its exit status."""

    def run(name, *arguments, status=0, cwd=ROOT, **options):
        program = Path(sys.executable).parent / name
        result = subprocess.run(
            [program, *map(str, arguments)], cwd=cwd, capture_output=True, text=True, **options
        )
        assert result.returncode == status, result.stdout[-2000:] + result.stderr[-3000:]
        assert "Traceback" not in result.stderr
        return result

    return run
