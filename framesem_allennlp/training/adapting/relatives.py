"""For each new frame and role, the old ones that are most like it, from the lexicon alone."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from framesem_allennlp.encoders.label_knowledge import Label, frame_labels, role_labels
from framesem_allennlp.lexicon import FrameEntry, Lexicon, Role, split_unit_name

Relatives = dict[Label, dict[Label, float]]
"""For each new label, some old ones with shares that add up to 1, the largest first."""

_WORD = re.compile(r"[^\W\d_]+")
_DEFINITION_WORDS = 40  # After that, FrameNet's definitions are mostly examples.
_ENDING = re.compile(r"(?<=...)(?:ing|e?d|e?s|e)$")
_NAME_COUNT = 3  # A word of a name counts as this many of a definition.
_NEAREST = 6
_PARENTS_SHARE = 0.5


def find_relatives(old: Lexicon, new: Lexicon) -> Relatives:
    """Half of the shares go to a label's parents, and the rest by the words that describe it."""
    added: set[Label] = set(frame_labels(new) + role_labels(new)).difference(
        frame_labels(old), role_labels(old)
    )
    parents: dict[Label, list[Label]] = defaultdict(list)
    for relation in new.relations[len(old.relations) :]:
        if relation.parent in old.frames:
            parents[relation.child,].append((relation.parent,))
            for its, name in relation.roles:
                if (relation.parent, its) not in added:
                    parents[relation.child, name].append((relation.parent, its))

    relatives: Relatives = {}
    if frames := sorted(label for label in added if len(label) == 1):
        search = _Search({(name,): _frame_words(x) for name, x in old.frames.items()})
        for frame in frames:
            alike = search.cosines(_frame_words(new.frames[frame[0]]))
            relatives[frame] = _shares(alike, parents[frame])
    if roles := sorted(label for label in added if len(label) == 2):
        search = _Search(
            {
                (x.name, role.name): _role_words(role)
                for x in old.frames.values()
                for role in x.roles
            }
        )
        for label in roles:
            role = next(x for x in new.frames[label[0]].roles if x.name == label[1])
            alike = search.cosines(_role_words(role))
            # A role behaves most like its namesake in a frame that is like its own.
            near = relatives.get(label[:1], {})
            alike = {x: cosine * (1 + 2 * near.get(x[:1], 0)) for x, cosine in alike.items()}
            relatives[label] = _shares(alike, parents[label])
    return relatives


def _shares(alike: Mapping[Label, float], parents: list[Label]) -> dict[Label, float]:
    nearest = {label: cosine**2 for label, cosine in Counter(alike).most_common(_NEAREST)}
    rest = (1 - _PARENTS_SHARE if parents else 1) / (sum(nearest.values()) or 1)
    shares = {label: weight * rest for label, weight in nearest.items()}
    for parent in parents:
        shares[parent] = shares.get(parent, 0) + (_PARENTS_SHARE if nearest else 1) / len(parents)
    return dict(sorted(shares.items(), key=lambda item: -item[1]))


def _frame_words(frame: FrameEntry) -> list[str]:
    lemmas = " ".join(split_unit_name(unit.name)[0] for unit in frame.lexical_units)
    roles = " ".join(role.name for role in frame.roles if role.core)
    return _described(frame) + _stems(lemmas) + _stems(roles)


def _role_words(role: Role) -> list[str]:
    return [*_described(role), f"={role.name}", f"={role.name}", f"core={role.core}"]


def _described(entry: FrameEntry | Role) -> list[str]:
    definition = " ".join(entry.definition.split(maxsplit=_DEFINITION_WORDS)[:_DEFINITION_WORDS])
    return _stems(entry.name) * _NAME_COUNT + _stems(definition)


def _stems(text: str) -> list[str]:
    return [_stem(word) for word in _WORD.findall(text.lower())]


@cache
def _stem(word: str) -> str:
    return _ENDING.sub("", word)


class _Search:
    """Cosines between bags of words, in which a rare word weighs more (tf-idf)."""

    def __init__(self, texts: Mapping[Label, Iterable[str]]) -> None:
        self._bags = {label: Counter(words) for label, words in texts.items()}
        self._labels: dict[str, list[Label]] = defaultdict(list)
        for label, bag in self._bags.items():
            for word in bag:
                self._labels[word].append(label)
        self._rarity = {
            word: math.log(1 + len(texts) / len(labels)) for word, labels in self._labels.items()
        }
        self._lengths = {
            label: math.hypot(*(count * self._rarity[word] for word, count in bag.items()))
            for label, bag in self._bags.items()
        }

    def cosines(self, words: Iterable[str]) -> dict[Label, float]:
        """Each is times the length of the query, which no ranking minds."""
        sums: dict[Label, float] = defaultdict(float)
        for word, count in Counter(words).items():
            for label in self._labels.get(word, ()):
                sums[label] += count * self._bags[label][word] * self._rarity[word] ** 2
        return {label: total / self._lengths[label] for label, total in sums.items()}
