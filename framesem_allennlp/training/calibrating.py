"""Fits each stage's scores to how often it is right."""

from collections.abc import Mapping
from dataclasses import astuple
from pathlib import Path
from typing import Any

from allennlp.common import Params
from allennlp.data import DatasetReader

from framesem_allennlp.pipeline.cascade import gold_input
from framesem_allennlp.pipeline.vetting import Vetter
from framesem_allennlp.scoring.calibration import Calibration, argument_outcomes, frame_outcomes
from framesem_allennlp.stages.stage import ARGUMENTS, Stage
from framesem_allennlp.training.corpus_reader import CorpusReader


def calibrate(
    stages: Mapping[str, Stage], reader_config: dict[str, Any], corpus: str, *, trusted: bool
) -> dict[str, tuple[float, ...]]:
    """Sets each stage's calibration, and returns them as a model's config holds them."""
    folder = next(iter(stages.values())).serialization_dir
    if not trusted:
        vetter = Vetter(Path(folder or ""))
        reader_config = vetter.component(reader_config, DatasetReader, "dataset_reader")
    reader = DatasetReader.from_params(Params(dict(reader_config)), serialization_dir=folder)
    assert isinstance(reader, CorpusReader)
    gold = reader.read_sentences(corpus)
    for name, stage in stages.items():
        stage.calibration = Calibration()
        predicted = stage.annotate(gold_input(name, gold))
        outcomes = argument_outcomes if name == ARGUMENTS else frame_outcomes
        stage.calibration = Calibration.fit(list(outcomes(gold, predicted)))
    return {name: astuple(stage.calibration) for name, stage in stages.items()}
