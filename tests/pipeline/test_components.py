"""Loading a model imports the components that it uses, and no others."""

import subprocess
import sys

from allennlp.common import Registrable

from framesem_allennlp import plugin  # noqa: F401
from framesem_allennlp.pipeline.components import MODULE_OF
from tests.release.stored import RELEASE

PACKAGE = "framesem_allennlp."


def test_the_table_has_every_part_of_a_model_that_the_plugin_registers():
    registered = {
        (name, component.__module__.removeprefix(PACKAGE))
        for by_name in Registrable._registry.values()
        for name, (component, _) in by_name.items()
        if component.__module__.startswith(PACKAGE)
    }
    outside_models = ("training.", "pipeline.predictor")

    assert set(MODULE_OF.items()) == {x for x in registered if not x[1].startswith(outside_models)}


def test_a_bundle_and_the_shipped_models_import_no_training_semafor_or_xml_code():
    program = (
        "import sys, framesem_allennlp as framesem;"
        "assert all(framesem.load(name)('We left.').frames for name in sys.argv[1:]);"
        "print(*sys.modules)"
    )
    models = [RELEASE / "archives/bundle.tar.gz", "fast", "accurate"]
    printed = subprocess.check_output([sys.executable, "-c", program, *models], text=True).split()
    ours = {name.removeprefix(PACKAGE) for name in printed if name.startswith(PACKAGE)}
    unwanted = ("training", "corpora", "semafor", "framenet.xml_files", "formats.sem")

    assert {"pipeline.bundle", "pipeline.joint_model"} <= ours
    assert not {name for name in ours if name.startswith(unwanted)}
