from framesem_allennlp.features.hierarchy import Hierarchy
from framesem_allennlp.lexicon import Lexicon, Relation

RELATIONS = [
    Relation("Inheritance", "Giving", "Lending", (("Donor", "Lender"), ("Theme", "Theme"))),
    Relation("Inheritance", "Act", "Giving", (("Agent", "Donor"),)),
    Relation("Using", "Lending", "Act", (("Lender", "Agent"),)),
    Relation("See_also", "Selling", "Lending"),
]


def test_a_lineage_follows_only_the_chosen_relations_upwards():
    hierarchy = Hierarchy(Lexicon("tiny", [], RELATIONS), ["Inheritance"])

    assert hierarchy.frame_lineage("Lending") == ["Lending", "Giving", "Act"]
    assert hierarchy.frame_lineage("Act") == ["Act"]
    assert hierarchy.role_lineage("Lending", "Lender") == ["Lender", "Donor", "Agent"]
    assert hierarchy.role_lineage("Lending", "Theme") == ["Theme"]


def test_a_cycle_ends():
    hierarchy = Hierarchy(Lexicon("tiny", [], RELATIONS), ["Inheritance", "Using"])

    assert hierarchy.frame_lineage("Act") == ["Act", "Lending", "Giving"]
