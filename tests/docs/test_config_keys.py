"""docs/config-keys.md has a section for each component, whose heading names its class."""

import inspect
import json
import re
from typing import get_args

import pytest
from allennlp.common import FromParams, Registrable
from allennlp.common.from_params import infer_constructor_params

from framesem_allennlp import plugin  # noqa: F401

# Arguments that AllenNLP or an enclosing component gives, and that are therefore not keys.
FILLED_IN = {"self", "cls", "vocab", "serialization_dir", "shared", "input_size", "embedder"}
ALSO_FILLED_IN = {
    "CandidateScorer": {"lexicon", "token_size"},
    "EndpointScorer": {"frame_size", "role_size"},
    "FusedAdagrad": {"model_parameters"},
    "FusedAdam": {"model_parameters"},
    "HoldThenDecay": {"optimizer", "num_epochs", "num_steps_per_epoch"},
    "Imitation": {"encoder"},
    "MixingDataLoader": {"reader", "data_path"},
    "RecordPredictor": {"model", "dataset_reader", "frozen"},
    "RoleScorer": {"lexicon", "token_size", "span_size"},
    "Scaffold": {"span_size"},
}
CONSTRUCTORS = {"FromArchive": "continued"}
ALLENNLPS_OWN = {"max_instances", "manual_distributed_sharding", "manual_multiprocess_sharding"}


def is_ours(kind):
    return inspect.isclass(kind) and kind.__module__.startswith("framesem_allennlp.")


def keys_of(component):
    left_out = FILLED_IN | ALLENNLPS_OWN | ALSO_FILLED_IN.get(component.__name__, set())
    constructor = getattr(component, CONSTRUCTORS.get(component.__name__, "__init__"))
    return {
        name: parameter
        for name, parameter in infer_constructor_params(component, constructor).items()
        if name not in left_out and parameter.kind != parameter.VAR_KEYWORD
        # A model takes the config of its resources. Its parts are given the finished object.
        if getattr(parameter.annotation, "__name__", "") != "Resources"
    }


def parts_of(annotation):
    """The components in an annotation that a config gives without a `type`."""
    for inner in get_args(annotation):
        yield from parts_of(inner)
    is_component = is_ours(annotation) and issubclass(annotation, FromParams)
    if is_component and not issubclass(annotation, Registrable):
        yield annotation


@pytest.fixture(scope="module")
def components():
    """Each class that a config can build, with its registered name if it has one."""
    names = {
        component: name
        for registered in Registrable._registry.values()
        for name, (component, _) in registered.items()
        if is_ours(component)
    }
    waiting = list(names)
    for component in waiting:
        for key in keys_of(component).values():
            waiting += [part for part in parts_of(key.annotation) if part not in waiting]
    return {component: names.get(component) for component in waiting}


@pytest.fixture(scope="module")
def sections(page):
    return {
        re.search(r"<!-- (\w+) -->", heading)[1]: (heading, section)
        for heading, section in page("config-keys.md").sections().items()
    }


def test_each_component_has_a_section_under_its_registered_name(components, sections):
    assert sorted(sections) == sorted(component.__name__ for component in components)
    for component, name in components.items():
        assert name is None or f"`{name}`" in sections[component.__name__][0]


def test_each_section_has_exactly_its_components_keys_and_defaults(components, sections):
    for component in components:
        heading, section = sections[component.__name__]
        shown = {key: default for key, (default, _) in section.rows().items()}

        assert shown == {
            name: "" if key.default is key.empty else f"`{json.dumps(key.default)}`"
            for name, key in keys_of(component).items()
        }, heading
