"""Run in the emulator: where `--device auto` puts work, and that a full GPU changes only the `device`.

Edges are made to look slow, so that graphs which the emulator can take count as large.
"""

import sys
from contextlib import contextmanager
from itertools import count
from unittest import mock

import numpy as np

import riata
from riata.kernels import devices
from riata.kernels.graphs import bfs_distances, selection, strong_components
from riata.kernels.graphs.steps import Graph
from riata.kernels.product import emptiness
from riata.kernels.simulation import selection as runners
from riata.models.kripke import Kripke
from scripts import shapes
from scripts.gpu_checks.simulation import FORMULA, random_chain
from tests import emulator

STATES = 3000
RNG = np.random.default_rng(0)
WIDE, DEEP = shapes.random(STATES, RNG), shapes.chain(4 * STATES, RNG)


def model_of(graph):
    return Kripke(*graph, [0], shapes.labels(graph, np.random.default_rng(0)))


def ltl(graph, device, formula="G F r -> G F s"):
    result = riata.check(model_of(graph), formula, engine="explicit", device=device)
    return (result.verdict, result.counterexample), result.device


def ctl(graph, device):
    result = riata.check(model_of(graph), "AG AF q & EF r", logic="ctl", device=device)
    return result.verdict, result.device


def bfs(graph, device):
    return bfs_distances(*graph, 0, device=device).tolist(), None


def scc(graph, device):
    return strong_components(*graph, device=device).tolist(), None


def estimate(_, device):
    result = riata.estimate(random_chain(100), FORMULA, steps=50, runs=20_000, seed=1, device=device)
    return result.violations, result.device


@contextmanager
def slow_cpu():
    """12,000 edges take it more than a second, and as many levels take a GPU longer still."""
    with (
        mock.patch.multiple(selection, EDGE_SECONDS=1e-4, LEVEL_SECONDS=1e-3, cpu_threads=lambda: 1),
        mock.patch.multiple(runners, LEAST_TIMED_SECONDS=0, clock=mock.MagicMock(now=count().__next__)),
        mock.patch.multiple(devices, _START_SECONDS=0.1, _COMPILE_SECONDS=0),
        mock.patch.object(emptiness, "FIRST_TEST", 64),
    ):
        yield


def run_automatically(work, graph):
    """The device that the result names, if it names one, and the launches."""
    with emulator.counting() as counts:
        answer, device = work(graph, "auto")
    assert answer == work(graph, "cpu")[0], work.__name__
    return device, counts.launches


def small_deep_or_short_work_never_starts_cuda():
    for work in (bfs, scc, ltl, ctl, estimate):
        assert run_automatically(work, WIDE) in ((None, 0), ("cpu", 0)), work.__name__
    with slow_cpu():
        for work in (bfs, scc, ltl, ctl):
            assert run_automatically(work, DEEP) in ((None, 0), ("cpu", 0)), work.__name__
        with_loop = Graph(WIDE.indptr, np.r_[0, WIDE.indices[1:]])
        (verdict, _), device = ltl(with_loop, "auto", "G F !q")
        assert (verdict, device) == ("violated", "cpu")
        with_sink = Graph(np.r_[WIDE.indptr, WIDE.indptr[-1]], WIDE.indices)
        assert bfs_distances(*with_sink, STATES).max() == 0
    assert not devices.why_no_cuda.cache_info().currsize
    assert not {"numba.cuda", "riata.kernels.gpu"} & set(sys.modules)


def large_wide_work_takes_the_gpu():
    for work in (bfs, scc, ltl, ctl, estimate):
        device, launches = run_automatically(work, WIDE)
        assert device != "cpu" and launches, work.__name__


def a_long_tail_sends_work_back():
    tail = 40_000
    indices = np.r_[WIDE.indices, np.minimum(STATES + 1 + np.arange(tail), STATES + tail - 1)].astype(
        np.int32
    )
    indices[4 * STATES - 1] = STATES
    graph = Graph(np.r_[WIDE.indptr, WIDE.indptr[-1] + 1 + np.arange(tail)], indices)
    with emulator.counting() as counts:
        found, _ = bfs(graph, "auto")
    assert found == bfs(graph, "cpu")[0] and max(found) >= tail
    assert counts.by_kernel["narrow"].launches and "_read_distance_kernel" not in counts.by_kernel


def the_cpu_goes_on_wherever_the_gpu_fills_up():
    for work in (bfs, scc, ltl, ctl, estimate):
        expected, _ = work(WIDE, "cpu")
        emulator.seed(0)
        with emulator.counting() as counts:
            work(WIDE, "auto")
        for granted in {*range(0, counts.allocations, counts.allocations // 6 + 1), counts.allocations - 1}:
            with emulator.full_after(granted):
                emulator.seed(0)
                answer, device = work(WIDE, "auto")
            assert answer == expected and device != "cuda", (work.__name__, granted)


if __name__ == "__main__":
    small_deep_or_short_work_never_starts_cuda()
    with slow_cpu():
        large_wide_work_takes_the_gpu()
        a_long_tail_sends_work_back()
        the_cpu_goes_on_wherever_the_gpu_fills_up()
    print("chosen well")
