"""What happens when the GPU is full, or slower than the deadline."""

import gc
import threading

import numpy as np
import pytest

import riata
from riata.kernels import gpu
from riata.kernels.markov.monitors import START
from riata.kernels.simulation import cuda as simulation
from riata.kernels.simulation.sampling import Sampler
from riata.runtime.deadline import Deadline
from scripts.gpu_checks.networks import compose
from scripts.gpu_checks.simulation import FORMULA, random_chain
from tests import emulator

CHAIN = random_chain(8)


def check():
    result = riata.check(CHAIN, "G F grant", engine="explicit", device="cuda")
    if result.verdict == "unknown":
        raise riata.LimitReached(result.reason)


def estimate():
    riata.estimate(CHAIN, FORMULA, steps=5, runs=10, seed=0, device="cuda")


def composition():
    compose(3, "cuda")


@pytest.mark.parametrize("work", [check, estimate, composition])
def test_a_gpu_that_fills_up_at_any_point_is_a_limit_and_is_left_empty(work):
    work()
    gc.collect()
    free = gpu.free_bytes()
    with emulator.counting() as counts:
        work()
    assert counts.allocations > 3
    for granted in range(counts.allocations):
        with (
            emulator.full_after(granted),
            pytest.raises(riata.LimitReached, match="the GPU's memory ran out"),
        ):
            work()
    gc.collect()
    assert gpu.free_bytes() == free


def test_a_long_run_can_be_stopped(monkeypatch):
    one_state = Sampler.of(np.arange(2), np.zeros(1, np.int32), np.ones(1), np.zeros(1, np.int32))
    cancel, launch = threading.Event(), gpu.Kernel.launch
    runner = simulation.CudaRunner(one_state, np.zeros(1, np.int32), Deadline(cancel=cancel))
    monkeypatch.setattr(gpu.Kernel, "launch", lambda *arguments: (launch(*arguments), cancel.set()))
    with emulator.counting() as counts, pytest.raises(riata.LimitReached):
        runner.final_rows(np.full((START + 1, 1), START, np.int32), 0, 10**6, np.arange(2))
    assert counts.launches == 1
