"""Installs the project as a user would, and uses it away from the checkout.

The new environment borrows third-party libraries from the current one, to spare gigabytes. The
build fetches AllenNLP's wheel, so pip must be able to reach its index.
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGE = "framesem_allennlp"


def run(*command, folder):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The project's sdist, unpacked. Unlike a clone, it has uncommitted work too."""
    folder = tmp_path_factory.mktemp("sdist")
    run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder, folder=ROOT)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        archive.extractall(folder / "unpacked", filter="data")
    return next((folder / "unpacked").iterdir())


def wheel(source, folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", source, folder=folder)
    return next(folder.glob("*.whl"))


def git_url(source, folder):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    repository = shutil.copytree(source, folder / "repository")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run("git", "init", folder=repository)
    run("git", "add", ".", folder=repository)
    run("git", *author, "commit", "--no-gpg-sign", "--no-verify", "-m", "Test", folder=repository)
    return f"git+{repository.as_uri()}"


@pytest.fixture(scope="module", params=[wheel, git_url])
def environment(request, source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    environment = folder / "environment"
    venv.create(environment, symlinks=True)
    install = ["--python", environment / "bin/python", "install", "--no-deps", "--no-compile"]
    run(sys.executable, "-m", "pip", *install, request.param(source, folder), folder=folder)
    # A folder named in a .pth file comes last, and its own .pth files, which hold the editable
    # install, are not read.
    (site_packages(environment) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return environment


def site_packages(environment):
    return next(environment.glob("lib/python*/site-packages"))


def test_both_packages_come_whole_from_the_install(environment, source, tmp_path):
    site = site_packages(environment)
    program = "import importlib.util, sys; print(importlib.util.find_spec(sys.argv[1]).origin)"
    for package in ("allennlp", PACKAGE):
        origin = run(environment / "bin/python", "-c", program, package, folder=tmp_path)
        assert Path(origin.strip()) == site / package / "__init__.py"

    assert "Apache License" in (site / "allennlp/LICENSE").read_text()
    patches = (site / "allennlp/PATCHES").read_text()
    assert all(patch.name in patches for patch in (ROOT / "build_support/patches").iterdir())
    files = [path for path in (source / PACKAGE).rglob("*") if path.is_file()]
    assert [path for path in files if not (site / path.relative_to(source)).exists()] == []


def test_the_install_has_its_licence_and_says_what_it_changed(environment):
    site = site_packages(environment)
    (about,) = site.glob(f"{PACKAGE}-*.dist-info")

    assert "License-Expression: Apache-2.0" in (about / "METADATA").read_text()
    for name in ("LICENSE", "NOTICE"):
        assert (about / "licenses" / name).read_text() == (ROOT / name).read_text()
    assert (site / "allennlp/models/archival.py").read_text().startswith("# Changed from AllenNLP")


def test_trains_and_predicts_outside_the_checkout(environment, tmp_path):
    for name in ("fixtures", "training_config"):
        shutil.copytree(ROOT / name, tmp_path / name)
    allennlp = environment / "bin/allennlp"

    run(allennlp, "train", "fixtures/experiment.jsonnet", "-s", "run", folder=tmp_path)
    predict = ["predict", "run/model.tar.gz", "fixtures/input.jsonl", "--output-file", "out.jsonl"]
    run(allennlp, *predict, folder=tmp_path)

    inputs = (tmp_path / "fixtures/input.jsonl").read_text().strip().splitlines()
    parses = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert len(parses) == len(inputs)
    assert all("frames" in parse and "error" not in parse for parse in parses)


def test_the_bundled_model_parses(environment, tmp_path):
    text = "Nora handed the ladder to Bob."

    output = run(environment / "bin/framesem", "parse", "--text", text, folder=tmp_path)

    assert "Giving" in [frame["frame"] for frame in json.loads(output)["frames"]]
