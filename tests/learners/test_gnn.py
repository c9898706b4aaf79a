import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy

import riata
from riata.errors import InputError
from riata.evidence.lassos import truth_on_lasso
from riata.learners import cards, datasets
from riata.learners.course import Course, Settings
from riata.learners.gnn import cpu, parameters, read_out, scoring
from riata.learners.gnn.graphs import formula_graph, sampled_lassos
from riata.learners.laboratory.contestants import PLAIN_RULE
from riata.learners.problems import canonical
from riata.options import Options
from riata.runtime.deadline import Deadline

SHIPPED = (cards.SHIPPED / "gnn.safetensors").read_bytes()


def with_lassos(problems):
    graphs = [formula_graph(canonical(*problem, Options())) for problem in problems]
    return [(graph, sampled_lassos(graph)) for graph in graphs]


def line(states):
    """Only the last state has `p`, and a message from it needs `states - 1` rounds to reach the first."""
    edges = [(state, min(state + 1, states - 1)) for state in range(states)]
    labels = np.arange(states)[:, None] == states - 1
    return riata.Kripke.from_edges(states, np.array(edges), [0], labels, ["p"])


@pytest.mark.parametrize("noise", [0, 0.2], ids=["shipped", "perturbed"])
def test_the_cpu_computes_what_the_torch_network_does(draw, noise):
    pytest.importorskip("torch_geometric")
    from riata.learners.gnn.batched import BatchedStreams

    rng = np.random.default_rng(1)
    tensors = {
        name: value + noise * rng.standard_normal(value.shape, np.float32)
        for name, value in sorted(parameters.read(SHIPPED).streams.items())
    }
    problems = [*draw("operators", 10, 14, 4), *draw("locked", 1, 20, 6), *draw("wide", 1, 60, 40)]
    problems += [(line(300), riata.parse("F p")), (line(2), riata.parse("p"))]
    prepared, streams = with_lassos(problems), cpu.Streams(tensors)
    in_torch = list(BatchedStreams(tensors, True, "cpu").roots(prepared, Options(), Deadline()))
    assert sorted(number for (number, _, _), _ in in_torch) == list(range(len(problems)))
    for (number, _, _), expected in in_torch:
        roots = streams.roots(*prepared[number], Options(), Deadline())
        assert roots.on_states == pytest.approx(expected.on_states, abs=0.01)
        assert np.array_equal(roots.on_copies, expected.on_copies)
        assert np.array_equal(roots.on_lassos, expected.on_lassos)


def test_the_read_out_computes_what_the_torch_one_does():
    pytest.importorskip("torch_geometric")
    import torch

    from riata.learners.gnn.network import ReadOut

    layers, rows = ReadOut(), torch.linspace(-1, 1, 5 * parameters.READ_OUT_INPUTS).view(5, -1)
    tensors = {name: value.numpy() for name, value in layers.state_dict(prefix="read_out.").items()}
    assert read_out.logits(tensors, rows.numpy()) == pytest.approx(layers(rows).detach().numpy(), abs=1e-5)


def test_the_route_of_a_gpu_gives_the_same_scores(draw, monkeypatch):
    """The torch network stands on the CPU here."""
    pytest.importorskip("torch_geometric")
    from riata.learners.gnn.batched import BatchedStreams

    problems, scorer = draw("operators", 8, 10), scoring.Scorer("gnn", SHIPPED)
    expected = scorer(problems, Options(device="cpu"), Deadline())
    assert scorer(problems, Options(device="cuda"), Deadline()) == pytest.approx(expected, abs=0.01)
    monkeypatch.setattr(scoring, "_device", lambda *_: "cuda")
    monkeypatch.setattr(scorer, "_on_cpu", None)
    scorer._in_torch["cuda"] = BatchedStreams(parameters.read(SHIPPED).streams, True, "cpu")
    assert scorer(problems, Options(), Deadline()) == pytest.approx(expected, abs=0.01)


