from framesem_allennlp.annotations import Frame, Sentence
from framesem_allennlp.targets.overlooked import OverlookedUnits, fitting_units


def test_a_unit_is_overlooked_until_it_is_marked_or_passed_over_too_often():
    units = OverlookedUnits(limit=2)
    first = Sentence(("We", "won", "and", "are", "leaving"), (Frame(((4, 5),), "X", "leave.v"),))

    for _ in range(3):  # Later epochs bring the same sentence again.
        units.count(first, ["win.v", "be.v", "leave.v"])
    units.count(Sentence(("It", "is", "as", "it", "is"), ()), ["be.v", "be.v"])
    units.count(Sentence(("won",), (Frame(((0, 1),), "X", "win.v"),), has_all_targets=False), [])

    assert [unit in units for unit in ("win.v", "be.v", "leave.v")] == [True, False, False]


def test_only_the_units_that_the_tags_bear_out_are_uses():
    assert fitting_units(["bob.v", "bob.n"], [(0, 1)], ["VBD"]) == ["bob.v"]
    assert fitting_units(["bob.v", "bob.n"], [(0, 1)], ["NNP"]) == []
    assert fitting_units(["give up.v"], [(0, 1), (2, 3)], ["VBD", "PRP", "RP"]) == ["give up.v"]
    assert fitting_units(["take on.v"], [(0, 1), (2, 3)], ["VBD", "PRP", "IN"]) == []
