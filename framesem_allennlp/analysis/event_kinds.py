"""Tells the targets that name an event or a state from those that name a thing, date or number."""

from collections.abc import Collection, Iterator

from framesem_allennlp.analysis.usage import framenet_usage
from framesem_allennlp.lexicon import Lexicon, split_unit_name


def is_event(frame: str | None, unit: str | None, lexicon: Lexicon | None = None) -> bool:
    """A verb always is, and a preposition, adverb or number never. The rest go by their frame.

    The lexicon is asked only about a frame that is not FrameNet's.
    """
    lemma, part_of_speech = split_unit_name(unit or "")
    if part_of_speech == "v":
        return True
    if part_of_speech not in ("n", "a", "idio", ""):
        return False
    usage = framenet_usage()
    classes = _event_classes(frame or "", lexicon)
    if part_of_speech != "n":
        return "a" in classes if part_of_speech == "a" else bool(classes)
    listed = usage["frames"][frame]["nouns"] if frame in usage["frames"] else {}
    return listed.get(lemma, noun_by_rule(lemma, classes, tuple(usage["thing_endings"])))


def noun_by_rule(
    lemma: str, event_classes: Collection[str], thing_endings: tuple[str, ...]
) -> bool:
    return "n" in event_classes and not lemma.endswith(thing_endings)


def _event_classes(frame: str, lexicon: Lexicon | None) -> Collection[str]:
    known = framenet_usage()["frames"]
    if frame in known:
        return known[frame]["event_classes"]
    if lexicon is None or frame not in lexicon.frames:
        # What cannot be judged is kept.
        return ("n", "a")
    if ancestor := next((name for name in _ancestors(frame, lexicon) if name in known), None):
        return known[ancestor]["event_classes"]
    units = lexicon.frames[frame].lexical_units
    return ("n", "a") if any(unit.name.endswith(".v") for unit in units) else ()


def _ancestors(frame: str, lexicon: Lexicon) -> Iterator[str]:
    """The nearest first."""
    found = [frame]
    for name in found:
        for relation in lexicon.inheritance_of(name):
            if relation.parent not in found:
                found.append(relation.parent)
                yield relation.parent
