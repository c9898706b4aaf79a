"""Seeded property tests, against definitions that are written out here."""

import random
from itertools import count, product

import pytest

import riata
from riata.engines.protocol import NetworkProblem
from riata.evidence.replay import replay
from riata.frontends.fsp.reduction import determinised, minimised
from riata.models.networks.lts import Lts
from riata.portfolio.assertions import in_product
from riata.runtime.deadline import Deadline
from tests.fsp.helpers import counts, load

FLUENT = "fluent F = <a, b> initially 1"
UNARY, BINARY = ["!", "X", "[]", "<>"], ["&&", "||", "->", "<->", "U", "W"]


def random_formula(rng, depth, unary=UNARY, binary=BINARY):
    if depth == 0 or rng.random() < 0.1:
        return (rng.choice(["a", "b", "c", "F"]),) if rng.random() < 0.7 else ("!", (rng.choice("abcF"),))
    operator = rng.choice(unary + binary)
    return operator, *(random_formula(rng, depth - 1, unary, binary) for _ in range(1 + (operator in binary)))


def written(formula):
    operator, *operands = formula
    texts = [written(operand) for operand in operands]
    return f"({texts[0]} {operator} {texts[1]})" if len(texts) == 2 else " ".join([operator, *texts])


def letters_of(run):
    letters, fluent = [], True
    for action in run:
        fluent = action == "a" or (fluent and action != "b")
        letters.append({action, "F"} if fluent else {action})
    return letters


def truth(formula, letters, loop):
    """The formula's value at each position of a lasso."""
    operator, *operands = formula
    if not operands:
        return [operator in letter for letter in letters]
    left, right = truth(operands[0], letters, loop), truth(operands[-1], letters, loop)

    def at(position):
        future = [*range(position, len(letters)), *range(loop, len(letters))]
        here, there = left[position], right[position]
        decisive = next(
            (right[later] for later in future if right[later] or not left[later]), operator == "W"
        )
        values = {"!": not here, "X": left[future[1]], "U": decisive, "W": decisive, "<->": here == there}
        values |= {"&&": here and there, "||": here or there, "->": there or not here}
        values |= {"[]": all(left[later] for later in future), "<>": any(left[later] for later in future)}
        return values[operator]

    return [at(position) for position in range(len(letters))]


@pytest.mark.parametrize("fair_choice", [True, False])
def test_on_a_single_run_exactly_one_of_a_formula_and_its_negation_holds(fair_choice):
    rng = random.Random(1)
    for _ in range(150):
        stem, cycle = rng.choices("abch", k=rng.randint(1, 3)), rng.choices("abch", k=rng.randrange(4))
        rest = f"({' -> '.join(cycle)} -> Q)" if cycle else rng.choice(["END", "STOP"])
        model = load(f"P = ({' -> '.join(stem)} -> Q), Q = {rest} \\{{h}}. ||S = P. {FLUENT}")
        formula, cycle = random_formula(rng, 4), cycle or ["h"]
        expected = truth(formula, letters_of(stem + 2 * cycle), len(stem + cycle))[0]
        found = riata.check_all(model, [written(formula), f"!{written(formula)}"], fair_choice=fair_choice)
        assert [(result.exact, result.holds) for result in found] == [(True, expected), (True, not expected)]


def random_rows(rng, states, names, most=3):
    return [
        [(rng.choice(names), rng.randrange(states)) for _ in range(rng.randint(1, most))]
        for _ in range(states)
    ]


def process(name, rows):
    choices = [" | ".join(f"{action}->Q{target}" for action, target in row) for row in rows]
    return f"{name} = Q0, " + ", ".join(f"Q{n} = ({choice})" for n, choice in enumerate(choices)) + ". "


def surely(formula, letters, position, wanted):
    """Whether the letters settle a safety formula, with nothing known beyond them."""
    operator, *operands = formula
    if position == len(letters):
        return False
    if not operands:
        return (operator in letters[position]) == wanted
    if operator in ("!", "X"):
        return surely(operands[0], letters, position + (operator == "X"), wanted == (operator == "X"))
    fails = [surely(operand, letters, position, False) for operand in operands]
    if operator == "[]":
        return fails[0] or surely(formula, letters, position + 1, False)
    if operator == "W":
        return fails[1] and (fails[0] or surely(formula, letters, position + 1, False))
    return any(fails) if operator == "&&" else all(fails)


