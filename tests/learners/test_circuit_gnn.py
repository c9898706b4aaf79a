from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("torch_geometric")

import safetensors.torch
import torch

from riata.errors import InputError, UnavailableError
from riata.learners.circuit_gnn.network import SCHEDULE, VERDICT, Network, Shape
from riata.learners.circuit_gnn.scoring import Scorer
from riata.learners.circuit_gnn.training import Hyperparameters, examples_of, fit
from riata.learners.course import Course, Settings
from riata.learners.joined_graph import EDGE_KINDS, NODE_FEATURES
from riata.learners.observations import HORIZONS, JoinedGraph, Observation
from riata.learners.probes import FEATURES
from riata.options import Options
from riata.portfolio.candidates import CANDIDATES
from riata.runtime.deadline import Deadline

SMALL = {"width": 8, "layers": 2, "hidden": 8, "epochs": 1, "batch": 16, "rate": 0.03, "dropout": 0.05}


def tasks(count, seed, told_by="graph"):
    """Only one thing tells the verdict: whether a chain's second edge is inverted, or else a global feature.

    The first engine ends by the third horizon where the property holds. The others are not timed.
    """
    rng, made = np.random.default_rng(seed), []
    for number in range(count):
        holds, size = bool(number % 2), rng.integers(3, 7)
        kinds, features = np.zeros(size - 1, np.int32), np.zeros(len(FEATURES), np.float32)
        kinds[1] = EDGE_KINDS.index("operand inverted") * (holds and told_by == "graph")
        features[:2] = rng.random(), 1e6 + 1e6 * (holds and told_by == "features")
        edges = np.array([range(1, size), range(size - 1)], np.int32)
        graph = JoinedGraph(np.eye(size, len(NODE_FEATURES), dtype=np.float32), edges, kinds)
        finished = np.full((len(CANDIDATES), len(HORIZONS)), np.nan, np.float32)
        finished[0] = holds & (np.arange(len(HORIZONS)) >= 2)
        observation = Observation(features, graph, "circuit", False, False, None, CANDIDATES, 0.0)
        made.append(
            SimpleNamespace(
                holds=holds,
                family=number % 5,
                is_hard=True,
                importance=1,
                observation=observation,
                finished=finished,
            )
        )
    return made


def course(folder, told_by="graph", report=lambda _: None, steps=6000, **parameters):
    folder.mkdir(exist_ok=True)
    settings = Settings(steps=steps, device="cpu", parameters=SMALL | parameters)
    return Course(settings, tasks(64, 0, told_by), tasks(16, 1, told_by), folder, "run", report)


def scores(learner, parameters, tested, device="cpu"):
    return Scorer(learner, parameters)(
        [task.observation for task in tested], Options(device=device), Deadline()
    )


def untrained(learner):
    return safetensors.torch.save(Network(learner, Shape(8, 2, 8, True)).state_dict())


@pytest.mark.parametrize(("told_by", "global_features"), [("graph", False), ("features", True)])
def test_the_verdict_is_learnt(tmp_path, told_by, global_features):
    parameters = fit(VERDICT, course(tmp_path, told_by, global_features=global_features))
    tested = tasks(40, 2, told_by)
    found = scores(VERDICT, parameters, tested)
    assert (found > 0).tolist() == [task.holds for task in tested]
    assert scores(VERDICT, parameters, tested[35:36]) == pytest.approx(found[35], abs=1e-4)
    for task in tested:
        task.observation.features[:] = 0
    assert np.array_equal(scores(VERDICT, parameters, tested), found) != global_features


def test_times_are_learnt_from_the_engines_that_were_timed(tmp_path):
    tested = tasks(10, 2, "features")
    found = scores(SCHEDULE, fit(SCHEDULE, course(tmp_path, "features")), tested)
    assert found.shape == (10, len(CANDIDATES), len(HORIZONS)) and (np.diff(found) >= 0).all()
    assert np.array_equal(found[:, 0] > 0, [task.finished[0] for task in tested])


def test_an_interrupted_run_resumes_to_the_same_parameters(tmp_path):
    def interrupt(news):
        if "step 3 of 6" in news:
            raise KeyboardInterrupt

    before, heard = torch.get_rng_state(), []
    with pytest.raises(KeyboardInterrupt):
        fit(VERDICT, course(tmp_path / "cut", report=interrupt, steps=6))
    resumed = fit(VERDICT, course(tmp_path / "cut", report=heard.append, steps=6))
    assert "step 4 of 6" in heard[2]
    assert resumed == fit(VERDICT, course(tmp_path / "whole", steps=6))
    assert torch.equal(torch.get_rng_state(), before)


def test_without_validation_the_last_parameters_are_kept(tmp_path):
    plan = replace(course(tmp_path, steps=3), validation=[])
    kept, saved = (safetensors.torch.load(state) for state in (fit(VERDICT, plan), plan.restore(VERDICT)))
    assert saved["run/progress"][0] == 3 and torch.equal(kept["write.bias"], saved["now/write.bias"])


def test_no_family_or_verdict_dominates():
    given = tasks(104, 0)
    for number, task in enumerate(given):
        task.family, task.holds = ("large", True) if number < 100 else (number, number == 100)
    given[103].observation = replace(given[103].observation, settled=False)
    weights = examples_of(VERDICT, given, Hyperparameters()).weights
    assert weights[:100].sum() == pytest.approx(10 * weights[100])
    assert weights[:101].sum() == pytest.approx(weights[101:103].sum())
    assert weights[103] < weights[102] / 5


@pytest.mark.parametrize(
    "given", [{"depth": 2}, {"width": 0}, {"dropout": 1.0}, {"rate": float("nan")}, {"layers": "2"}]
)
def test_a_bad_hyperparameter_is_named(tmp_path, given):
    with pytest.raises(InputError, match=next(iter(given))):
        fit(VERDICT, course(tmp_path, **given))


def test_times_cannot_be_learnt_from_untimed_problems(tmp_path):
    plan = course(tmp_path)
    for task in plan.train:
        task.finished[:] = np.nan
    with pytest.raises(InputError, match="riata label"):
        fit(SCHEDULE, plan)


def test_other_parameters_are_refused():
    for parameters in (b"", safetensors.torch.save({"embed.bias": torch.zeros(())}), untrained(SCHEDULE)):
        with pytest.raises(ValueError, match="not the tensors"):
            Scorer(VERDICT, parameters)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_missing_gpu_is_reported():
    with pytest.raises(UnavailableError, match="no CUDA device"):
        scores(VERDICT, untrained(VERDICT), tasks(1, 0), "cuda")


@pytest.mark.parametrize("learner", [VERDICT, SCHEDULE])
def test_no_tensor_stays_on_the_cpu(learner):
    """Torch's `meta` device computes only shapes, so it stands in for a GPU."""
    devices = set()

    class Watching(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            devices.update(value.device.type for value in args if isinstance(value, torch.Tensor))
            return function(*args, **kwargs or {})

    network = Network(learner, Shape(8, 1, 8, True), 0.1).to("meta")
    with Watching():
        examples_of(learner, tasks(3, 0), Hyperparameters()).losses(network, [0, 2], "meta")
    assert devices == {"meta"}
