"""Registers our components. AllenNLP imports this module through an entry point."""

from framesem_allennlp.dataset_readers import corpus_reader
from framesem_allennlp.models import segrnn
from framesem_allennlp.modules import bilstm
from framesem_allennlp.training import data_loader, optimization

__all__ = ["bilstm", "corpus_reader", "data_loader", "optimization", "segrnn"]
