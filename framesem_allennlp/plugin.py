"""Registers our components. AllenNLP imports this module through an entry point."""

# ruff: noqa: F401

from framesem_allennlp.dataset_readers import corpus_reader
from framesem_allennlp.models import (
    bundle,
    ensemble,
    frame_identifier,
    joint,
    segrnn,
    semafor,
    target_identifier,
)
from framesem_allennlp.modules import bilstm, dependency_features, phrase_features
from framesem_allennlp.parsers import benepar_parser, file_parsers, spacy_parser
from framesem_allennlp.predictors import record_predictor
from framesem_allennlp.training import data_loader, optimization
