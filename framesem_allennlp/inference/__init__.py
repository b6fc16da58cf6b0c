"""Functions over segment scores, with no parameters: partition, marginals, Viterbi, costs."""
