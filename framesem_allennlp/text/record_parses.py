"""The parses that a record brings, fitted to the sentences that models read."""

from collections.abc import Sequence
from itertools import zip_longest

from framesem_allennlp.annotations import ROOT, Dependencies, Phrases
from framesem_allennlp.errors import RecordError
from framesem_allennlp.files.json_values import shown
from framesem_allennlp.text.normalization import normalize_token
from framesem_allennlp.trees.treebank import read_tree


def split_dependencies(
    parse: Dependencies, sentences: Sequence[Sequence[int]]
) -> list[Dependencies]:
    """Each sentence is given as the places of its tokens in the record.

    Tokens of whitespace are in none, so their children go to the next head up.
    """
    visible = {ROOT, *(place for places in sentences for place in places)}
    lifted = {place: place for place in visible}

    def lift(head: int) -> int:
        passed = []
        while head not in lifted:
            passed.append(head)
            head = parse.heads[head]
        lifted.update(dict.fromkeys(passed, lifted[head]))
        return lifted[head]

    parses = []
    for places in sentences:
        numbers = {ROOT: ROOT} | {place: number for number, place in enumerate(places)}
        heads = [lift(parse.heads[place]) for place in places]
        for place, head in zip(places, heads, strict=True):
            if head not in numbers:
                raise RecordError(
                    f"dependencies.heads[{place}] leads to token {head}, which is in another "
                    "sentence. Heads count the tokens of the whole record, from 0. Mend the head, "
                    "or change `sentences`."
                )
        labels = tuple(parse.labels[place] for place in places)
        parses.append(Dependencies(tuple(numbers[head] for head in heads), labels))
    return parses


def read_phrases(trees: Sequence[str], sentences: Sequence[tuple[str, ...]]) -> list[Phrases]:
    """Each sentence is given as its normalised tokens, which must be the words of its tree."""
    if len(trees) != len(sentences):
        raise RecordError(
            f"There are {len(trees)} trees in `phrases` and {len(sentences)} sentences. Give one "
            "tree for each, and `sentences` if there are several."
        )
    parses = []
    for number, (text, tokens) in enumerate(zip(trees, sentences, strict=True)):
        tree = read_tree(text, f"phrases[{number}]")
        for pair in zip_longest(map(normalize_token, tree.tokens), tokens):
            if pair[0] != pair[1]:
                theirs, ours = ("no more words" if word is None else shown(word) for word in pair)
                raise RecordError(
                    f"phrases[{number}] has {theirs} where the sentence has {ours}. Parse the "
                    "sentence's own tokens, or give the tree's words as `tokens`."
                )
        parses.append(tree.phrases or ())
    return parses
