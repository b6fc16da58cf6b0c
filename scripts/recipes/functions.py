"""Counts how often each role is the doer or the undergoer, from FrameNet's grammatical functions.

FrameNet labels the surface: the subject of a passive is Ext, like that of an active. So the voice
of each use is read first, and its functions are turned into those of the active sentence.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from framesem_allennlp.analysis.cues import cue_of
from framesem_allennlp.analysis.participants import (
    DOER,
    NEITHER,
    UNDERGOER,
    constructions,
    form_of,
    word_class,
)
from framesem_allennlp.analysis.verb_groups import read_group
from framesem_allennlp.lexicon import Lexicon

from recipes.valences import Realization, SemanticTypes, Valence

FINITE_CLAUSES = ("Sfin", "Swhether", "Sinterrog", "QUO")
CLAUSES = (*FINITE_CLAUSES, "Sforto", "Sto", "Sing", "Sbrst", "VP")
PLACE_TYPES = {"Goal", "Source", "Path", "Location", "Locative_relation", "Time", "Duration"}
PLACE_ROLES = {"Goal", "Source", "Path", "Area", "Direction", "Location", "Place", "Medium"}
FEWEST_UNIT_USES = 3
SHARE_WITH_TO = 0.03


def _table() -> defaultdict[str, list[int]]:
    return defaultdict(lambda: [0, 0, 0])


class FunctionCounts:
    def __init__(self, lexicon: Lexicon, types: SemanticTypes, valences: Sequence[Valence]) -> None:
        self._types = types
        self._core = {
            (frame.name, role.name)
            for frame in lexicon.frames.values()
            for role in frame.roles
            if role.core_type in ("Core", "Core-Unexpressed")
        }
        self.cues = defaultdict(_table)
        self.role_names = _table()
        self._roles = defaultdict(lambda: defaultdict(_table))
        self._recipients = _recipient_roles(valences)
        nouns = []
        for valence in valences:
            is_labelled = any(each.function for each in valence.realizations)
            if is_labelled and valence.unit.endswith((".v", ".n", ".a")):
                valence = _without_own_roles(valence)
                self._count(valence)
                nouns += [valence] * valence.unit.endswith(".n")
        for valence in nouns:
            self._count_noun_cues(valence)

    def of_frame(self, frame: str) -> dict[str, dict[str, list[int]]]:
        """A unit's own counts are left out where they say no more than the frame's."""
        roles = {}
        for role, table in self._roles[frame].items():
            classes = {key: table[key] for key in ("v", "a", "participle", "n") if key in table}
            if "v" in classes:
                classes.pop("n", None)
            units = {
                key: counts
                for key, counts in table.items()
                if key[-2:] in (".v", ".a")
                and sum(counts) >= FEWEST_UNIT_USES
                and _distance(counts, table[word_class(key)]) > 0.1
            }
            if classes:
                roles[role] = classes | units
        return roles

    def _count(self, valence: Valence) -> None:
        part_of_speech = word_class(valence.unit)
        construction, cues = self._read(valence)
        functions = self._functions(valence, construction)
        for role, function in functions.items():
            if role in cues and construction != "noun":
                self.cues[construction][cues[role]][function] += 1
            for key in (valence.unit, part_of_speech):
                self._roles[valence.frame][role][key][function] += 1
            if part_of_speech == "v":
                self.role_names[role][function] += 1

    def _count_noun_cues(self, valence: Valence) -> None:
        """A noun has no subject or object, so each role counts as what it mostly is for verbs."""
        for role, cue in self._read(valence)[1].items():
            if counts := self._roles[valence.frame][role].get("v"):
                self.cues["noun"][cue][counts.index(max(counts))] += 1

    def _read(self, valence: Valence) -> tuple[str, dict[str, str]]:
        """The construction, and the cue of each role."""
        spans = defaultdict(list)
        for each in valence.realizations:
            spans[each.role].append(each.span)
        start, end = valence.target
        before = [each.span for each in valence.realizations if each.span[0] < start]
        form = form_of(valence.text[start:end], valence.unit)
        group = read_group(valence.text, 0, start, form, before)
        cues = {
            role: cue_of(valence.text, pieces, group.start, end) for role, pieces in spans.items()
        }
        first, *others = dict(constructions(group, valence.unit))
        has_no_object = not any(each.function == "Obj" for each in valence.realizations)
        lacks_subject = self._agent_phrase(valence) or self._unsaid_subject(valence)
        return (others[0] if others and has_no_object and lacks_subject else first), cues

    def _functions(self, valence: Valence, construction: str) -> dict[str, int]:
        def first(*functions: str) -> str | None:
            return next((x.role for x in valence.realizations if x.function in functions), None)

        if construction in ("passive", "participle"):
            doer = self._agent_phrase(valence) or self._unsaid_subject(valence)
            undergoer = first("Ext", "Head") or first("Obj") or self._complement(valence, doer)
        else:
            doer = first("Ext") or (first("Head") if construction == "adjective" else None)
            undergoer = first("Obj") or self._complement(valence, doer)
        if (valence.frame, undergoer) in self._recipients:
            undergoer = self._second_object(valence, (doer, undergoer)) or undergoer
        functions = {each.role: NEITHER for each in valence.realizations}
        chosen = {undergoer: UNDERGOER, doer: DOER}
        return functions | {role: function for role, function in chosen.items() if role}

    def _agent_phrase(self, valence: Valence) -> str | None:
        for each in valence.realizations:
            is_by_phrase = each.phrase_type == "PP" and _first_word(valence, each) == "by"
            if is_by_phrase and (valence.frame, each.role) in self._core:
                return each.role
        return None

    def _unsaid_subject(self, valence: Valence) -> str | None:
        return next((role for role, kind in valence.omitted if kind == "CNI"), None)

    def _second_object(self, valence: Valence, taken: tuple[str | None, ...]) -> str | None:
        """In "gave her the keys", FrameNet's Obj is `her`. But it is the keys that are given."""
        for each in valence.realizations:
            is_object = each.phrase_type in ("NP", *FINITE_CLAUSES)
            is_core = (valence.frame, each.role) in self._core
            if is_object and is_core and each.role not in taken:
                return each.role
        return None

    def _complement(self, valence: Valence, doer: str | None) -> str | None:
        """A verb with no object may have a clause, or the object of "look at" or "fire on"."""
        core = [
            each
            for each in valence.realizations
            if each.function in ("Dep", "Head")
            and each.role != doer
            and (valence.frame, each.role) in self._core
        ]
        clauses = [each for each in core if each.phrase_type.startswith(CLAUSES)]
        objects = [
            each
            for each in core
            if each.phrase_type.startswith(("PP", "NP", "AJP"))
            and each.role not in PLACE_ROLES
            and not self._types[valence.frame, each.role] & PLACE_TYPES
        ]
        return next((each.role for each in clauses + objects), None)


def _recipient_roles(valences: Sequence[Valence]) -> set[tuple[str, str]]:
    """The roles that are often marked with "to", which as objects are indirect ones."""
    uses, with_to = Counter(), Counter()
    for valence in valences:
        for each in valence.realizations:
            uses[valence.frame, each.role] += 1
            if each.phrase_type == "PP" and _first_word(valence, each) == "to":
                with_to[valence.frame, each.role] += 1
    return {key for key, count in with_to.items() if count >= SHARE_WITH_TO * uses[key]}


def _without_own_roles(valence: Valence) -> Valence:
    start, end = valence.target
    others = [each for each in valence.realizations if each.span[1] <= start or each.span[0] >= end]
    return valence._replace(realizations=tuple(sorted(others, key=lambda each: each.span)))


def _first_word(valence: Valence, realization: Realization) -> str:
    return valence.text[slice(*realization.span)].partition(" ")[0].lower()


def _distance(counts: list[int], others: list[int]) -> float:
    return max(abs(a / sum(counts) - b / sum(others)) for a, b in zip(counts, others, strict=True))
