"""Chooses a frame's doer and undergoer among its arguments, and marks negation, modals and voice.

Two things are weighed, as in naive Bayes: how often FrameNet saw the argument's role as a subject
or an object of this word, and how often a subject or an object is placed and marked as it is here.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from framesem_allennlp.analysis.cues import cue_of
from framesem_allennlp.analysis.usage import Counts, framenet_usage
from framesem_allennlp.analysis.verb_groups import (
    ADJECTIVE,
    NOUN,
    PARTICIPLE,
    VerbGroup,
    form_by_place,
    is_participle,
    read_group,
    verb_form,
)
from framesem_allennlp.annotations import Argument, Frame
from framesem_allennlp.lexicon import Lexicon, split_unit_name

Shares = tuple[float, ...]
"""For the doer, the undergoer and neither."""

DOER, UNDERGOER, NEITHER = range(3)

_CORE_PRIOR = {True: (0.35, 0.35, 0.3), None: (0.25, 0.25, 0.5), False: (0.01, 0.01, 0.98)}
_PRIOR_WEIGHT = 3.0
"""How many uses a broader estimate is worth, beside those of a narrower one."""
_DOUBT = 0.2
"""How often a parser's name for a role says nothing of its function."""
_LEAST_ODDS = 0.25
"""An argument with lower odds of a function is not given it."""
_NO_ARGUMENT: tuple[float, int | None] = (_LEAST_ODDS, None)
_BARE_ODDS, _DOUBTFUL_ODDS = 0.05, 1.0
"""That a form in -ed is passive: with no auxiliary, and with a doubtful one."""
_PASSIVES = ("passive", "participle")
_SEMI_AUXILIARY = re.compile(r"(?:supposed|meant)\s+to\b", re.IGNORECASE)
"""These look like passives, but nobody supposes anything in "it is supposed to rain"."""


class Participants(NamedTuple):
    doer: Argument | None
    undergoer: Argument | None
    negated: bool
    modal: bool
    passive: bool


_NOBODY = Participants(None, None, False, False, False)


def participants_of(
    frame: Frame, text: str, sentence_start: int, lexicon: Lexicon | None = None
) -> Participants:
    """The lexicon is asked only what a frame that is not FrameNet's inherits."""
    unit = frame.lexical_unit or ""
    start, end = frame.target[0]
    form = form_of(text[start:end], unit)
    if form in (None, NOUN):
        form = form_by_place(text, sentence_start, start, end) or form
    if form is None:
        return _NOBODY
    # A role that the target itself fills, as in "the attackers", names nobody else.
    arguments = [a for a in frame.arguments if a.spans[0][0] >= end or a.spans[0][1] <= start]
    before = [a.spans[0] for a in arguments if a.spans[0][0] < start]
    group = read_group(text, sentence_start, start, form, before)
    evidence = [(a.role, a.core, cue_of(text, a.spans, group.start, end)) for a in arguments]
    construction, *chosen = _choose(
        frame.frame, unit, constructions(group, unit), evidence, lexicon
    )
    doer, undergoer = [None if index is None else arguments[index] for index in chosen]
    passive = construction in _PASSIVES and not (
        _SEMI_AUXILIARY.match(text, start) or (doer is None and _names_a_feeling(unit, undergoer))
    )
    return Participants(doer, undergoer, group.negated, group.modal, passive)


@lru_cache(maxsize=8192)
def form_of(words: str, unit: str) -> int | None:
    """None for a word that has no subject, such as a preposition or a number."""
    lemma, part_of_speech = split_unit_name(unit)
    if part_of_speech == "a" and is_participle(words.lower()):
        return PARTICIPLE
    if part_of_speech not in ("v", "idio", ""):
        return {"n": NOUN, "a": ADJECTIVE}.get(part_of_speech)
    return verb_form(words.lower().partition(" ")[0], lemma.lower().partition(" ")[0])


def word_class(unit: str) -> str:
    """Its part of speech, but "injured" is apart from "ill", since its subject is an undergoer."""
    lemma, part_of_speech = split_unit_name(unit)
    return "participle" if part_of_speech == "a" and is_participle(lemma) else part_of_speech


