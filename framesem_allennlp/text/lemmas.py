"""English inflections, spellings and lemmas.

Words are in lower case, and parts of speech are those of unit names: v, n, a, adv.
"""

import re
from functools import lru_cache

from framesem_allennlp.text.dictionary import inflector, lemmatizer

_UNIVERSAL_TAGS = {"v": "VERB", "n": "NOUN", "a": "ADJ", "adv": "ADV"}
# Its rules are for words. They would make "mrs" of "mr", and cannot read other alphabets.
_WORD = re.compile(r"[a-z]{3,}")
_MODALS = frozenset({"could", "may", "might", "must", "ought", "shall", "should", "will", "would"})
_CONTRACTIONS = {
    "'s": "be",
    "'re": "be",
    "'m": "be",
    "'ve": "have",
    "'ll": "will",
    "wo": "will",
    "ca": "can",
}
_MISSING_FROM_DICTIONARY = {
    ("leap", "v"): "leaped",
    ("lie", "v"): "lain",
    ("millennium", "n"): "millennia",
    ("ox", "n"): "oxen",
    ("prove", "v"): "proven",
    ("sneak", "v"): "snuck",
    ("sting", "v"): "stinging",
}
_VERB_PREFIX = re.compile(r"(?:fore|mis|out|over|re|under|un)(?=[a-z]{3})")
_HEAD_FIRST_COMPOUND = re.compile(r"([a-z]+)(-(?:at|by|in|of)(?:-.+)?)")

# Each pair is (context, American, British). The stems are listed where a bare suffix rule would
# join different words: "tor" and "tour", "timber" and "timbre", "prize" and "prise".
_SPELLING_PAIRS = (
    (r"(?<=[a-z]{3})({})(?=(?:e[dr]?|ing|ation(?:al)?)$)", "iz", "is"),
    (r"(?<=al)({})(?=(?:e[dr]?|ing)$)", "yz", "ys"),
    (
        r"(?:arm|behavi|cand|clam|col|demean|endeav|fav|ferv|flav|harb|hon|hum|lab|neighb|^od|parl"
        r"|ranc|rig|rum|sav|savi|splend|tum|val|vap|vig)({})"
        r"(?=(?:|abl[ey]|al|ed|er|ful|hood|ing|ite|less|y)$)",
        "or",
        "our",
    ),
    (r"(?:calib|cent|fib|^lit|lust|meag|met|^sab|somb|spect|theat)({})$", "er", "re"),
    (r"^(?:def|lic|off|pret)({})", "ense", "ence"),
    (r"^(?:catal|dial)({})$", "og", "ogue"),
    (r"^(?:counse|jewe|labe|marve|mode|trave)({})(?=(?:ed|[eo]r|ing|ous)$)", "l", "ll"),
    (r"^(?:disti|enro|fulfi|insti)({})(?=(?:ment)?$)", "ll", "l"),
    (r"^({})", "gray", "grey"),
    (r"^({})", "skeptic", "sceptic"),
    (r"^({})$", "judgment", "judgement"),
    (r"^({})$", "maneuver", "manoeuvre"),
    (r"^({})$", "program", "programme"),
)
_RESPELLINGS = [
    (re.compile(context.replace("{}", old)), new)
    for context, american, british in _SPELLING_PAIRS
    for old, new in ((american, british), (british, american))
]


def spellings(word: str) -> frozenset[str]:
    """The word, with its British or American twin if it has one."""
    found = {word}
    for pattern, replacement in _RESPELLINGS:
        if match := pattern.search(word):
            found.add(word[: match.start(1)] + replacement + word[match.end(1) :])
    return frozenset(found)


def inflections(lemma: str, part_of_speech: str) -> frozenset[str]:
    """Every form of the lemma in either spelling, itself among them."""
    return frozenset(
        form for spelling in spellings(lemma) for form in _inflect(spelling, part_of_speech)
    )


def inflected_like(lemma: str, word: str, its_lemma: str, part_of_speech: str) -> str:
    """The lemma in the form that another word has: "crash", like "ran", gives "crashed"."""
    if part_of_speech not in _UNIVERSAL_TAGS or word == its_lemma:
        return lemma
    kind = _UNIVERSAL_TAGS[part_of_speech]

    def by_tag(base: str) -> dict[str, tuple[str, ...]]:
        regular = inflector().getAllInflectionsOOV(base, kind) if _WORD.fullmatch(base) else {}
        return regular | inflector().getAllInflections(base, kind)

    tags = (tag for tag, forms in by_tag(its_lemma).items() if word in forms)
    return by_tag(lemma).get(min(tags, default=""), (lemma,))[0]


