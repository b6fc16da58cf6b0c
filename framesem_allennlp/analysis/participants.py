"""Chooses a frame's doer and undergoer among its arguments, and marks negation, modals and voice.

Two things are weighed, as in naive Bayes: how often FrameNet saw the argument's role as a subject
or an object of this word, and how often a subject or an object is placed and marked as it is here.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import prod

from framesem_allennlp.analysis.cues import cue_of
from framesem_allennlp.analysis.usage import Counts, framenet_usage
from framesem_allennlp.analysis.verb_groups import Form, VerbGroup, read_group, verb_form
from framesem_allennlp.annotations import Argument, Frame, Span
from framesem_allennlp.lexicon import Lexicon, split_unit_name

Shares = tuple[float, ...]
"""For the doer, the undergoer and neither."""

DOER, UNDERGOER, NEITHER = range(3)

_CORE_PRIOR = {True: (0.35, 0.35, 0.3), None: (0.25, 0.25, 0.5), False: (0.01, 0.01, 0.98)}
_PRIOR_WEIGHT = 3.0
"""How many uses a broader estimate is worth, beside those of a narrower one."""
_DOUBT = 0.1
"""How often a parser's name for a role says nothing of its function."""
_PASSIVE_ODDS = {None: 0.1, "shared be": 2.0, "shared get": 2.0}
"""For a participle with no auxiliary of its own, which may as well be a past tense."""

_FIRST_WORD = re.compile(r"[\w-]*")
_NEGATIVE_PHRASE = re.compile(r"(?:no|nobody|none|no-?one|nothing|neither)(?![\w.,-])", re.I)


@dataclass(frozen=True, slots=True)
class Participants:
    doer: Argument | None
    undergoer: Argument | None
    negated: bool
    modal: bool
    passive: bool


def participants_of(
    frame: Frame, text: str, sentence_start: int, lexicon: Lexicon | None = None
) -> Participants:
    """The lexicon is asked only what a frame that is not FrameNet's inherits."""
    target = min(frame.target)
    # A role that only the target itself fills, as in "the attackers", names nobody else.
    arguments = [each for each in frame.arguments if not _overlaps(each.spans, target)]
    unit = frame.lexical_unit or ""
    group = target_group(text, sentence_start, target, unit, [a.spans for a in arguments])
    cues = [cue_of(text, each.spans, group.start, target[1]) for each in arguments]
    roles = [_role_shares(frame.frame, unit, each.role, each.core, lexicon) for each in arguments]
    readings = []
    for construction, odds in constructions(unit, group).items():
        likelihood, *chosen = _likeliest(roles, cues, construction)
        readings.append((odds * likelihood, construction, chosen))
    _, construction, chosen = max(readings, key=lambda reading: reading[0])
    doer, undergoer = (None if index is None else arguments[index] for index in chosen)
    denied = any(
        each is not None and _NEGATIVE_PHRASE.match(text, *min(each.spans))
        for each in (doer, undergoer)
    )
    is_passive = construction in ("passive", "participle")
    return Participants(doer, undergoer, group.negated or denied, group.modal, is_passive)


def target_group(
    text: str, sentence_start: int, target: Span, unit: str, arguments: Sequence[Sequence[Span]]
) -> VerbGroup:
    lemma, part_of_speech = split_unit_name(unit)
    form = Form.PREDICATE
    if part_of_speech in ("v", "idio", ""):
        word = _first_word(text[target[0] : target[1]])
        form = verb_form(word, _first_word(lemma) or ("" if word.endswith("ed") else word))
    before = [span for spans in arguments for span in spans if span[1] <= target[0]]
    return read_group(text, sentence_start, target[0], form, before)


def constructions(unit: str, group: VerbGroup) -> dict[str, float]:
    """Those that the target may be in, each with its odds before the arguments are seen."""
    if group.form is Form.PREDICATE:
        return {"noun" if unit.endswith(".n") else "adjective": 1.0}
    if group.form & Form.PARTICIPLE and group.auxiliary in ("be", "get"):
        return {"passive": 1.0}
    if group.form & Form.PARTICIPLE and group.auxiliary in _PASSIVE_ODDS:
        return {"active": 1.0, "participle": _PASSIVE_ODDS[group.auxiliary]}
    return {"active": 1.0}


def _likeliest(
    roles: Sequence[Shares], cues: Sequence[str], construction: str
) -> tuple[float, int | None, int | None]:
    """The likelihood of the best choice, and the places of its doer and its undergoer."""
    weights = [
        [share * fit for share, fit in zip(shares, _cue_fit(construction, cue), strict=True)]
        for shares, cue in zip(roles, cues, strict=True)
    ]
    doers: list[tuple[float, int | None]] = [(1.0, None)]
    undergoers = doers.copy()
    for index, (doer, undergoer, neither) in enumerate(weights):
        doers.append((doer / neither, index))
        undergoers.append((undergoer / neither, index))
    odds, *chosen = max(
        ((a * b, i, j) for a, i in doers for b, j in undergoers if i is None or i != j),
        key=lambda choice: choice[0],
    )
    return odds * prod(each[NEITHER] for each in weights), *chosen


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
    part_of_speech = split_unit_name(unit)[1]
    # Only verbs have subjects and objects, so "the attack" follows the verbs of its frame.
    shares = _updated(shares, counts.get("v") or counts.get("n") or counts.get("a"))
    if part_of_speech == "a":
        shares = _updated(shares, counts.get("a"))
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


def _first_word(words: str) -> str:
    return _FIRST_WORD.match(words.lower())[0]  # type: ignore[index]


def _overlaps(spans: Sequence[Span], target: Span) -> bool:
    return any(start < target[1] and target[0] < end for start, end in spans)
