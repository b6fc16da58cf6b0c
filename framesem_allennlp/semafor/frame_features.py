"""What g(f, l, t, x) observes of the sentence x around a target t."""

from typing import NamedTuple

from framesem_allennlp.annotations import Frame
from framesem_allennlp.lexical.wordnet import WordNet
from framesem_allennlp.lexicon import split_unit_name
from framesem_allennlp.semafor.parsed_sentence import ParsedSentence
from framesem_allennlp.semafor.prototypes import wordnet_word
from framesem_allennlp.text.lemmas import lemmatize

_WINDOW = 5


class Context(NamedTuple):
    general: list[str]
    """For every prototype. None names the target's lemma, so all carry over to an unseen one."""
    lexical: list[str]
    """Only for the prototypes that are the target's own unit. They tell its senses apart."""


def describe_context(sentence: ParsedSentence, frame: Frame, wordnet: WordNet) -> Context:
    unit = frame.lexical_unit or ""
    token = sentence.head_of(frame.target)
    head, label = sentence.heads[token], sentence.labels[token]
    start, end = frame.target[0][0], frame.target[-1][1]

    def category(token: int) -> str:
        """WordNet's for a common noun, and otherwise the tag."""
        if sentence.tag(token) not in ("NN", "NNS"):
            return sentence.tag(token)
        return wordnet.category(lemmatize(sentence.words[token], "n") + ".n")

    syntax = [
        "bias",
        f"tag {sentence.tags[token]}",
        f"voice {sentence.voice(token)}",
        f"label {label}",
        f"head category {label} {category(head)}",
        f"valence {sentence.valence(token)}",
    ]
    words = [
        f"word {sentence.words[token]}",
        f"head {sentence.word(head)}",
        f"word before {sentence.word(start - 1)}",
        f"word after {sentence.word(end)}",
        f"tag before {sentence.tag(start - 1)}",
        f"tag after {sentence.tag(end)}",
    ]
    for child in sentence.dependents(token):
        role, content = (
            f"{sentence.labels[child]} {sentence.marker(child)}",
            sentence.content_word(child),
        )
        syntax += [f"dependent {role}", f"dependent category {role} {category(content)}"]
        words.append(f"dependent word {sentence.words[content]}")
    nearby = sentence.words[max(start - _WINDOW, 0) : start] + sentence.words[end : end + _WINDOW]

    word = wordnet_word(unit)
    general = [*syntax, f"category {split_unit_name(word)[1]} {wordnet.category(word)}"]
    lexical = [
        *words,
        *(f"{unit}: {feature}" for feature in (*syntax, *words)),
        *(f"nearby {word}" for word in nearby),
    ]
    return Context(list(dict.fromkeys(general)), list(dict.fromkeys(lexical)))
