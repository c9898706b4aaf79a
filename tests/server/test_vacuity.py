import pytest

import riata
from riata.engines.notices import NO_FAIR_PATH
from riata.explanation import vacuity_warnings
from riata.runtime.deadline import Deadline
from riata.server.queries import Selection
from riata.server.tasks import explaining
from tests.server.test_views import ask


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


def as_smv(start):
    return {
        "format": "smv",
        "text": f"""MODULE main VAR s : {{idle, asking, served}};
            ASSIGN init(s) := {start};
            next(s) := case s = idle : idle; s = asking : served; TRUE : asking; esac;
            DEFINE req := s = asking; ack := s = served;""",
    }


SOUND = [
    ("ltl", "G !(req & ack) & G (req -> F ack) & G (ack -> X req) & G F ack"),
    ("ltl", "G (!req | !ack) & G (req -> req W ack)"),
    ("ltl", "G (ack -> O[1,2] (req xor ack))"),
    ("ctl", "AG (req -> AF ack) & AG EF req & !EF (req & ack)"),
    ("invar", "!(req & ack) & (req -> !ack) & (req | ack)"),
]
NEEDLESS = "never matters; the formula also holds with"
SUSPECT = [
    ("idle", "invar", "!(req & ack)", f"'req' {NEEDLESS} true in its place, since 'ack' is never true"),
    ("idle", "ctl", "AG (!req | !ack)", f"'!req' {NEEDLESS} false in its place, since 'ack' is never true"),
    ("asking", "ltl", "G (X req | (req xor ack))", f"'X req' {NEEDLESS} false in its place, since"),
    ("asking", "ltl", "ack U req", f"'ack' {NEEDLESS} false"),
    ("asking", "ctl", "AG (ack -> A [req U ack])", f"'req' {NEEDLESS} false"),
    (
        "idle",
        "ltl",
        "G (!req | ack | X ack)",
        "'req' never occurs where it would matter, so 'ack' or 'X ack' is",
    ),
    (
        "asking",
        "ctl",
        "AG (req -> AF (req | ack))",
        "'req | ack' is always true, so 'req' makes no difference",
    ),
    (
        "asking",
        "ctl",
        "EF (req -> ack)",
        "'ack' is never tested: it is enough that 'req -> ack' is true where",
    ),
    (
        "asking",
        "ltl",
        "G (req -> X (req -> ack))",
        "'req' never occurs where it would matter, so 'ack' is never",
    ),
    ("asking", "ctl", "AG (req -> req)", "the formula holds on every model"),
]


@pytest.mark.parametrize("form", [serving, as_smv])
def test_sound_properties_get_no_warning(form):
    for logic, formula in SOUND:
        assert warnings(form("asking"), formula, logic=logic) == []


@pytest.mark.parametrize(("start", "logic", "formula", "warning"), SUSPECT)
def test_both_forms_of_a_problem_warn_alike(start, logic, formula, warning):
    (found,) = warnings(serving(start), formula, logic=logic)
    assert found.startswith(f"vacuous truth: {warning}")
    assert warnings(as_smv(start), formula, logic=logic) == [found]


@pytest.mark.parametrize("formula", ["G (req | ack | req & ack)", "(req | ack) W (req & ack)"])
def test_only_a_list_of_states_gets_a_warning_for_a_case_that_does_not_arise(formula):
    assert NEEDLESS in warnings(serving("asking"), formula)[0]
    assert warnings(as_smv("asking"), formula) == []


def test_an_assumption_that_one_property_does_not_need_gets_no_warning():
    assert warnings(as_smv("asking"), "G F req -> G !(req & ack)") == []


@pytest.mark.parametrize(
    ("constraint", "expected"), [("", []), ("4 constraint 2\n", ["vacuous: no first step"])]
)
def test_a_bad_state_of_btor2(constraint, expected):
    model = {"format": "btor2", "text": f"1 sort bitvec 1\n2 zero 1\n3 bad 2\n5 input 1\n{constraint}"}
    (result,) = riata.check_all(model, explain=True)
    assert result.holds and [warning[:22] for warning in result.warnings] == expected


def test_what_the_engine_has_said_is_not_said_again():
    assert len(warnings(as_smv("idle"), "G (req -> F ack)")) == 1
    unfair = as_smv("asking")
    unfair["text"] += "FAIRNESS s = idle"
    assert warnings(unfair, "G (req -> F ack)") == [NO_FAIR_PATH]
    model, options = riata.load(unfair), riata.Options()
    prop = model.parse_property("G (req -> F ack)", options)
    assert vacuity_warnings(model, prop, options, Deadline()) == [NO_FAIR_PATH]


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


def test_the_page_does_not_warn_of_its_own_limit(monkeypatch):
    monkeypatch.setattr(explaining, "_VACUITY_SECONDS", 0)
    answer = ask(explaining.explain, Selection, serving("asking"), formula="G (req -> F ack)", explain=True)
    assert (answer["result"]["verdict"], answer["result"]["warnings"]) == ("holds", [])
