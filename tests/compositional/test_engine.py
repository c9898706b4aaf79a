from collections import Counter

import numpy as np
import pytest

import riata
from riata import Kripke, Options
from riata.engines import compositional, explicit
from riata.engines.protocol import Outcome
from riata.kernels.compositional import solver
from riata.kernels.compositional.problem import LabelledGraph
from riata.learners.families import random_problem
from riata.runtime.deadline import Deadline
from scripts import differential
from scripts.peers.spot import Spot
from tests.oracles import assert_right


@pytest.mark.parametrize(
    "family", ["operators", "paper-25", "paper-500", "mixed-500", "wide-500", "locked-500"]
)
def test_known_answers(problems, family):
    stages = Counter()
    for problem in problems(family)[:200]:
        result = riata.check(problem["model"], problem["formula"], engine="compositional")
        assert_right(problem, result.to_dict())
        stages[result.stage] += 1
    assert set(stages) == ({"bounds", "splitting"} if family == "locked-500" else set(solver.STAGES))


def test_engines_agree_on_random_problems():
    with Spot() as spot:
        peer = (lambda model, formula: spot.check(model, formula, 20)[0]) if Spot.available() else None
        tally = differential.compare(differential.JUDGES, 7, 1500, peer, 5)
    assert tally["DISAGREEMENTS"] == 0 and tally["splitting from one node a state"] == 1500


def test_a_disagreement_is_found_and_shrunk():
    def flawed(model, formula):
        return differential.explicit(model, formula) or "xor" in differential.format_formula(formula)

    judges = {"right": differential.explicit, "flawed": flawed}
    model, formula = riata.load("0000100100101110110122124303243"), riata.parse("G (F p & X (q xor q))")
    model, formula = differential.shrink(judges, model, formula)
    assert (len(model.indices), differential.format_formula(formula)) == (0, "q xor q")


def test_path_truths_are_those_of_each_subformula_at_each_state():
    rng = np.random.default_rng(0)
    for _ in range(10):
        model, text = random_problem("operators", rng, 12, 4)
        formula = riata.parse(text)
        true, false = compositional.path_truths(model, formula, Options(), Deadline())
        for node, state in np.ndindex(true.shape):
            moved, part = (
                Kripke(model.indptr, model.indices, [state], model.labels, model.atoms),
                formula.subformula(node),
            )
            assert true[node, state] == differential.explicit(moved, part)
            assert false[node, state] == differential.explicit(moved, part.negated())


def test_the_solver_stays_inside_any_workspace(problems):
    outcomes = Counter()
    for problem in problems("locked-500")[:3] + problems("operators")[:150]:
        model, formula = riata.load(problem["model"]).total, riata.parse(problem["formula"])
        graph = LabelledGraph(
            model.indptr,
            model.indices,
            model.initial,
            model.valuation(formula.atoms).ravel(),
            len(formula.atoms),
        )
        for size in np.geomspace(8, 200_000, 60).astype(int):
            memory = np.full(size + 2000, 0x5A5A5A5A)
            solver.solve_on_cpu(
                formula.array, graph, solver.make_settings(0), memory[:size], np.zeros(1, np.int32)
            )
            assert (memory[size:] == 0x5A5A5A5A).all()
            assert memory[solver.OUTCOME] in (
                solver.OUT_OF_SPACE,
                solver.HOLDS if problem["holds"] else solver.VIOLATED,
            )
            outcomes[memory[solver.OUTCOME]] += 1
    assert len(outcomes) == 3


def test_limits_give_unknown(problems):
    problem = next(problem for problem in problems("locked-500") if not problem["holds"])
    for limit, words in (({"timeout": 1e-9}, "time limit"), ({"memory": 1e-5}, "memory limit")):
        result = riata.check(problem["model"], problem["formula"], engine="compositional", **limit)
        assert (result.verdict, result.exact) == ("unknown", False) and words in result.reason


def test_more_eventualities_than_a_label_holds_never_prove_anything():
    atoms = [f"a{number}" for number in range(70)]
    star = [[0, leaf] for leaf in range(1, 71)] + [[leaf, 0] for leaf in range(1, 71)]
    model = Kripke.from_edges(71, star, [0], np.eye(71, 70, -1, dtype=bool), atoms)
    text = "!(" + " & ".join(f"G F {atom}" for atom in atoms) + ")"
    assert not riata.check(model, text, engine="compositional", timeout=1).holds
    assert riata.check(model, text).verdict == "violated"


def test_a_long_conjunction_on_a_large_model_goes_part_by_part():
    states, atoms = 30_000, [f"a{number}" for number in range(30)]
    ring = np.arange(states)
    model = Kripke(
        np.arange(states + 1), (ring + 1) % states, [0], ring[:, None] % 30 == np.arange(30), atoms
    )
    text = "G (" + " & ".join(f"(a{number} -> F a{number + 1})" for number in range(29)) + ")"
    result = riata.check(model, text)
    assert (result.holds, result.stage) == (True, "29 conjuncts")
    assert riata.check(model, f"{text} & G (a1 -> X a3)").verdict == "violated"


@pytest.mark.parametrize("failure", ["stalls", "gives up"])
def test_the_other_engine_gets_its_turn(monkeypatch, failure):
    def stuck(problem, options, deadline):
        while failure == "stalls":
            deadline.check()
        raise riata.LimitReached("too large")

    monkeypatch.setattr(explicit, "decide", stuck)
    monkeypatch.setattr(compositional, "decide", lambda *_: Outcome(True))
    assert riata.check("0000100100101110110122124303243", "F q").engine == "compositional"


def test_a_part_that_is_undecided_leaves_the_whole_unknown(monkeypatch):
    def partly(problem, options, deadline):
        if "p" in problem.formula.atoms:
            raise riata.LimitReached("too large")
        return Outcome(True)

    for engine in (explicit, compositional):
        monkeypatch.setattr(engine, "decide", partly)
    for text in ("F p & F q", "F q & F p"):
        assert riata.check("0000100100101110110122124303243", text).verdict == "unknown"
