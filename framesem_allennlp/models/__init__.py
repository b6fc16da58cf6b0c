"""The AllenNLP models: one for each stage of parsing, and the bundle that joins them."""
