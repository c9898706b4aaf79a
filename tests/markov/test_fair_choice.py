import random
from collections import Counter

import numpy as np
import pytest

import riata
from riata.engines.markov import fair_choice
from riata.engines.protocol import GraphProblem
from riata.evidence.lassos import holds_on_lasso
from riata.evidence.replay import replay
from riata.markov import markov_chain, probability
from riata.runtime.deadline import Deadline
from tests.markov.oracles import exact_probability, random_chain, random_formula

FLUENT_PATTERNS = [
    "[]<>{}",
    "[]({} -> <>{})",
    "<>[]!{}",
    "[]<>({} && X {})",
    "(!{}) U {}",
    "<>({} && X({} U {}))",
]


def decide(model, text):
    prop = model.parse_property(text, options := riata.Options())
    outcome = fair_choice.decide(GraphProblem(model, prop.formula), options, Deadline())
    if not outcome.holds:
        replay(model, prop, outcome.evidence, options, Deadline())
    return outcome


def refutation(model, text):
    outcome = decide(model, text)
    return outcome.evidence, outcome.details["component"]


def test_it_holds_just_when_the_probability_is_one():
    rng, violated = random.Random(0), 0
    for _ in range(500):
        model, text = random_chain(rng, rng.randint(1, 6)), random_formula(rng, rng.randint(1, 10))
        decision = decide(model, text)
        assert decision.holds == (exact_probability(model, riata.parse(text)) == 1), text
        violated += not decision.holds
    assert 150 < violated < 400


def test_the_lasso_loops_in_a_bottom_component_and_dooms_the_runs_that_follow_it():
    rng, doomed = random.Random(1), 0
    for _ in range(150):
        chain, text = random_chain(rng, rng.randint(2, 8)), random_formula(rng, rng.randint(3, 25))
        model = riata.Kripke(chain.indptr, chain.indices, chain.initial, chain.labels, chain.atoms).total
        if (outcome := decide(model, text)).holds:
            continue
        lasso, component = outcome.evidence, outcome.details["component"]
        loop = lasso.states[lasso.loop :].tolist()
        from_the_loop = riata.Kripke(model.indptr, model.indices, loop[:1], model.labels, model.atoms)
        assert set(loop) <= set(component) and riata.info(from_the_loop).states == len(component)
        assert probability(forced(model, lasso.states.tolist() + 60 * loop), text).probability == 0, text
        doomed += 1
    assert doomed > 50


def forced(model, path):
    """The chain that takes this path first."""
    edges = [*zip(model.sources().tolist(), model.indices.tolist(), strict=True)]
    edges += [(model.states + n, model.states + n + 1) for n in range(len(path) - 2)]
    edges.append((model.states + len(path) - 2, path[-1]))
    labels = np.concatenate([model.labels, model.labels[path[:-1]]])
    return riata.Kripke.from_edges(len(labels), edges, [model.states], labels, model.atoms)


def test_the_lasso_finds_a_pattern_that_a_random_walk_would_miss():
    lock = markov_chain({**{n: [n + 1, 0] for n in range(200)}, 200: [0]}, 0, {200: "open", 0: "shut"})
    lasso, component = refutation(lock, "F G !(open & X shut & X X shut)")
    assert 200 in lasso.states[lasso.loop :] and len(component) == 201


@pytest.mark.parametrize("family", ["paper-500", "mixed-500", "locked-500", "wide-500"])
def test_long_formulas(problems, family):
    for row in problems(family)[:8]:
        model = riata.load(row["model"])
        plain, negated = decide(model, row["formula"]), decide(model, f"!({row['formula']})")
        assert not (plain.holds and negated.holds)
        assert plain.holds or not row["holds"]


def test_a_large_chain_with_many_bottom_components():
    states = 100_000
    line = np.arange(states // 2)
    edges = np.concatenate([np.stack([line, line + 1], 1), np.stack([line, line + states // 2], 1)])
    model = riata.Kripke.from_edges(states, edges, [0], {"bad": np.arange(states) == states - 7})
    assert decide(model, "G(bad -> X G bad)").holds
    lasso, component = refutation(model, "G F !bad")
    assert component.tolist() == [states - 7] and lasso.loop == states // 2 - 6
    assert not holds_on_lasso(riata.parse("G F !bad"), model.valuation(["bad"], lasso.states), lasso.loop)


def test_probability_one_agrees_with_fsps_fair_choice():
    """The chain's states are the process's transitions, each labelled with its action."""
    rng, verdicts = random.Random(2), Counter()
    for _ in range(120):
        moves = [
            (state, action, rng.randrange(4))
            for state in range(4)
            for action in rng.sample("pqr", rng.randint(1, 2))
        ]
        leaving = [[move for move in moves if move[0] == state] for state in range(4)]
        bodies = [" | ".join(f"{action} -> S{target}" for _, action, target in row) for row in leaving]
        process = {
            "format": "fsp",
            "text": ", ".join(f"S{n} = ({body})" for n, body in enumerate(bodies)) + ".",
        }
        chain = markov_chain(
            {move: leaving[move[2]] for move in moves}, leaving[0], {move: move[1] for move in moves}
        )
        text = rng.choice(FLUENT_PATTERNS).format(*rng.choices("pqr", k=3))
        answer, fair = probability(chain, text), riata.check(process, text)
        assert fair.exact and fair.holds == (answer.on_graph and answer.probability == 1), (process, text)
        verdicts[fair.holds, riata.check(chain, text).holds] += 1
    assert min(verdicts[False, False], verdicts[True, False], verdicts[True, True]) >= 5
