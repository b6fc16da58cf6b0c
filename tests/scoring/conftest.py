import pytest

from framesem_allennlp.lexicon import FrameEntry, LexicalUnit, Lexicon, Relation, Role


@pytest.fixture(scope="session")
def travel_lexicon():
    """Walking and Flying are children of Moving. Eating is tied to it only by See_also."""

    def entry(name, agent, *units):
        roles = (
            Role(agent),
            Role("Path"),
            Role("Time", "Peripheral"),
            Role("Cause", "Core-Unexpressed"),
        )
        return FrameEntry(name, roles, tuple(map(LexicalUnit.from_name, units)))

    return Lexicon(
        "travel",
        [
            entry("Moving", "Mover", "go.v"),
            entry("Walking", "Walker", "go.v", "walk.v"),
            entry("Flying", "Flier", "fly.v"),
            entry("Eating", "Eater", "eat.v"),
        ],
        [
            Relation("Inheritance", "Moving", "Walking", (("Mover", "Walker"), ("Time", "Time"))),
            Relation("Using", "Moving", "Flying", (("Mover", "Flier"), ("Path", "Time"))),
            Relation("See_also", "Moving", "Eating", (("Mover", "Eater"),)),
        ],
    )
