"""Tables 1 and 2, on trees small enough to check by eye."""

import numpy as np
import pytest

from framesem_allennlp.annotations import Argument, Dependencies, Frame, Phrase, Sentence
from framesem_allennlp.syntax.dependency_features import span_heads, token_paths
from framesem_allennlp.syntax.phrase_features import PhrasePaths, span_nodes
from framesem_allennlp.trees.bracket_scores import (
    argument_coverage,
    argument_errors,
    bracket_scores,
)
from framesem_allennlp.trees.excerpts import excerpt
from framesem_allennlp.trees.treebank import read_tree

# 0    1      2  3    4   5      6
# Nora wanted to hand the ladder over
ARCS = Dependencies((1, -1, 3, 1, 5, 3, 3), ("nsubj", "ROOT", "aux", "xcomp", "det", "dobj", "prt"))
TREE = read_tree(
    "(S (NP-SBJ (NNP Nora)) (VP (VBD wanted) (S (NP (-NONE- *)) (VP (TO to)"
    " (VP (VB hand) (NP (DT the) (NN ladder)) (PRT (RP over)))))))",
    "the tree",
)
HAND = ((3, 4),)
MOVES = "", "^", "v"


@pytest.mark.parametrize(
    ("start", "end", "head", "outside"),
    [(4, 6, 5, 1), (4, 5, 4, 1), (2, 7, 3, 1), (0, 7, 1, 1), (4, 7, 5, 2), (0, 3, 1, 2)],
)
def test_a_spans_head_and_out_count(start, end, head, outside):
    found = span_heads(ARCS, 20)

    assert [each[end - start - 1, start] for each in found] == [head, outside]


@pytest.mark.parametrize("max_width", [1, 3, 12])
def test_out_counts_match_their_definition_on_a_random_tree(max_width):
    random = np.random.default_rng(1)
    order = random.permutation(10).tolist()
    heads = {token: int(random.choice([-1, *order[:n]])) for n, token in enumerate(order)}
    parse = Dependencies(tuple(heads[token] for token in range(10)), ("dep",) * 10)

    outside = span_heads(parse, max_width).outside

    for start in range(10):
        for end in range(start + 1, min(start + max_width, 10) + 1):
            expected = sum(not start <= head < end for head in parse.heads[start:end])
            assert outside[end - start - 1, start] == expected


def dependency_path(parse, target, token):
    paths, steps = token_paths(parse, target), []
    while paths.before[token] >= 0:
        steps.insert(0, MOVES[paths.moves[token]] + parse.labels[paths.arcs[token]])
        token = paths.before[token]
    return " ".join(steps)


def test_dependency_paths_start_at_the_targets_head():
    paths = [dependency_path(ARCS, ((3, 4), (6, 7)), token) for token in range(7)]

    assert paths == ["^xcomp vnsubj", "^xcomp", "vaux", "", "vdobj vdet", "vdobj", "vprt"]


def test_a_path_reaches_the_tokens_under_another_root():
    window = excerpt(Sentence(TREE.tokens, dependencies=ARCS), 4, 7).dependencies

    assert window.heads == (1, -1, -1)
    assert dependency_path(window, ((0, 1),), 2) == "^det vprt"


def phrase_features(parse, length, target, span):
    nodes, is_phrase = (x[span[1] - span[0] - 1, span[0]] for x in span_nodes(parse, length, 20))
    paths = PhrasePaths()
    number = paths.add(parse, target)[nodes]
    known = list(paths.numbers)
    lca, steps = known[number].lca, []
    while number >= 0:
        steps.insert(0, MOVES[known[number].move] + known[number].label)
        number = known[number].before
    return is_phrase, lca, " ".join(steps)


@pytest.mark.parametrize(
    ("span", "expected"),
    [
        ((4, 6), (True, "VP", "VP vNP")),
        ((0, 1), (True, "S", "VP ^VP ^S ^VP ^S vNP")),
        # Of a unary chain, the highest.
        ((2, 7), (True, "S", "VP ^VP ^S")),
        # What is no phrase has the path of the lowest phrase around it.
        ((5, 6), (False, "VP", "VP vNP")),
        ((4, 7), (False, "VP", "VP")),
        ((2, 4), (False, "VP", "VP ^VP")),
        ((0, 2), (False, "S", "VP ^VP ^S ^VP ^S")),
    ],
)
def test_is_phrase_lca_type_and_path(span, expected):
    assert phrase_features(TREE.phrases, 7, HAND, span) == expected


def test_the_trees_of_a_forest_meet_above_the_sentence():
    forest = (Phrase("NP", 0, 1), Phrase("VP", 1, 3))

    assert phrase_features(forest, 3, ((1, 2),), (0, 1)) == (True, "", "VP ^ vNP")
    assert phrase_features((), 3, ((1, 2),), (0, 3)) == (False, "", "")


def test_equal_paths_get_one_number_within_and_across_trees():
    ditransitive = read_tree("(VP (VB give) (NP (PRP her)) (NP (PRP it)))", "the tree").phrases
    paths = PhrasePaths()

    first, second = paths.add(TREE.phrases, HAND), paths.add(ditransitive, ((0, 1),))

    the_ladder = 1 + TREE.phrases.index(Phrase("NP", 4, 6))
    assert second[2] == second[3] == first[the_ladder]
    assert len(paths.numbers) == len(TREE.phrases) + 2


def test_bracket_scores_ignore_punctuation_and_count_labels():
    gold = read_tree("(S (NP (PRP We)) (VP (VBD gave) (PRT (RP up))) (. .))", "the tree")
    parse = (Phrase("S", 0, 3), Phrase("VP", 0, 1), Phrase("ADVP", 2, 4))

    scores = bracket_scores([gold], [parse])

    assert list(scores.values()) == pytest.approx([2 / 3, 2 / 4, 4 / 7])


def test_argument_coverage_counts_single_words_apart():
    arguments = (Argument("A", ((0, 1), (4, 6))), Argument("B", ((1, 2), (5, 7))))
    gold = Sentence(TREE.tokens, (Frame(HAND, arguments=arguments),))

    assert list(argument_coverage([gold], [TREE.phrases]).values()) == [0.5, 0.75]


def test_each_predicted_piece_is_right_or_wrong_in_one_way():
    def sentence(**roles):
        arguments = tuple(Argument(role, spans) for role, spans in roles.items())
        return Sentence(TREE.tokens, (Frame(HAND, arguments=arguments),))

    gold = sentence(A=((0, 1),), B=((5, 7), (1, 3)))
    predicted = sentence(A=((0, 1), (5, 7), (1, 3)), B=((4, 6), (2, 3), (6, 7)), C=((0, 2),) * 4)

    assert argument_errors([gold], [predicted], [TREE.phrases]) == {
        "right": 0.1,
        "wrong_role": 0.2,
        "wrong_constituent": 0.3,
        "wrong_non_constituent": 0.4,
    }
