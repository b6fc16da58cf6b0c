import subprocess
import sys

import pytest
from allennlp.common import Params
from allennlp.common.plugins import discover_plugins
from allennlp.common.push_to_hf import push_to_hf
from allennlp.common.util import sanitize
from allennlp.data.fields import TextField
from allennlp.data.image_loader import TorchImageLoader
from allennlp.nn.parallel import DdpAccelerator
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from spacy.tokens import Doc
from spacy.vocab import Vocab

HEAVY = {
    *("boto3", "cached_path", "fairscale", "h5py", "huggingface_hub", "lmdb", "nltk", "scipy"),
    *("sklearn", "spacy", "tensorboardX", "torchvision", "transformers", "wandb"),
}


def test_importing_all_of_allennlp_and_loading_an_archive_imports_nothing_heavy(archive):
    program = (
        "import sys, allennlp.commands, allennlp.common.plugins as plugins;"
        "plugins.discover_plugins = list; plugins.import_plugins();"
        "allennlp.models.load_archive(sys.argv[1]); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program, archive], text=True).split()

    assert "allennlp.training.callbacks.wandb" in modules
    assert HEAVY.isdisjoint(modules)


@pytest.mark.parametrize(
    ("library", "use"),
    [
        ("torchvision", lambda folder: TorchImageLoader(image_backend="PIL")),
        ("fairscale", lambda folder: DdpAccelerator.by_name("fairscale_fsdp")),
        ("huggingface_hub", lambda folder: push_to_hf("name", serialization_dir=folder)),
        (
            "transformers",
            lambda folder: LearningRateScheduler.from_params(
                Params({"type": "constant"}), optimizer=None
            ),
        ),
    ],
)
def test_a_feature_names_its_missing_library(library, use, monkeypatch, tmp_path):
    for name in [name for name in sys.modules if name.partition(".")[0] == library]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, library, None)

    with pytest.raises(ImportError, match=library):
        use(tmp_path)


def test_spacy_tokens_are_still_tokens():
    tokens = list(Doc(Vocab(), words=["Cats", "purr"]))

    assert len(TextField(tokens)) == 2
    assert sanitize(tokens) == ["Cats", "purr"]


def test_the_plugin_is_found_with_no_plugin_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    assert "framesem_allennlp.plugin" in discover_plugins()
