import numpy as np
import pytest

import riata
from riata.engines.compositional import path_truths
from riata.evidence.lassos import truth_on_lasso
from riata.kernels.features import bounds, probes
from riata.learners import features
from riata.learners.problems import canonical
from riata.options import Options
from riata.runtime.deadline import Deadline

OPTIONS = Options()


def bounds_of(problem, sweeps):
    table = np.empty((len(problem.nodes), problem.states), np.uint8)
    bounds.fill_bounds(problem.nodes, problem.indptr, problem.indices, problem.valuation, sweeps, table)
    return table


@pytest.mark.parametrize("sweeps", [2, 64])
def test_every_bound_is_a_fact(draw, sweeps):
    known = []
    for model, formula in draw("operators", 200):
        problem = canonical(model, formula, OPTIONS)
        true, false = (part[:, problem.origin] for part in path_truths(model, formula, OPTIONS, Deadline()))
        table = bounds_of(problem, sweeps)
        facts = {
            bounds.ALL_TRUE: true,
            bounds.ALL_FALSE: false,
            bounds.SOME_TRUE: ~false,
            bounds.SOME_FALSE: ~true,
        }
        for bit, truth in facts.items():
            assert truth[table & bit > 0].all()
        known.append((table > 0).mean())
    assert np.mean(known) > 0.7


@pytest.mark.parametrize("aim", [probes.AIMLESS, probes.AT_STATE, probes.AT_LABEL])
def test_lassos_are_runs_and_are_evaluated_as_the_replay_does(draw, aim):
    for model, formula in draw("operators", 60):
        problem = canonical(model, formula, OPTIONS)
        graph = problem.indptr, problem.indices, problem.parent, problem.starts, problem.valuation
        paths, sizes, loops = probes.sample_lassos(*graph, aim, 6, 30)
        truth, found, _ = probes.truth_on_lassos(problem.nodes, problem.valuation, paths, sizes, loops)
        assert found == -1
        for lasso in (0, 31, 63):
            path = paths[lasso, : sizes[lasso]]
            assert path[0] < problem.starts
            for source, target in zip(path, [*path[1:], path[loops[lasso]]], strict=True):
                assert target in problem.indices[problem.indptr[source] : problem.indptr[source + 1]]
            expected = truth_on_lasso(formula, problem.valuation[path], loops[lasso])[:, 0]
            assert np.array_equal(truth >> lasso & 1, expected)


def test_the_canonical_graph_keeps_the_verdict(draw):
    for model, formula in draw("operators", 150, 8):
        problem = canonical(model, formula, OPTIONS)
        merged = riata.Kripke(
            problem.indptr, problem.indices, range(problem.starts), problem.valuation, formula.atoms
        )
        assert riata.check(merged, formula).holds == riata.check(model, formula).holds


def test_a_ring_too_long_to_refine_keeps_its_states():
    states = 20_000
    ring = riata.Kripke(
        np.arange(states + 1), (np.arange(states) + 1) % states, [0], {"p": np.arange(states) == 9}
    )
    problem = canonical(ring, riata.parse("G !p"), OPTIONS)
    assert problem.states == states
    assert features.probing_features(problem, OPTIONS)[features.PROBING.index("violation seen")]


def test_structural_features_evaluate_nothing():
    model = riata.load("0000100100101110110122124303243")
    true, false = (
        canonical(model, riata.parse(text), OPTIONS) for text in ("X q | X p & r", "X p | X q & r")
    )
    assert riata.check(model, "X q | X p & r").holds and not riata.check(model, "X p | X q & r").holds
    assert features.structural_features(true, OPTIONS) == pytest.approx(
        features.structural_features(false, OPTIONS)
    )
    assert features.probing_features(true, OPTIONS)[-1] != features.probing_features(false, OPTIONS)[-1]
