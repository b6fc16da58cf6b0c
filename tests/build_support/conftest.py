"""A tiny experiment made only of AllenNLP's own parts, so that the patches are tested alone."""

import json
import logging
import sys

import pytest
from allennlp.commands.train import train_model
from allennlp.common import Params


@pytest.fixture(autouse=True)
def restore_logging():
    """AllenNLP's commands take over logging and the exception hook for the whole process."""
    root = logging.getLogger()
    before = root.handlers[:], root.level, sys.excepthook
    yield
    root.handlers[:], level, sys.excepthook = before
    root.setLevel(level)


@pytest.fixture
def corpus(tmp_path):
    path = tmp_path / "tagged.tsv"
    path.write_text("cats###N\tpurr###V\ndogs###N\tbark###V\nbirds###N\tsing###V\n")
    return path


@pytest.fixture
def config(corpus):
    return {
        "dataset_reader": {"type": "sequence_tagging", "token_delimiter": "\t"},
        "train_data_path": str(corpus),
        "validation_data_path": str(corpus),
        "model": {
            "type": "simple_tagger",
            "text_field_embedder": {"token_embedders": {"tokens": {"embedding_dim": 4}}},
            "encoder": {"type": "pass_through", "input_dim": 4},
        },
        "data_loader": {"batch_size": 2},
        "trainer": {"num_epochs": 3, "cuda_device": -1, "optimizer": {"type": "adam", "lr": 0.1}},
    }


@pytest.fixture
def train(config, tmp_path):
    """Trains `config`, as it stands at the call, and returns the run's folder."""

    def train(name="run", **options):
        train_model(Params(json.loads(json.dumps(config))), tmp_path / name, **options)
        return tmp_path / name

    return train


@pytest.fixture
def archive(train):
    return train() / "model.tar.gz"