def constructions(group: VerbGroup, unit: str) -> tuple[tuple[str, float], ...]:
    """Those that the target may be in, each with its odds before the arguments are seen."""
    if group.form & (NOUN | ADJECTIVE):
        return (("noun" if group.form == NOUN else "adjective", 1.0),)
    if not group.form & PARTICIPLE or group.auxiliary not in (None, "be", "get"):
        return (("active", 1.0),)
    if group.auxiliary and not group.doubtful:
        return (("passive", 1.0),)
    if unit.endswith(".a"):
        return (("participle", 1.0),)
    return ("active", 1.0), ("participle", _DOUBTFUL_ODDS if group.doubtful else _BARE_ODDS)


def _names_a_feeling(unit: str, undergoer: Argument | None) -> bool:
    """In "she was interested" the participle is an adjective, and nothing is done to her."""
    return unit.endswith(".a") and undergoer is not None and undergoer.role == "Experiencer"


def _choose(
    frame: str | None,
    unit: str,
    candidates: tuple[tuple[str, float], ...],
    evidence: Sequence[tuple[str, bool | None, str]],
    lexicon: Lexicon | None,
) -> tuple[str, int | None, int | None]:
    """The likeliest construction, with the places of its doer and its undergoer."""
    best = 0.0
    choice: tuple[str, int | None, int | None] = (candidates[0][0], None, None)
    for construction, likelihood in candidates:
        doers, undergoers = [_NO_ARGUMENT], [_NO_ARGUMENT]
        for index, (role, core, cue) in enumerate(evidence):
            shares, fits = (
                _role_shares(frame, unit, role, core, lexicon),
                _cue_fit(construction, cue),
            )
            neither = shares[NEITHER] * fits[NEITHER]
            likelihood *= neither
            if (odds := shares[DOER] * fits[DOER] / neither) > _LEAST_ODDS:
                doers.append((odds, index))
            if (odds := shares[UNDERGOER] * fits[UNDERGOER] / neither) > _LEAST_ODDS:
                undergoers.append((odds, index))
        for doer_odds, doer in doers:
            for undergoer_odds, undergoer in undergoers:
                joint = likelihood * doer_odds * undergoer_odds
                if joint > best and (doer is None or doer != undergoer):
                    best, choice = joint, (construction, doer, undergoer)
    return choice


@lru_cache(maxsize=1024)
def _cue_fit(construction: str, cue: str) -> Shares:
    """The probability of the cue, given each function."""
    table = framenet_usage()["cues"][construction]
    totals = [sum(column) + len(table) for column in zip(*table.values(), strict=True)]
    return tuple(
        (n + 1) / total for n, total in zip(table.get(cue, (0, 0, 0)), totals, strict=True)
    )


@lru_cache(maxsize=8192)
def _role_shares(
    frame: str | None, unit: str, role: str, core: bool | None, lexicon: Lexicon | None
) -> Shares:
    """From the broadest evidence to the narrowest: the role's name, the frame, and the word."""
    usage = framenet_usage()
    prior = _CORE_PRIOR[core]
    shares = _updated(prior, usage["role_names"].get(role))
    frame, role = _inherited_role(frame, role, lexicon)
    counts = usage["frames"][frame]["roles"].get(role, {}) if frame in usage["frames"] else {}
    # Only verbs have subjects and objects, so "the attack" follows the verbs of its frame.
    own = word_class(unit)
    shares = _updated(shares, counts.get("v") or counts.get("n") or counts.get("a"))
    if own in ("a", "participle"):
        shares = _updated(shares, counts.get(own))
    shares = _updated(shares, counts.get(unit))
    return tuple((1 - _DOUBT) * a + _DOUBT * b for a, b in zip(shares, prior, strict=True))


def _inherited_role(
    frame: str | None, role: str, lexicon: Lexicon | None
) -> tuple[str | None, str]:
    """For a role of a user's own frame, the nearest of FrameNet's that it inherits from."""
    found = [(frame, role)]
    for child, child_role in found:
        if child in framenet_usage()["frames"]:
            return child, child_role
        for relation in lexicon.inheritance_of(child) if lexicon and child else ():
            mapped = [name for name, own in relation.roles if own == child_role] or [child_role]
            found += [(relation.parent, x) for x in mapped if (relation.parent, x) not in found]
    return frame, role


def _updated(prior: Shares, counts: Counts | None) -> Shares:
    if counts is None:
        return prior
    total = sum(counts) + _PRIOR_WEIGHT
    return tuple((n + _PRIOR_WEIGHT * p) / total for n, p in zip(counts, prior, strict=True))
