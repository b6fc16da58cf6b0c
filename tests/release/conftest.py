import pytest

from tests.release.stored import RELEASE


@pytest.fixture(autouse=True)
def in_the_release_folder(monkeypatch):
    """The stored archives name their encoder and their parses by paths from there."""
    monkeypatch.chdir(RELEASE)


@pytest.fixture
def exact_kernels(monkeypatch):
    """By default, some processors multiply in 8 or 16 bits."""
    monkeypatch.setenv("FRAMESEM_KERNELS", "exact")
