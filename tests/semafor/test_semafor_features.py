"""Rules, candidates and features, on trees small enough to check by eye."""

import shutil

import nltk.data
import pytest

from framesem_allennlp.annotations import Dependencies, Frame
from framesem_allennlp.errors import ArchiveError, CorpusError
from framesem_allennlp.lexical import wordnet as wordnet_module
from framesem_allennlp.lexical.wordnet import WordNet
from framesem_allennlp.semafor.argument_features import (
    EMPTY_TEMPLATES,
    PROPERTIES,
    SPAN_TEMPLATES,
    span_properties,
)
from framesem_allennlp.semafor.candidates import CandidateFinder
from framesem_allennlp.semafor.frame_features import describe_context
from framesem_allennlp.semafor.hashing import Templates, hashed
from framesem_allennlp.semafor.parsed_sentence import ParsedSentence
from framesem_allennlp.semafor.prototypes import wordnet_word
from framesem_allennlp.semafor.target_rules import select_targets


def parsed(text):
    """Each token is word/tag/head/label."""
    words, tags, heads, labels = zip(*(token.split("/") for token in text.split()), strict=True)
    return ParsedSentence(words, tags, Dependencies(tuple(map(int, heads)), labels))


HANDED = parsed(
    "Nora/NNP/1/nsubj handed/VBD/-1/ROOT the/DT/3/det gift/NN/1/dobj to/TO/1/prep "
    "Bob/NNP/4/pobj ././1/punct"
)
SOLD = parsed(
    "The/DT/2/det old/JJ/2/amod boat/NN/-1/ROOT ,/,/2/punct sold/VBN/2/acl by/IN/4/agent "
    "Ann/NNP/5/pobj"
)


@pytest.fixture(scope="module")
def wordnet(root):
    return WordNet.read(str(root / "fixtures/wordnet"))


def phrases(sentence, target):
    """The candidates of several words."""
    return {
        " ".join(sentence.words[slice(*each.span)]): each.origin
        for each in CandidateFinder(sentence).candidates([target])
        if each.span[1] - each.span[0] > 1
    }


def properties(sentence, frame):
    (spans,) = span_properties(sentence, [frame])
    return {span: dict(zip(PROPERTIES, row, strict=True)) for span, row in spans.items()}


def test_candidates_are_words_and_subtrees_less_their_punctuation():
    spans = [each.span for each in CandidateFinder(HANDED).candidates([(1, 2)])]

    assert {(x, x + 1) for x in range(7)} <= set(spans) and len(set(spans)) == len(spans)
    assert phrases(HANDED, (1, 2)) == {
        "nora handed the gift to bob": "subtree",
        "the gift": "subtree",
        "to bob": "subtree",
        "the gift to bob": "side",
    }


def test_a_subtree_is_also_a_candidate_without_the_targets_branch():
    assert phrases(SOLD, (4, 5)) == {
        "the old boat , sold by ann": "subtree",
        "the old boat": "rest",
        "sold by ann": "subtree",
        "by ann": "subtree",
    }


def test_a_subtree_with_a_gap_is_no_candidate():
    tree = parsed("A/DT/1/det man/NN/2/nsubj came/VBD/-1/ROOT with/IN/1/prep it/PRP/3/pobj")

    assert phrases(tree, (4, 5)) == {
        "a man came with it": "subtree",
        "a man": "rest",
        "with it": "subtree",
    }


def test_the_properties_of_a_prepositional_phrase():
    found = properties(HANDED, Frame(((1, 2),), "Giving", "hand.v"))[4, 6]

    assert found == {
        **{"unit": "hand.v", "target_word": "handed", "target_class": "V", "target_label": "ROOT"},
        **{"voice": "active", "valence": "dobj nsubj prep", "has_subject": "True"},
        **{"origin": "subtree", "width": "2", "label": "prep", "marker": "to"},
        **{"head_word": "to", "head_tag": "TO", "content_word": "bob", "content_tag": "NNP"},
        **{"first_word": "to", "first_tag": "TO", "last_word": "bob", "last_tag": "NNP"},
        **{"word_before": "gift", "tag_before": "NN", "word_after": ".", "tag_after": "."},
        **{"path": "↓prep", "short_path": "↓prep", "tag_path": "0 V T", "path_shape": "0 1"},
        **{"pivot_word": "", "side": "after", "distance": "2"},
    }


def test_the_path_from_a_participle_up_to_its_noun():
    found = properties(SOLD, Frame(((4, 5),), "Selling", "sell.v"))

    names = ("voice", "path", "pivot_word", "side", "word_before")
    assert [found[0, 3][name] for name in names] == ["passive", "↑acl", "boat", "before", "<none>"]
    assert (found[1, 2]["path"], found[4, 5]["side"]) == ("↑acl↓amod", "same")


def test_the_manual_lists_every_template(root):
    manual = (root / "docs/semafor.md").read_text(encoding="utf-8")

    assert [x for x in (*SPAN_TEMPLATES, *EMPTY_TEMPLATES) if x and f"`{x}`" not in manual] == []


