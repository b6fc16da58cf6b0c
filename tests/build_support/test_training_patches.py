import json
import warnings
from pathlib import Path

import pytest
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.models.archival import load_archive
from allennlp.training import GradientDescentTrainer
from allennlp.training.optimizers import Optimizer
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator


class Killed(BaseException):
    """Stands in for the end of the process."""


def weights(run):
    return load_archive(run / "model.tar.gz").model.state_dict()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"moving_average": {"type": "exponential"}},
        {"learning_rate_scheduler": {"type": "reduce_on_plateau", "verbose": True}},
        {"learning_rate_scheduler": {"type": "multi_step", "milestones": [1, 2]}},
        {"learning_rate_scheduler": {"type": "slanted_triangular"}},
        {"learning_rate_scheduler": {"type": "cosine", "t_initial": 3}},
    ],
    ids=["plain", "average", "plateau", "multi-step", "triangular", "cosine"],
)
@pytest.mark.parametrize("file", ["model_state_e2", "training_state_e2", "best.th"])
def test_a_run_killed_while_saving_recovers_to_the_same_weights(
    config, train, monkeypatch, settings, file
):
    config["trainer"].update(settings)
    expected = weights(train("whole"))
    save = torch.save

    def save_until_killed(state, path):
        path = Path(path)
        if path.name.startswith(file) and (path.parent / "metrics_epoch_1.json").exists():
            path.write_bytes(b"half a file")
            raise Killed
        save(state, path)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(torch, "save", save_until_killed)
        train()

    torch.testing.assert_close(weights(train(recover=True)), expected)


def test_a_run_killed_while_archiving_leaves_no_archive_and_recovers(train, monkeypatch, tmp_path):
    def kill(*arguments, **options):
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr("tarfile.TarFile.add", kill)
        train()

    assert not list((tmp_path / "run").glob("model.tar.gz*"))
    torch.testing.assert_close(weights(train(recover=True)), weights(train("whole")))


@pytest.mark.parametrize("added", ["", "cows###N\tmoo###V\n"], ids=["reordered", "longer"])
def test_recovery_keeps_the_vocabulary_that_the_weights_were_trained_on(train, corpus, added):
    def vocabulary_of(run):
        vocabulary = load_archive(run / "model.tar.gz").model.vocab
        return vocabulary.get_token_to_index_vocabulary("tokens")

    expected = vocabulary_of(train())
    corpus.write_text(added + "".join(reversed(corpus.read_text().splitlines(keepends=True))))

    assert vocabulary_of(train(recover=True)) == expected
    assert vocabulary_of(train("afresh")) != expected


@pytest.mark.parametrize("clipping", ["grad_norm", "grad_clipping"])
def test_sparse_gradients_are_clipped_like_dense_ones(config, train, corpus, clipping):
    # A repeated word gives a sparse gradient two entries for one row.
    corpus.write_text("cats###N\tcats###N\tpurr###V\n")
    config["trainer"].update({"optimizer": {"type": "sgd", "lr": 1.0}, clipping: 0.01})
    dense = weights(train("dense"))
    config["model"]["text_field_embedder"]["token_embedders"]["tokens"]["sparse"] = True

    torch.testing.assert_close(weights(train("sparse")), dense)


def test_training_raises_no_warning_about_mixed_precision(train):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        train()

    assert not [warning for warning in caught if "amp" in str(warning.message)]


def test_a_missing_gpu_is_a_configuration_error():
    with pytest.raises(ConfigurationError, match="GPU"):
        GradientDescentTrainer(None, None, None, cuda_device=99)


def test_huggingface_adamw_is_the_adamw_of_torch():
    def build(**settings):
        parameters = list(torch.nn.Linear(1, 1).named_parameters())
        params = Params({"type": "huggingface_adamw", **settings})
        return Optimizer.from_params(params, model_parameters=parameters)

    assert isinstance(build(), torch.optim.AdamW)
    with pytest.raises(ConfigurationError, match="correct_bias"):
        build(correct_bias=False)


def test_tensorboard_opens_the_curves(config, train):
    config["trainer"]["callbacks"] = [
        {"type": "tensorboard", "summary_interval": 1, "distribution_interval": 2}
    ]
    run = train()

    curve = EventAccumulator(str(run / "log/validation")).Reload().Scalars("validation/loss")
    final_loss = json.loads((run / "metrics.json").read_text())["validation_loss"]
    assert len(curve) == 3
    assert curve[-1].value == pytest.approx(final_loss)


def test_force_replaces_a_run_but_not_the_folder_above_it(train):
    (train("runs/first") / "note").touch()
    run = train("runs/first", force=True)
    assert not (run / "note").exists()

    with pytest.raises(ConfigurationError, match="does not hold a training run"):
        train("runs", force=True)
    assert (run / "model.tar.gz").exists()
