"""Puts together the file that framesem_allennlp/analysis/usage.py describes."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import lemminflect

from framesem_allennlp.analysis.usage import framenet_usage
from framesem_allennlp.framenet.lexicon_files import read_lexicon
from framesem_allennlp.framenet.release import Release
from framesem_allennlp.lexicon import Lexicon, split_unit_name

from recipes.event_words import EventWords
from recipes.functions import FunctionCounts
from recipes.valences import Valence, read_semantic_types


def write_usage(release: Path, valences: Sequence[Valence], output: Path) -> None:
    lexicon, types = read_lexicon(release), read_semantic_types(Release(release))
    # The verb groups of the sentences are read with these forms.
    usage: dict[str, Any] = _irregular_forms(lexicon)
    framenet_usage().update(usage)
    words = EventWords(lexicon, types, valences)
    functions = FunctionCounts(lexicon, types, valences)
    usage |= {
        "thing_endings": words.thing_endings,
        "cues": functions.cues,
        "role_names": functions.role_names,
        "frames": {
            name: {
                "parents": sorted(link.parent for link in lexicon.inheritance_of(name)),
                "event_classes": words.event_classes(name),
                "nouns": words.exceptions(name),
                "roles": functions.of_frame(name),
            }
            for name in lexicon.frames
        },
    }
    _write(usage, output)


def _irregular_forms(lexicon: Lexicon) -> dict[str, list[str]]:
    participles, past_tenses = set(), set()
    for frame in lexicon.frames.values():
        for verb in (
            unit.lexemes[0].lemma for unit in frame.lexical_units if unit.name[-2:] == ".v"
        ):
            forms = lemminflect.getAllInflections(verb, "VERB")
            past_tenses.update(forms.get("VBD", ()))
            participles.update(forms.get("VBN", forms.get("VBD", ())))
    lemmas = [split_unit_name(u.name) for f in lexicon.frames.values() for u in f.lexical_units]
    adjectives = {word for word, part in lemmas if part == "a" and _is_regular_participle(word)}
    return {
        "participles": sorted(adjectives | {x for x in participles if not x.endswith("ed")}),
        "past_tenses": sorted(past_tenses - participles),
    }


def _is_regular_participle(word: str) -> bool:
    verbs = lemminflect.getAllLemmas(word, "VERB").get("VERB", ())
    return word.endswith("ed") and any(verb != word for verb in verbs)


def _write(usage: dict[str, Any], output: Path) -> None:
    """One line for each entry of a table, so that a change can be read."""

    def compact(value: object) -> str:
        return json.dumps(value, separators=(",", ":"), sort_keys=True)

    def lines(value: object) -> str:
        if not isinstance(value, dict):
            return compact(value)
        return "{\n" + ",\n".join(f"{compact(k)}:{compact(value[k])}" for k in sorted(value)) + "}"

    tables = ",\n".join(f"{compact(key)}:{lines(value)}" for key, value in usage.items())
    output.write_text(f"{{{tables}}}\n")
