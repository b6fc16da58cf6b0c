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
    import networkx

    numbers = {label: number for number, label in enumerate(labels)}
    graph = networkx.DiGraph()
    graph.add_nodes_from(numbers.values())
    for relation in lexicon.relations:
        pairs: list[tuple[Label, Label]] = [((relation.child,), (relation.parent,))]
        pairs += [
            ((relation.child, child_role), (relation.parent, its))
            for its, child_role in relation.roles
        ]
        for child, parent in pairs:
            if relation.type in relation_types and child in numbers and parent in numbers:
                graph.add_edge(numbers[child], numbers[parent])
    found = (networkx.single_source_shortest_path_length(graph, x, _GENERATIONS) for x in graph)
    return [
        dict(sorted(distances.items(), key=lambda item: item[::-1])[: 1 + _MOST_ANCESTORS])
        for distances in found
    ]
