import pytest


@pytest.fixture(scope="session")
def swedish(train, root):
    """The archive of each stage, for a lexicon that is not FrameNet."""
    stages = ("targets", "frames", "arguments")
    return [train(root / f"fixtures/swedish/{stage}.jsonnet") / "model.tar.gz" for stage in stages]
