import pytest

from framesem_allennlp.text.dictionary import lemmatizer
from framesem_allennlp.text.lemmas import inflections, lemmatize, spellings


@pytest.mark.parametrize(
    ("lemma", "part_of_speech", "forms"),
    [
        ("give", "v", "give gives gave given giving"),
        ("be", "v", "be am is are was were been being 'm 's 're"),
        ("prove", "v", "prove proves proved proven proving"),
        ("dare", "v", "dare dares dared daring"),
        ("will", "v", "will would 'll wo"),
        ("label", "v", "label labels labeled labelled labeling labelling"),
        ("unfreeze", "v", "unfreeze unfreezes unfroze unfrozen unfreezing"),
        ("sight-see", "v", "sight-see sight-sees sight-saw sight-seen sight-seeing"),
        ("torch", "v", "torch torches torched torching"),
        ("child", "n", "child children"),
        ("finance", "n", "finance finances"),
        ("colour", "n", "color colors colour colours"),
        ("son-in-law", "n", "son-in-law sons-in-law"),
        ("corps", "n", "corps"),
        ("mr", "n", "mr"),
        ("good", "a", "good better best"),
        ("both", "a", "both"),
        ("hung", "a", "hung"),
        ("under", "prep", "under"),
        ("東京", "n", "東京"),
    ],
)
def test_a_lemma_has_exactly_its_forms(lemma, part_of_speech, forms):
    assert inflections(lemma, part_of_speech) == set(forms.split())


@pytest.mark.parametrize(
    "pair",
    ["organize organise", "analyze analyse", "center centre", "defense defence", "gray grey"],
)
def test_spellings_go_both_ways(pair):
    for word in pair.split():
        assert spellings(word) == set(pair.split())


@pytest.mark.parametrize("word", ["four", "tour", "prize", "seize", "timber", "acre", "actor"])
def test_spelling_rules_leave_other_words_alone(word):
    assert spellings(word) == {word}


@pytest.mark.parametrize(
    ("word", "part_of_speech", "lemma"),
    [
        ("gave", "v", "give"),
        ("yeeted", "v", "yeet"),
        ("vlogged", "v", "vlog"),
        ("proven", "v", "prove"),
        ("'ve", "v", "have"),
        ("mice", "n", "mouse"),
        ("sons-in-law", "n", "son-in-law"),
        ("happier", "a", "happy"),
        ("towards", "prep", "towards"),
        ("😀", "v", "😀"),
        ("-", "n", "-"),
        ("", "n", ""),
    ],
)
def test_lemmatize(word, part_of_speech, lemma):
    assert lemmatize(word, part_of_speech) == lemma


def test_the_dictionary_has_what_lemminflect_itself_reads():
    from lemminflect import Lemmatizer

    whole, ours = Lemmatizer()._getLemmaDict(), lemmatizer().lemma_dict

    assert {word: ours.get(word, None) for word in whole} == whole
    assert [ours.get(word, None) for word in ("", "zzzz", "walk,verb", "walke")] == [None] * 4
