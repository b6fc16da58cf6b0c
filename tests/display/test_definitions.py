import pytest

from framesem_allennlp.display.definitions import without_lead_ins


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("It is usually an Object:", "It is usually an Object."),
        ("A gives B, as shown in the two examples following:", "A gives B."),
        ("A gives B. Note the following examples: For example:", "A gives B."),
        ("A hires B (see the example below). The one above has a Task:", "A hires B."),
        ("It can be a time, as in: Other uses are rare.", "It can be a time. Other uses are rare."),
        ("These are examples:", "These are examples."),
    ],
)
def test_a_definition_does_not_lead_into_examples_that_are_not_there(stored, shown):
    assert without_lead_ins(stored) == shown


@pytest.mark.parametrize(
    "definition",
    ["", "Note: The Donor comes first.", "It has two parts: a cause and an effect (above zero)."],
)
def test_other_definitions_are_left_alone(definition):
    assert without_lead_ins(definition) == definition
