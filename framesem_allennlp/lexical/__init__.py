"""What is known of words: the written forms of lexical units, WordNet and word vectors."""
