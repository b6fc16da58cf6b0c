"""Which model to load and how, as a value that can be sent to another process."""

import os
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import framesem_allennlp
from framesem_allennlp.pipeline.shipped import SHIPPED, find_model

if TYPE_CHECKING:
    from framesem_allennlp.pipeline.parser import Parser


@dataclass(frozen=True)
class LoadOptions:
    """The arguments of `framesem_allennlp.load`."""

    model: str | os.PathLike[str] = "fast"
    device: str = "cpu"
    trust_archive: bool = False
    listed_only: bool = False
    words: str | os.PathLike[str] | None = None

    def load(self) -> "Parser":
        return framesem_allennlp.load(**vars(self))

    def with_absolute_paths(self) -> "LoadOptions":
        """For a process that starts in another folder, and has its own copy of the package."""
        model = self.model if self.model in SHIPPED else find_model(self.model).resolve()
        words = self.words and os.path.abspath(os.path.expanduser(self.words))
        return replace(self, model=model, words=words)