def test_the_path_stream_has_learnt_every_operator_on_lassos(draw):
    problems, streams = draw("operators", 20, 200), cpu.Streams(parameters.read(SHIPPED).streams)
    seen = set()
    for (_, formula), (graph, lassos) in zip(problems, with_lassos(problems), strict=True):
        signs = streams.roots(graph, lassos, Options(), Deadline()).on_lassos
        for first, end in list(zip(lassos.firsts, lassos.firsts[1:], strict=False))[::32]:
            word = graph.problem.valuation[lassos.states[first:end]]
            seen.add(
                truth := bool(truth_on_lasso(formula, word, int(lassos.successor[end - 1] - first))[-1, 0])
            )
            assert signs[first] == truth
    assert seen == {False, True}


def test_lassos_are_paths_from_initial_states(draw):
    for graph, lassos in with_lassos(draw("operators", 10) + draw("locked", 1, 10, 5)):
        problem = graph.problem
        sources = np.repeat(np.arange(problem.states), np.diff(problem.indptr))
        steps = set(zip(lassos.states, lassos.states[lassos.successor], strict=True))
        assert steps <= set(zip(sources, problem.indices, strict=True))
        assert set(lassos.states[lassos.firsts]) == set(range(problem.starts))


def test_a_structure_too_deep_for_any_lasso_still_gets_a_prediction():
    problems = [(line(1100), riata.parse(text)) for text in ("X !p", "X p")]
    assert not len(with_lassos(problems)[0][1].firsts)
    assert list(scoring.Scorer("gnn", SHIPPED)(problems, Options(), Deadline()) > 0) == [True, False]


@pytest.mark.parametrize(("family", "count", "length"), [("mixed", 100, 200), ("wide", 40, 100)])
def test_it_is_level_with_the_plain_rule(draw, family, count, length):
    problems = draw(family, count, length)
    holds = np.array([riata.check(*problem).holds for problem in problems])
    guesses = scoring.Scorer("gnn", SHIPPED)(problems, Options(), Deadline()) > 0
    assert np.sum(guesses == holds) >= np.sum(PLAIN_RULE.probabilities(problems) == holds)


def test_a_prediction_on_a_cpu_imports_no_torch():
    pytest.importorskip("torch_geometric")
    answer = "riata.check('0000100100101110110122124303243', 'F q', engine='gnn').engine"
    code = f"import riata, sys; print({answer}, 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["gnn", "False"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"read_out.mix.bias": None}, "not the tensors"),
        ({"paths.label.weight": np.zeros((2, 2), np.float32)}, "not the tensors"),
        ({"paths.write.bias": np.full(1, np.nan, np.float32)}, "not numbers"),
    ],
)
def test_other_tensors_are_refused(change, cause):
    tensors = safetensors.numpy.load(SHIPPED) | change
    stored = safetensors.numpy.save({name: value for name, value in tensors.items() if value is not None})
    with pytest.raises(ValueError, match=cause):
        parameters.read(stored)


def test_hyperparameters_reach_the_training(data_set, tmp_path):
    pytest.importorskip("torch_geometric")
    from riata.learners.gnn.training import fit

    examples = datasets.read_split(data_set, "validation")[:8]

    def fitted(**chosen):
        settings = Settings(steps=1, device="cpu", parameters=chosen)
        course = Course(settings, examples, examples, tmp_path, "-".join(chosen), lambda _: None)
        return parameters.read(fit("gnn", course))

    usual, changed = fitted(), fitted(learning_rate=0.5, read_out_penalty=1000)
    assert not np.allclose(usual.streams["paths.write.bias"], changed.streams["paths.write.bias"])
    sizes = [np.abs(each.read_out["read_out.write.weight"]).max() for each in (usual, changed)]
    assert sizes[1] < sizes[0] / 10
    for chosen, cause in (({"rate": 0.1}, "no hyperparameter 'rate'"), ({"first_levels": 0}, "above 0")):
        with pytest.raises(InputError, match=cause):
            fitted(**chosen)
