"""AllenNLP readers: corpora in, instances out."""
