import numpy as np
import pytest

import riata
from riata.engines.ctl.labelling import Labelling
from riata.kernels.graphs.cpu import Cpu
from riata.logic.formula import Op
from riata.runtime.deadline import Deadline
from tests.explicit.generators import random_ctl, random_model

CONNECTIVES = {
    Op.AND: lambda a, b: a & b,
    Op.OR: lambda a, b: a | b,
    Op.XOR: lambda a, b: a != b,
    Op.IFF: lambda a, b: a == b,
    Op.IMPLIES: lambda a, b: ~a | b,
    Op.NOT: lambda a, _: ~a,
}
# The first approximation, and the law that gives the next one.
FIXPOINTS = {
    Op.EVENTUALLY: (False, lambda a, b, later: a | later),
    Op.ALWAYS: (True, lambda a, b, later: a & later),
    Op.UNTIL: (False, lambda a, b, later: b | a & later),
    Op.WEAK_UNTIL: (True, lambda a, b, later: b | a & later),
    Op.RELEASE: (True, lambda a, b, later: b & (a | later)),
    Op.STRONG_RELEASE: (False, lambda a, b, later: b & (a | later)),
}
UNBOUNDED = {Op.BOUNDED_EVENTUALLY: Op.EVENTUALLY, Op.BOUNDED_ALWAYS: Op.ALWAYS, Op.BOUNDED_UNTIL: Op.UNTIL}


def by_definition(model, formula, number):
    node = formula.nodes[number]
    if node.op is Op.ATOM:
        return model.valuation([formula.atoms[node.left]])[:, 0]
    if not node.operands:
        return np.full(model.states, node.op is Op.TRUE)
    inner = node if node.op in CONNECTIVES else formula.nodes[node.left]
    operands = [by_definition(model, formula, operand) for operand in inner.operands]
    if node.op in CONNECTIVES:
        return CONNECTIVES[node.op](operands[0], operands[-1])

    def ahead(truth):
        quantifier = any if node.op is Op.SOME_PATH else all
        return np.array([quantifier(truth[model.successors(state)]) for state in range(model.states)])

    if inner.op is Op.NEXT:
        return ahead(operands[0])
    first, law = FIXPOINTS[UNBOUNDED.get(inner.op, inner.op)]
    truth = np.full(model.states, first)
    for _ in range(inner.bound + 1 if inner.op in UNBOUNDED else model.states + 1):
        truth = law(operands[0], operands[-1], ahead(truth))
    return truth


def model_of(labels, transitions, initial=("s0",)):
    states = {f"s{number}": list(label) for number, label in enumerate(labels)}
    edges = [[f"s{pair[0]}", f"s{pair[1]}"] for pair in transitions.split()]
    return {"states": states, "initial": list(initial), "transitions": edges}


def path_of(result):
    return [step.state for step in result.counterexample.steps], result.counterexample.loop


@pytest.mark.parametrize("seed", range(4))
def test_labels_and_verdicts_follow_the_definitions(seed):
    rng = np.random.default_rng(seed)
    for _ in range(100):
        model, text = random_model(rng, rng.integers(1, 9)), random_ctl(rng, rng.integers(1, 5))
        formula = riata.parse(text, logic="ctl")
        expected = by_definition(model.total, formula, formula.root)
        labelling = Labelling(model.total, formula, Cpu(Deadline()), 2**30)
        assert labelling.truth(formula.root).tolist() == expected.tolist(), text
        result = riata.check(model, text, logic="ctl")
        assert result.exact, (text, result.reason)
        assert result.holds == expected[model.initial].all(), text
        if not result.holds:
            state = result.details["fails_in_initial_state"]
            assert state == result.counterexample.steps[0].state
            assert int(state) in model.initial
            assert not expected[int(state)]


def test_a_response_fails_along_a_lasso():
    model = model_of(["", "p", "", "q"], "01 12 13 22 30")
    assert path_of(riata.check(model, "AG (p -> AF q)", logic="ctl")) == (["s0", "s1", "s2"], 2)


def test_one_path_shows_two_failures_where_it_can():
    model = model_of(["pq", "q", "q", "p"], "01 11 02 23 33")
    assert path_of(riata.check(model, "AG p | AG q", logic="ctl")) == (["s0", "s2", "s3"], 2)


def test_a_failure_that_branches_is_followed_as_far_as_one_path_goes():
    model = model_of(["r", "p", "", "p"], "01 11 12 23 33")
    assert riata.check(model, "F G p").holds
    assert path_of(riata.check(model, "AG (r -> AF AG p)", logic="ctl")) == (["s0", "s1"], 1)


def test_a_formula_and_its_negation_fail_in_different_initial_states():
    model = model_of(["", "p"], "00 11", initial=("s0", "s1"))
    missing, present = riata.check_all(model, ["EF p", "!EF p"], logic="ctl")
    assert (missing.details["fails_in_initial_state"], path_of(missing)) == ("s0", (["s0"], None))
    assert (present.details["fails_in_initial_state"], path_of(present)) == ("s1", (["s1"], 0))


def test_the_conjunct_that_a_path_can_show_is_chosen():
    model = model_of(["q", "q", ""], "01 11 02 22")
    assert path_of(riata.check(model, "EF p & AG q", logic="ctl")) == (["s0", "s2"], 1)


def test_depth_costs_no_stack():
    model = model_of(["p", ""], "01 10")
    assert riata.check(model, "AX " * 2000 + "p", logic="ctl").holds
    assert path_of(riata.check(model, "AX " * 2001 + "p", logic="ctl")) == (["s0", "s1"], 0)


def test_the_verdict_stands_when_its_trace_is_past_a_limit():
    model = model_of(["", "p"], "00 01")
    result = riata.check(model, "AF<=2000 p", logic="ctl", memory=0.001)
    assert (result.exact, result.holds, path_of(result)) == (True, False, (["s0"], None))
    assert any("memory limit" in warning for warning in result.warnings)


def test_the_command_line_names_the_initial_state(cli):
    status, out, _ = cli("check", "0000100100101110110122124303243", "--logic", "ctl", "-f", "AG EF (p & !q)")
    assert status == 1
    assert "fails in initial state" in out


@pytest.mark.parametrize("word", ["Error", "Alarm", "Failed", "Granted", "Xfer", "FAULT"])
def test_a_word_that_labels_no_state_is_false_whatever_it_starts_with(word):
    model = {"states": {"s": ["p"]}, "initial": ["s"], "transitions": [["s", "s"]]}
    result = riata.check(model, f"AG !{word} & AGEFp", logic="ctl")
    assert result.holds and result.length == 10
    assert result.warnings[0].startswith(f"'{word}' labels no state")


@pytest.mark.parametrize("text", ["AG Fready", "AG Fq", "AG Eready", "AG F Error", "A Error"])
def test_a_missing_quantifier_or_operator_is_not_taken_for_such_a_word(text):
    with pytest.raises(riata.InputError, match="directly under"):
        riata.check({"states": {"s": ["ready"]}, "initial": ["s"], "transitions": []}, text, logic="ctl")
