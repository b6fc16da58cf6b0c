"""Today's names are a superset of every release's."""

import pytest

from tests.release import surface
from tests.release.stored import RELEASE

BUNDLE = RELEASE / "archives/bundle.tar.gz"
TODAY = {
    "config-keys": surface.config_keys,
    "settings": lambda: surface.settings(RELEASE.parents[2] / "training_config"),
    "options": surface.options,
    "metrics": lambda: surface.metrics(RELEASE),
    "python": lambda: surface.python_names(BUNDLE),
    "routes": lambda: surface.routes(BUNDLE),
}


def released(kind):
    paths = RELEASE.parent.glob(f"*/surface/{kind}.txt")
    names = sorted({name for path in paths for name in path.read_text().splitlines()})
    assert names
    return names


@pytest.mark.parametrize("kind", TODAY)
def test_no_released_name_is_gone(kind):
    assert sorted(set(released(kind)).difference(TODAY[kind]())) == []


def test_every_released_choice_of_an_option_is_accepted():
    for line in released("choices"):
        # A refused choice stops the command before it reaches --help.
        surface.run(*line.split(), "--help")