def test_a_template_reads_exactly_its_own_properties():
    templates = Templates(["one", "two"], ["one", "two", "one two"])

    base, changed, swapped = templates([("a", "b"), ("a", "c"), ("b", "a")])

    assert (base == changed).tolist() == [True, False, False]
    assert not set(base) & set(swapped)


def test_the_hashes_that_archives_depend_on_never_change():
    assert hashed("bias") == 479313838
    assert Templates(["one", "two"], ["one two"])([("a", "é")]).tolist() == [[526537101]]


def test_only_the_lexical_context_of_a_target_names_its_words(wordnet):
    general, lexical = describe_context(HANDED, Frame(((1, 2),), None, "hand.v"), wordnet)

    assert set(general) == {
        *("bias", "tag VBD", "voice active", "label ROOT", "head category ROOT <none>"),
        *("valence dobj nsubj prep", "category v 40"),
        *("dependent nsubj ", "dependent dobj ", "dependent prep to"),
        *("dependent category nsubj  NNP", "dependent category dobj  21"),
        "dependent category prep to NNP",
    }
    assert {"word handed", "hand.v: dependent word bob", "nearby gift"} <= set(lexical)


def test_the_longest_target_wins_and_prepositions_are_left_out():
    # They gave up like that in May
    tags = ["PRP", "VBD", "RP", "IN", "DT", "IN", "NNP"]
    units = {(1, 2): "give.v", (1, 3): "give up.v", (3, 4): "like.v", (5, 6): "in.prep"}
    candidates = [Frame((span,), None, unit) for span, unit in units.items()]

    assert [x.lexical_unit for x in select_targets(candidates, tags)] == ["give up.v"]
    assert [x.lexical_unit for x in select_targets(candidates, None)] == ["give up.v", "like.v"]


def test_wordnet_relations_name_what_a_word_is_to_the_target(wordnet):
    relatives = wordnet.relatives("pass.v")

    assert relatives["hand.v"] == {"synonym", "first synonym"}
    assert relatives["give.v"] == {"hypernym", "first hypernym"}
    assert (relatives["move.v"], relatives["roll.v"]) == ({"hypernym"}, {"sibling"})
    assert "pass.v" not in relatives and "eat.v" not in relatives
    assert "antonym" in wordnet.relatives("buy.v")["sell.v"]
    assert "derived" in wordnet.relatives("gift.n")["give.v"]
    assert "similar" in wordnet.relatives("quick.a")["brisk.a"]
    assert "synonym" in wordnet.relatives(wordnet_word("Give_up_[stop].v"))["quit.v"]
    assert wordnet.relatives("yeet.v") == {}


def test_a_saved_wordnet_is_the_same_and_keeps_its_licence(wordnet):
    saved = wordnet.to_bytes()

    assert WordNet.from_bytes(saved).relatives("pass.v") == wordnet.relatives("pass.v")
    assert b"A miniature" in saved
    with pytest.raises(ArchiveError, match="WordNet is damaged"):
        WordNet.from_bytes(saved[:-9])


def test_a_missing_wordnet_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [])
    monkeypatch.setattr(wordnet_module, "_DEBIAN_FOLDER", tmp_path)

    with pytest.raises(CorpusError, match=r"not installed.*scripts/setup-syntax"):
        WordNet.read()
    with pytest.raises(CorpusError, match=r"holds no WordNet.*data\.noun"):
        WordNet.read(str(tmp_path))


@pytest.mark.parametrize("archived", [False, True], ids=["folder", "zip"])
def test_nltks_own_copy_is_found(archived, root, tmp_path, monkeypatch, wordnet):
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    if archived:
        shutil.make_archive(tmp_path / "corpora/wordnet", "zip", root / "fixtures", "wordnet")
    else:
        shutil.copytree(root / "fixtures/wordnet", tmp_path / "corpora/wordnet")

    assert WordNet.read().to_bytes() == wordnet.to_bytes()


def test_a_wordnet_that_its_group_may_write_is_read(root, tmp_path, wordnet):
    folder = shutil.copytree(root / "fixtures/wordnet", tmp_path / "wordnet")
    for path in (folder, *folder.iterdir()):
        path.chmod(0o775)

    assert WordNet.read(str(folder)).to_bytes() == wordnet.to_bytes()


@pytest.mark.parametrize(
    "damage",
    [lambda x: x.replace(b"\n", b"\r\n"), lambda x: x[:700], lambda x: b""],
    ids=["CRLF", "cut", "empty"],
)
def test_a_damaged_wordnet_is_refused(damage, root, tmp_path):
    verbs = shutil.copytree(root / "fixtures/wordnet", tmp_path / "wordnet") / "data.verb"
    verbs.write_bytes(damage(verbs.read_bytes()))

    with pytest.raises(CorpusError, match="incomplete or damaged"):
        WordNet.read(str(verbs.parent))
