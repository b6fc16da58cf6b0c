"""Registers all our components. AllenNLP imports this module through an entry point."""

# ruff: noqa: F401

from framesem_allennlp.pipeline import components, predictor
from framesem_allennlp.training import (
    adagrad,
    corpus_reader,
    data_loader,
    from_archive,
    optimization,
    taught_corpus,
)
from framesem_allennlp.training.adapting import adaptation

for name in components.MODULE_OF:
    components.register(name)
