"""The official SemEval 2007 score, the other metrics, and the analysis of errors."""
