"""The predictor behind `allennlp predict`."""
