"""Random simulation of a circuit on a GPU gives a counterexample, which the CPU records."""

import pytest

from riata.engines.circuits import simulation
from riata.engines.protocol import CircuitProblem
from riata.errors import GpuMemoryError
from riata.kernels.aigs import cuda
from riata.kernels.aigs.cpu import CpuColumns
from riata.options import Options
from riata.runtime.deadline import Deadline
from scripts.gpu_checks.circuits import counter_and_lock
from tests import emulator
from tests.circuits.random_circuits import refutes


def _device_that_refutes(requested):
    aig = counter_and_lock(3, 5)
    outcome = simulation.decide(CircuitProblem(aig), Options(device=requested), Deadline(60))
    assert refutes(aig, outcome.evidence)
    return outcome.device


@pytest.fixture(autouse=True)
def little_work(monkeypatch):
    monkeypatch.setattr(cuda, "_MOST_COLUMNS", 8)
    for module in ("cpu", "cuda"):
        monkeypatch.setattr(f"riata.kernels.aigs.{module}._EFFORT_PER_STRETCH", 1)
    monkeypatch.setattr(simulation, "repays_gpu", lambda *_, **__: True)


def test_a_gpu_is_used_on_request():
    assert _device_that_refutes("cuda") == "cuda"


def test_auto_adds_a_gpu_that_would_repay_its_start(monkeypatch):
    monkeypatch.setattr(CpuColumns, "advance", lambda *_: None)
    assert _device_that_refutes("auto") == "cuda"


def test_a_full_gpu_stops_only_a_search_that_asked_for_it():
    with emulator.full_after(0):
        assert _device_that_refutes("auto") == "cpu"
        with pytest.raises(GpuMemoryError):
            _device_that_refutes("cuda")
