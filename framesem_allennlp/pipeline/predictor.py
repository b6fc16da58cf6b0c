"""`allennlp predict`: a record in, its parse out."""

import logging
from collections.abc import Iterator
from typing import Any, Optional

from allennlp.common import JsonDict
from allennlp.data import DatasetReader
from allennlp.predictors import Predictor
from overrides import overrides

from framesem_allennlp.annotations import Failure, Record
from framesem_allennlp.display.controls import harmless_lines
from framesem_allennlp.files.lines import open_file_or_pipe
from framesem_allennlp.formats.jsonl import read_records
from framesem_allennlp.formats.records import record_or_failure
from framesem_allennlp.pipeline.parser import Parser
from framesem_allennlp.stages.archived_model import ArchivedModel

logger = logging.getLogger(__name__)


class _ReadLine(dict[str, Any]):
    """A line that has been read and checked. AllenNLP passes it along, and echoes it, as JSON."""

    def __init__(self, item: Record | Failure) -> None:
        super().__init__(item.to_json())
        self.item = item


@Predictor.register("framesem")
class RecordPredictor(Predictor):
    """A bad record gives an error record in its place, and the run goes on.

    `listed_only` and `words` are those of `load`, and come from `--predictor-args`.
    """

    def __init__(
        self,
        model: ArchivedModel,
        dataset_reader: DatasetReader,
        frozen: bool = True,
        listed_only: bool = False,
        words: Optional[str] = None,
    ) -> None:
        super().__init__(model, dataset_reader, frozen)
        self._parser = Parser(model, listed_only=listed_only, words=words)

    def load_file(self, path: str) -> Iterator[JsonDict]:
        """Takes the place of `load_line`, which sees neither bad bytes nor line numbers."""
        with open_file_or_pipe(path) as (stream, name):
            yield from map(_ReadLine, read_records(stream, name))

    @overrides
    def predict_json(self, inputs: JsonDict) -> JsonDict:
        return self.predict_batch_json([inputs])[0]

    @overrides
    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        items = (x.item if isinstance(x, _ReadLine) else record_or_failure(x) for x in inputs)
        results = list(self._parser.annotate(items))
        for result in results:
            if isinstance(result, Failure) and result.line is not None:
                logger.warning("Line %d failed: %s", result.line, harmless_lines(result.error))
        return [result.to_json() for result in results]
