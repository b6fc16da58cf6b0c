"""What the training targets add to the lexicon: other spellings, other word orders and gaps."""

import json
from collections.abc import Collection, Iterable, Iterator

from framesem_allennlp.annotations import Frame, Sentence, join_adjacent
from framesem_allennlp.lexical.forms import PREPOSITIONS, Form, combine, fold_all, unit_forms
from framesem_allennlp.lexicon import LexicalUnit

_FUNCTION_WORDS = PREPOSITIONS | {
    *("a", "an", "the", "this", "that", "it", "there", "and", "or", "as", "not", "'s"),
    *("be", "is", "are", "was", "were", "been", "have", "has", "had", ",", "."),
}


def target_pattern(sentence: Sentence, frame: Frame) -> str | None:
    """One printable line that records a training target: `["give up.v", ["gave"], ["up"]]`.

    None if the frame names no lexical unit.
    """
    if not frame.lexical_unit:
        return None
    pieces = [
        [token.lower() for token in sentence.tokens[start:end]]
        for start, end in join_adjacent(frame.target)
    ]
    return json.dumps([frame.lexical_unit, *pieces])


def forms_by_unit(patterns: Iterable[str]) -> dict[str, set[Form]]:
    """Reads back what `target_pattern` wrote."""
    forms: dict[str, set[Form]] = {}
    for pattern in patterns:
        unit, *pieces = json.loads(pattern)
        choices = [[" ".join(fold_all(piece))] for piece in pieces]
        forms.setdefault(unit, set()).update(combine(choices, range(len(pieces))))
    return forms


def learned_forms(
    name: str, seen: Collection[Form], listed: Collection[Form], *, inflect: bool
) -> Iterator[Form]:
    """The forms to index for a unit that training has `seen`, beside those `listed` for it."""
    seen_words = {form.words for form in seen}
    if not listed:
        # The unit is outside the lexicon. Its name is trusted once a target bears it out.
        named = set(unit_forms(LexicalUnit.from_name(name), inflect=inflect))
        if any(form.words in seen_words for form in named):
            listed = named
            yield from named
    listed_words = {form.words for form in listed}
    seen_whole = not seen_words.isdisjoint(listed_words)
    for form in seen:
        if form.words not in listed_words:
            # Annotators slip: they mark only "carry" of "carry out", or "of" of "out of". Every
            # "of" would then be a candidate. A part counts if the whole is never what they mark.
            if seen_whole and any(set(form.words) < set(words) for words in listed_words):
                continue
            if inflect and listed and len(form.words) == 1 and form.words[0] in _FUNCTION_WORDS:
                continue
        yield form
        if inflect:
            yield from _inflected(form, listed_words)


def _inflected(form: Form, listed_words: Collection[tuple[str, ...]]) -> Iterator[Form]:
    """Varies the words that vary in the listed forms: "is there" also gives "were there"."""
    columns: dict[tuple[int, int], set[str]] = {}
    for words in sorted(listed_words):
        for place, word in enumerate(words):
            columns.setdefault((len(words), place), set()).add(word)
    choices = []
    for word in form.words:
        # Each column serves once, which bounds the number of combinations.
        key = next((key for key, column in columns.items() if word in column), None)
        choices.append(columns.pop(key) if key else {word})
    return combine(choices, form.gaps)
