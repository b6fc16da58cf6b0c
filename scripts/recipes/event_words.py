"""Decides which of FrameNet's nouns and adjectives name an event or a state.

Frames are judged by their place among FrameNet's relations. A frame of events still has nouns for
its participants, such as `attacker`, and these show in the annotation: they fill a role themselves.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from framesem_allennlp.analysis.event_kinds import noun_by_rule
from framesem_allennlp.lexicon import Lexicon, split_unit_name

from recipes.valences import SemanticTypes, Valence

# The tops of FrameNet's hierarchy of frames.
EVENT_ROOTS = {"Event", "Process", "State"}
THING_ROOTS = {"Entity", "Locale", "Relation"}
ATTRIBUTE_ROOT = "Attributes"
# The branches of its hierarchy of semantic types.
EVENT_TYPES = {"State_of_affairs", "Event", "State", "Activity", "Human_act", "Intentional_act"}
THING_TYPES = {"Agentive_noun", "Participating_entity", "Human", "Artifact", "Transparent Noun"}

PERSON_TYPES = {"Sentient", "Human", "Animate_being", "Group", "Organization"}

FEWEST_USES, SHARE_AS_PARTICIPANT = 2, 0.5
FEWEST_WITH_ENDING, SHARE_WITH_ENDING = 12, 0.62


class EventWords:
    def __init__(self, lexicon: Lexicon, types: SemanticTypes, valences: Iterable[Valence]) -> None:
        self._lexicon, self._types = lexicon, types
        self._lineage = cache(self._find_lineage)
        self._uses: Counter[tuple[str, str]] = Counter()
        self._own_roles: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._adjective_functions: dict[str, Counter[str]] = defaultdict(Counter)
        for valence in valences:
            key = valence.frame, valence.unit
            self._uses[key] += bool(valence.realizations)
            for each in valence.realizations:
                if each.span[0] <= valence.target[0] < each.span[1]:
                    self._own_roles[key][each.role] += 1
                if valence.unit.endswith(".a"):
                    self._adjective_functions[valence.frame][each.function] += 1
        self.thing_endings = self._find_thing_endings()

    def event_classes(self, frame: str) -> list[str]:
        if not self._is_of_events(frame):
            return []
        endings = tuple(self.thing_endings)
        verdicts = [v for noun, v in self._verdicts(frame).items() if not noun.endswith(endings)]
        # A word that is not listed is taken to be like most of those that are.
        nouns = ["n"] if 2 * sum(verdicts) >= len(verdicts) else []
        return nouns + (["a"] if self._has_states(frame) else [])

    def exceptions(self, frame: str) -> dict[str, bool]:
        classes, endings = self.event_classes(frame), tuple(self.thing_endings)
        verdicts = self._verdicts(frame) if self._is_of_events(frame) else {}
        return {
            lemma: is_event
            for lemma, is_event in verdicts.items()
            if is_event != noun_by_rule(lemma, classes, endings)
        }

    def _is_of_events(self, frame: str) -> bool:
        entry, lineage = self._lexicon.frames[frame], self._lineage(frame)
        if lineage & THING_ROOTS or self._types[frame, ""] & THING_TYPES:
            return False
        if lineage & EVENT_ROOTS or self._verbs(frame):
            return True
        if ATTRIBUTE_ROOT in lineage:
            return False
        # Two in five frames are under no root. One of events is related to another, and has
        # either a time at which it happens or a sentient participant.
        is_related = any(
            self._lineage(other) & EVENT_ROOTS or self._verbs(other)
            for link in self._lexicon.relations
            if link.child == frame and link.type != "See_also"
            for other in [link.parent]
        )
        has_time = any(role.name == "Time" and not role.core for role in entry.roles)
        has_person = any(r.core and "Sentient" in self._types[frame, r.name] for r in entry.roles)
        return has_time or (is_related and has_person)

    def _has_states(self, frame: str) -> bool:
        """An adjective for a state is mostly said of a subject, and not put before a noun."""
        lineage, functions = self._lineage(frame), self._adjective_functions[frame]
        if ATTRIBUTE_ROOT in lineage:
            return False
        return bool(lineage & EVENT_ROOTS) or functions["Ext"] >= functions["Head"]

    def _verbs(self, frame: str) -> list[str]:
        units = self._lexicon.frames[frame].lexical_units
        return [unit.lexemes[0].lemma for unit in units if unit.name.endswith(".v")]

    def _find_lineage(self, frame: str) -> frozenset[str]:
        parents = (link.parent for link in self._lexicon.inheritance_of(frame))
        return frozenset({frame}).union(*map(self._lineage, parents))

    def _verdicts(self, frame: str) -> dict[str, bool]:
        """For the nouns of which FrameNet says enough."""
        verdicts = {}
        verbs = self._verbs(frame)
        for unit in self._lexicon.frames[frame].lexical_units:
            lemma, part_of_speech = split_unit_name(unit.name)
            key = frame, unit.name
            if part_of_speech != "n":
                continue
            if self._types[key] & THING_TYPES or any(_is_agent_noun(lemma, v) for v in verbs):
                verdicts[lemma] = False
            elif self._uses[key]:
                as_participant = sum(
                    count
                    for role, count in self._own_roles[key].items()
                    if self._is_participant(frame, role, lemma)
                )
                if as_participant or self._uses[key] >= FEWEST_USES:
                    verdicts[lemma] = as_participant < SHARE_AS_PARTICIPANT * self._uses[key]
            elif any(_is_action_noun(lemma, verb) for verb in verbs):
                verdicts[lemma] = True
        return verdicts

    def _is_participant(self, frame: str, role: str, noun: str) -> bool:
        """Whether a noun that fills this role itself is a thing. A `disaster` fills one too."""
        types = self._types.get((frame, role), frozenset())
        if types & EVENT_TYPES or "event" in role.lower():
            return False
        if types & PERSON_TYPES:
            return True
        if not self._lexicon.is_core(frame, role):
            return False
        # A `call` is what is said as well as the saying.
        return not any(_is_action_noun(noun, verb) for verb in self._verbs(frame))

    def _find_thing_endings(self) -> list[str]:
        nouns, things = Counter(), Counter()
        for frame in filter(self._is_of_events, self._lexicon.frames):
            for lemma, is_event in self._verdicts(frame).items():
                for ending in {lemma[-length:] for length in (2, 3, 4)}:
                    nouns[ending] += 1
                    things[ending] += not is_event
        endings = {
            ending
            for ending, count in nouns.items()
            if ending.isalpha()
            and count >= FEWEST_WITH_ENDING
            and things[ending] >= SHARE_WITH_ENDING * count
        }
        return sorted(each for each in endings if not {each[1:], each[2:]} & endings)


def _is_action_noun(noun: str, verb: str) -> bool:
    return noun == verb or (noun.endswith(("ion", "ment", "ing")) and noun.startswith(verb[:4]))


def _is_agent_noun(noun: str, verb: str) -> bool:
    stems = (verb, verb.removesuffix("e"), verb + verb[-1])
    return noun.endswith(("er", "or")) and noun[:-2] in stems
