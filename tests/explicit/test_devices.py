"""The work that a GPU does for components, and the choice of a device."""

import functools

import numpy as np
import pytest

from riata.kernels import devices
from riata.kernels.graphs import bfs_distances, selection
from riata.kernels.graphs.depth import depth_from, typical_depth
from scripts import shapes


def test_components_take_bounded_work_on_a_gpu(in_emulator):
    assert in_emulator("-m", "tests.explicit.emulated_components") == "bounded\n"


def test_auto_weighs_size_and_depth_and_survives_a_full_gpu(in_emulator):
    assert in_emulator("-m", "tests.explicit.emulated_auto") == "chosen well\n"


@pytest.mark.parametrize("shape", ["ring", "grid", "random"])
def test_depth_is_guessed_to_within_a_small_factor(shape):
    rng = np.random.default_rng(0)
    graph = shapes.shuffled(shapes.COMPONENT_SHAPES[shape](250_000, rng), rng)
    source = graph.indices[:1]
    levels = bfs_distances(*graph, source).max()
    assert levels / 4 < depth_from(graph, source).levels < 4 * levels
    assert levels / 4 < typical_depth(graph) < 4 * levels


def test_start_up_counts_until_it_has_been_paid(monkeypatch):
    monkeypatch.setattr(devices, "why_no_cuda", functools.cache(lambda: None))
    monkeypatch.setattr(devices, "has_cuda_kernels", lambda package: package == "graphs")
    assert not devices.repays_gpu(1, package="graphs") and not devices.repays_gpu(10, package="batch")
    assert not devices.repays_gpu(10, 8, "graphs") and not devices.why_no_cuda.cache_info().currsize
    assert devices.repays_gpu(10, package="graphs")
    assert devices.repays_gpu(1, package="graphs") and not devices.repays_gpu(0.01, package="graphs")


def test_no_work_repays_a_missing_gpu(monkeypatch):
    monkeypatch.setattr(devices, "why_no_cuda", functools.cache(lambda: "there is none"))
    assert not devices.repays_gpu(1e9) and not devices.might_repay_gpu(1e9)


def test_more_cores_need_more_work_to_repay_a_gpu(monkeypatch):
    monkeypatch.setattr(devices, "why_no_cuda", functools.cache(lambda: None))
    monkeypatch.setattr(devices, "has_cuda_kernels", lambda _: True)
    for cores, repays in ((2, True), (64, False)):
        monkeypatch.setattr(selection, "cpu_threads", lambda cores=cores: cores)
        assert devices.might_repay_gpu(selection.Forecast(2 * 10**9).cpu_seconds) == repays
