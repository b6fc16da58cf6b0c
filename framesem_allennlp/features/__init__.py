"""What the models read besides the words: candidate targets and their lexical units."""
