import pytest

from framesem_allennlp.syntax import cache


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    """An empty cache of parses, in place of the user's."""
    monkeypatch.setenv("FRAMESEM_CACHE", str(tmp_path / "cache"))
    cache._recent.clear()
    return tmp_path / "cache"
