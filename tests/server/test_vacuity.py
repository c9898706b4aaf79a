import pytest

import riata
from riata.explanation import vacuity_warnings
from riata.runtime.deadline import Deadline


def serving(start):
    return {
        "states": {"idle": [], "asking": ["req"], "served": ["ack"]},
        "initial": [start],
        "transitions": [["idle", "idle"], ["asking", "served"], ["served", "asking"]],
    }


def warnings(model, formula, **options):
    result = riata.check(model, formula, explain=True, **options)
    assert result.holds
    return list(result.warnings)


@pytest.mark.parametrize(
    ("formula", "logic", "untested"),
    [
        ("G (req -> F ack)", "ltl", "F ack"),
        ("G (!req | X ack)", "ltl", "X ack"),
        ("G !ack & G (req -> F ack)", "ltl", "F ack"),
        ("AG (req -> AF ack)", "ctl", "AF ack"),
    ],
)
def test_a_request_that_never_occurs(formula, logic, untested):
    expected = f"vacuous truth: 'req' never occurs where it would matter, so '{untested}' is never tested"
    assert warnings(serving("idle"), formula, logic=logic) == [expected]


@pytest.mark.parametrize("formula", ["G (req -> F ack)", "G (!req | X ack)", "req U ack", "G (req xor ack)"])
def test_a_formula_whose_parts_all_matter_gets_no_warning(formula):
    assert warnings(serving("asking"), formula) == []


def test_a_part_that_never_matters():
    (warning,) = warnings(serving("asking"), "ack U req")
    assert "'ack' never matters" in warning


def test_a_part_that_counts_against_is_tried_as_true():
    assert warnings(serving("asking"), "G !(req & ack)") == []
    assert (
        "'req' never matters; the formula also holds with true"
        in warnings(serving("idle"), "G !(req & ack)")[0]
    )


def test_a_tautology():
    assert "holds on every model" in warnings(serving("asking"), "G (req | !req)")[0]


def test_a_limit_ends_the_search_without_an_error():
    model, options = riata.load(serving("idle")), riata.Options()
    (note,) = vacuity_warnings(model, model.parse_property("G (req -> F ack)", options), options, Deadline(0))
    assert "stopped early" in note


def test_the_command_line_warns_on_explain(cli):
    arguments = ("check", "0000100100101110110122124303243", "-f", "G (p & !p -> F q)")
    assert "vacuous" not in cli(*arguments)[1]
    status, output, _ = cli(*arguments, "--explain")
    assert status == 0
    assert "warning: vacuous truth" in output
