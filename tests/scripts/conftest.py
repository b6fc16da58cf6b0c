import importlib
import subprocess

import pytest


@pytest.fixture
def script_module(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "scripts")
    return importlib.import_module


@pytest.fixture
def script(root, tmp_path):
    """Runs a script in an empty folder, which then holds its runs/ and results/."""

    def run(name, *arguments, status=0):
        command = [root / "scripts" / name, *map(str, arguments)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == status, result.stderr[-3000:]
        return result

    return run
