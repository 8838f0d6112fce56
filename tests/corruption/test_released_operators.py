from released import pinning

from web2code_gym.corruption.task import DIMENSION_OF, RELEASED_OPERATORS


def test_a_further_operator_changes_no_task(monkeypatch):
    before = pinning.pin("micro-easy")
    monkeypatch.setitem(DIMENSION_OF, "blur", "colour")
    assert pinning.pin("micro-easy") == before


def test_the_operators_are_frozen():
    released = "realign reorder resize remove reword restyle_text recolour_text recolour_fill respace"
    assert " ".join(RELEASED_OPERATORS) == released
