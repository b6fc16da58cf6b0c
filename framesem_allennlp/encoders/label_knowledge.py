"""What the lexicon says of each frame and role: its description, and its ancestors."""

from collections.abc import Collection, Iterator

from framesem_allennlp.lexicon import FrameEntry, Lexicon, Role

Label = tuple[str, ...]
"""`(frame,)` or `(frame, role)`."""

_GENERATIONS = 3
_MOST_ANCESTORS = 7


def frame_labels(lexicon: Lexicon) -> list[Label]:
    return [(name,) for name in lexicon.frames]


def role_labels(lexicon: Lexicon) -> list[Label]:
    return [(frame.name, role.name) for frame in lexicon.frames.values() for role in frame.roles]


def descriptions(lexicon: Lexicon) -> Iterator[str]:
    """The name and definition of each of `frame_labels`, and then of each of `role_labels`."""
    entries: list[FrameEntry | Role] = [*lexicon.frames.values()]
    entries += [role for frame in lexicon.frames.values() for role in frame.roles]
    for entry in entries:
        text = f"{entry.name}: {entry.definition}" if entry.definition else entry.name
        yield " ".join(text.replace("_", " ").split())


def lineages(
    lexicon: Lexicon, labels: list[Label], relation_types: Collection[str]
) -> list[dict[int, int]]:
    """For each label, the number of itself and of its nearest ancestors, with their distances."""
    numbers = {label: number for number, label in enumerate(labels)}
    parents: list[list[int]] = [[] for _ in labels]
    for relation in (each for each in lexicon.relations if each.type in relation_types):
        pairs: list[tuple[Label, Label]] = [((relation.child,), (relation.parent,))]
        pairs += [
            ((relation.child, child_role), (relation.parent, its))
            for its, child_role in relation.roles
        ]
        for child, parent in pairs:
            if child in numbers and parent in numbers:
                parents[numbers[child]].append(numbers[parent])
    return [_lineage(number, parents) for number in range(len(labels))]


def _lineage(number: int, parents: list[list[int]]) -> dict[int, int]:
    distances, generation = {number: 0}, parents[number]
    for distance in range(1, _GENERATIONS + 1):
        if not generation:
            break
        new = sorted(set(generation).difference(distances))[: 1 + _MOST_ANCESTORS - len(distances)]
        distances.update(dict.fromkeys(new, distance))
        generation = [parent for each in new for parent in parents[each]]
    return distances
