"""What a switch saw of the user's examples, kept so that a later round does not undo them.

The archive gets their features, and none of their text.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from framesem_allennlp.errors import ArchiveError
from framesem_allennlp.stages.archive_format import RESOURCES
from framesem_allennlp.training.adapting.examples import Example

_FILE = "earlier_examples.npy"
_SAME_SENTENCE = 0.05  # The distance between features, which have the length 1

Seen = tuple[Example, torch.Tensor]
"""An example with its features."""


def read_earlier(run: Path, new: Sequence[Seen], size: int) -> list[Seen]:
    """Those of earlier rounds, but for any that the user now gives again."""
    path = run / RESOURCES / _FILE
    if not path.exists():
        return []
    try:
        table = np.load(path)
        features = torch.tensor(table["features"].astype(np.float32)).view(len(table), size)
        examples = [Example((), (), str(x["unit"]), str(x["frame"])) for x in table]
    except (ValueError, LookupError, EOFError, RuntimeError) as error:
        raise ArchiveError(f"The archive's {RESOURCES}/{_FILE} is damaged: {error!r}.") from error
    return [
        (example, old)
        for example, old in zip(examples, features, strict=True)
        if not any(x.unit == example.unit and old.dist(its) < _SAME_SENTENCE for x, its in new)
    ]


def write_earlier(run: Path, seen: Sequence[Seen], size: int) -> None:
    longest = max((len(name or "") for x, _ in seen for name in (x.unit, x.frame)), default=1)
    columns = [("unit", f"U{longest}"), ("frame", f"U{longest}"), ("features", "f2", size)]
    rows = [(example.unit, example.frame, features.numpy()) for example, features in seen]
    np.save(run / RESOURCES / _FILE, np.array(rows, dtype=columns))
