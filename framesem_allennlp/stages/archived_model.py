"""The base of every model that an archive of ours can hold."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from allennlp.models import Model
from overrides import overrides

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.stages.archive_format import check_manifest
from framesem_allennlp.stages.batching import Annotate


class ArchivedModel(Model):
    default_predictor = "framesem"
    lexicon: Lexicon

    def stages(self) -> dict[str, Any]:
        """The `Stage` models that it holds, by name, in the order in which they run."""
        raise NotImplementedError

    def prepare_for_parsing(self) -> None:
        """Whatever makes prediction faster, at the price that the model cannot be trained on."""

    def run_stages(self, run: Annotate, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Calls `run`, which uses the stages, on whatever groups let them share their work."""
        return run(list(sentences))

    @classmethod
    @overrides(check_signature=False)
    def _load(cls, config: Any, serialization_dir: Any, *arguments: Any) -> Model:
        check_manifest(Path(serialization_dir))
        return super()._load(config, serialization_dir, *arguments)
