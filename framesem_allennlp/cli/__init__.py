"""The `framesem` and `allennlp` commands."""