def test_safety_traces_are_shortest():
    rng, lengths = random.Random(2), set()
    for _ in range(150):
        rows, formula = random_rows(rng, 4, "abc", 2), random_formula(rng, 3, ["X", "[]"], ["&&", "||", "W"])
        result = riata.check(load(process("P", rows) + FLUENT), written(formula))
        runs, shortest = {((), 0)}, None
        for length in range(1, 9):
            runs = {((*run, action), target) for run, state in runs for action, target in rows[state]}
            if any(surely(formula, letters_of(run), 0, False) for run, _ in runs):
                shortest = length
                break
        assert result.exact
        assert (result.counterexample and len(result.counterexample.steps)) == shortest
        lengths.add(shortest)
    assert lengths >= {None, 1, 2, 3, 4}


def test_progress_is_recurrence_under_fair_choice():
    rng, seen = random.Random(3), set()
    for _ in range(100):
        text = process("P", random_rows(rng, 6, "abcd", 2)) + process("R", random_rows(rng, 2, "cde"))
        text += "||S = (P || R). progress A = {a, c} progress B = if {d} then {b} "
        text += "assert C = []<>{a, c} assert D = ([]<>d -> []<>b)"
        verdicts = [result.verdict for result in riata.check_all(load(text))[2:]]
        assert verdicts[:2] == verdicts[2:]
        seen.add(tuple(verdicts))
    assert len(seen) == 4


def test_composing_in_stages_changes_nothing():
    rng = random.Random(4)
    for _ in range(40):
        parts = "".join(process(name, random_rows(rng, 3, rng.sample("abcde", 3))) for name in "ABC")
        assert counts(parts + "||S = (A || B || C).") == counts(
            parts + "compose ||T = (C || A). ||S = (B || T)."
        )


def random_system(rng):
    states = rng.randint(1, 9)
    edges = [
        (rng.randrange(states), rng.randrange(3), rng.randint(-1, states - 1)) for _ in range(2 * states)
    ]
    system = Lts.from_edges(("tau", "a", "b"), states, edges).reachable()
    return system.ending_at(system.dead_ends()[:1])


def after(system, states, action):
    """Where one action leads, with any taus round it; action 0 is any number of taus."""
    if action:
        before = after(system, states, 0) - {-1}
        states = {target for state in before for taken, target in system.row(state) if taken == action}
    for _ in count():
        more = {target for state in states - {-1} for taken, target in system.row(state) if taken == 0}
        if more <= states:
            return states
        states = states | more


def weak_bisimilarity(left, right):
    def kind(system, state):
        return state == -1, system.end in after(system, {state}, 0)

    pairs = product(range(-1, left.states), range(-1, right.states))
    related = {(p, q) for p, q in pairs if kind(left, p) == kind(right, q)}

    def matched(p, q, action):
        ours, theirs = after(left, {p}, action), after(right, {q}, action)
        answered = {(x, y) for x in ours for y in theirs} & related
        return {x for x, _ in answered} == ours and {y for _, y in answered} == theirs

    while broken := {pair for pair in related if not all(matched(*pair, action) for action in range(3))}:
        related -= broken
    return related


def test_minimal_is_the_least_weakly_bisimilar_system():
    rng = random.Random(5)
    for _ in range(200):
        system = random_system(rng)
        least = minimised(system, riata.Options(), Deadline())
        assert (0, 0) in weak_bisimilarity(system, least)
        assert all(p == q for p, q in weak_bisimilarity(least, least))


def test_deterministic_keeps_traces_and_failures():
    def fate(system, trace):
        states = after(system, {0}, 0)
        for action in trace:
            states = states if -1 in states else after(system, states, action)
        return "fails" if -1 in states else bool(states)

    rng = random.Random(6)
    for _ in range(100):
        system = random_system(rng)
        result = determinised(system, riata.Options(), Deadline())
        assert result.is_deterministic() or fate(system, ()) == "fails"
        for trace in (trace for length in range(5) for trace in product((1, 2), repeat=length)):
            assert fate(result, trace) == fate(system, trace)


def test_the_product_for_a_gpu_agrees_with_the_positions():
    rng, options, seen = random.Random(9), riata.Options(fair_choice=False), set()
    for _ in range(120):
        text = process("P", random_rows(rng, 4, "abch", 2)) + process("R", random_rows(rng, 2, "ac"))
        model = load(f"{text} ||S = (P || R)\\{{h}}. {FLUENT}")
        is_safety = rng.random() < 0.5
        operators = (["X", "[]"], ["&&", "||", "W"]) if is_safety else (UNARY, BINARY)
        prop = model.parse_property(written(random_formula(rng, 3, *operators)), options)
        outcome = in_product(NetworkProblem(model, prop), options, Deadline())
        expected = riata.check(model, prop.text, fair_choice=False)
        assert outcome.holds == expected.holds
        if not outcome.holds:
            trace = replay(model, prop, outcome.evidence, options, Deadline())
            assert not is_safety or len(trace.steps) == len(expected.counterexample.steps)
        seen.add((is_safety, outcome.holds, bool(expected.warnings)))
    assert len(seen) == 8