def is_verb(lemma: str) -> bool:
    """Whether the dictionary has the lemma as a verb."""
    return bool(_listed_forms(lemma, "v"))


def is_word(word: str) -> bool:
    """Whether the dictionary has it as a form of a noun, verb, adjective or adverb."""
    return bool(lemmatizer().getAllLemmas(word))


@lru_cache(maxsize=2**15)
def lemmatize(word: str, part_of_speech: str) -> str:
    """The likeliest lemma of a word that may be inflected. Anything else comes back unchanged."""
    if part_of_speech == "v" and word in _CONTRACTIONS:
        return _CONTRACTIONS[word]
    for (lemma, listed_as), form in _MISSING_FROM_DICTIONARY.items():
        if (form, listed_as) == (word, part_of_speech):
            return lemma
    if part_of_speech not in _UNIVERSAL_TAGS:
        return word
    before, head, after = _around_head(word, part_of_speech)

    lemmas = lemmatizer().getLemma(
        head, _UNIVERSAL_TAGS[part_of_speech], lemmatize_oov=bool(_WORD.fullmatch(head))
    )
    return before + lemmas[0] + after if lemmas and lemmas[0] else word


def _inflect(lemma: str, part_of_speech: str) -> set[str]:
    if part_of_speech not in _UNIVERSAL_TAGS:
        return {lemma}
    before, head, after = _around_head(lemma, part_of_speech)
    if part_of_speech == "v":
        forms = _verb_forms(head)
    elif part_of_speech == "n":
        forms = _noun_forms(head)
    else:
        forms = set() if before else _degrees(head, part_of_speech)
    if missing := _MISSING_FROM_DICTIONARY.get((head, part_of_speech)):
        forms.add(missing)
    return {lemma} | {before + form + after for form in forms}


def _verb_forms(lemma: str) -> set[str]:
    forms = _listed_forms(lemma, "v")
    if not forms and (prefix := _VERB_PREFIX.match(lemma)):
        forms = {prefix[0] + form for form in _listed_forms(lemma[prefix.end() :], "v")}
    # The dictionary has only the modal uses of "can" and "dare".
    if lemma not in _MODALS and not any(form.endswith("ing") for form in forms):
        forms |= _regular_forms(lemma, "v")
    if re.search(r"[^aeiou][aeiou]l$", lemma) and lemma + "ed" in forms:
        forms |= {lemma + "led", lemma + "ling"}
    return forms | {short for short, verb in _CONTRACTIONS.items() if verb == lemma}


def _noun_forms(lemma: str) -> set[str]:
    if plurals := _listed_forms(lemma, "n") - {lemma}:
        return plurals
    # The dictionary calls "finance" and "sand" uncountable, so those go on to the rules.
    if re.search(r"[^su]s$", lemma):
        return set()
    plurals = _regular_forms(lemma, "n")
    if _WORD.fullmatch(lemma) and lemma[-1] not in "hsxyz":
        plurals.add(lemma + "s")
    if re.search(r"[a-z]{4}man$", lemma):
        plurals.add(lemma[:-2] + "en")
    if re.fullmatch(r"[a-z]+\d+", lemma) or lemma.isdigit():
        plurals.add(lemma + "s")
    return plurals


def _degrees(lemma: str, part_of_speech: str) -> set[str]:
    forms = _listed_forms(lemma, part_of_speech)
    # Elsewhere the rules mostly find other words: "both" gives "bother", and "hung" "hunger".
    if part_of_speech == "a" and re.search(r"[^aeiour]y$", lemma):
        forms |= _regular_forms(lemma, "a")
    return forms


def _listed_forms(lemma: str, part_of_speech: str) -> set[str]:
    by_tag = inflector().getAllInflections(lemma, _UNIVERSAL_TAGS[part_of_speech])
    return {form for forms in by_tag.values() for form in forms}


def _regular_forms(lemma: str, part_of_speech: str) -> set[str]:
    if not _WORD.fullmatch(lemma):
        return set()
    by_tag = inflector().getAllInflectionsOOV(lemma, _UNIVERSAL_TAGS[part_of_speech])
    return {form for forms in by_tag.values() for form in forms}


def _around_head(word: str, part_of_speech: str) -> tuple[str, str, str]:
    """Cuts out the part that inflects: "son" in "son-in-law", "see" in "sight-see"."""
    if part_of_speech == "n" and (compound := _HEAD_FIRST_COMPOUND.fullmatch(word)):
        return "", compound[1], compound[2]
    before, hyphen, head = word.rpartition("-")
    return (before + hyphen, head, "") if head else ("", word, "")
