"""Run under NUMBA_ENABLE_CUDASIM=1: what happens when the GPU is full, or slower than the deadline."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from unittest import mock

import numpy as np
import pytest

import riata
from riata.errors import GpuMemoryError
from riata.kernels import devices, gpu
from riata.kernels.batch.deciding import decide_batch
from riata.kernels.compositional.solver import OUTCOME
from riata.kernels.markov.monitors import START
from riata.kernels.simulation.cuda import CudaRunner
from riata.kernels.simulation.sampling import Sampler
from riata.runtime.deadline import Deadline
from scripts.gpu_checks.batch import crossed_batch
from scripts.gpu_checks.networks import compose
from scripts.gpu_checks.simulation import FORMULA, random_chain


@contextmanager
def full_after(allocations: int) -> Iterator[None]:
    made, allocate = count(), gpu.cuda.to_device

    def to_device(array):
        if next(made) >= allocations:
            raise GpuMemoryError("the GPU's memory ran out")
        return allocate(array)

    with mock.patch.object(gpu.cuda, "to_device", to_device):
        yield
    assert next(made) > allocations, "the GPU never filled up"


def a_full_gpu_is_a_limit():
    chain = random_chain(8)
    with full_after(3):
        result = riata.check(chain, "G F grant", engine="explicit", device="cuda")
    assert (result.verdict, result.reason) == ("unknown", "the GPU's memory ran out")
    with full_after(20), pytest.raises(riata.LimitReached, match="GPU's memory"):
        compose(3, "cuda")
    with full_after(5), pytest.raises(riata.LimitReached, match="GPU's memory"):
        riata.estimate(chain, FORMULA, steps=5, runs=10, device="cuda")


def a_batch_keeps_the_answers_of_its_first_launch():
    batch = crossed_batch("mixed", 30, 6)
    expected, _ = decide_batch(batch, "cpu", 1)
    for allocations, some_on_gpu in ((0, False), (9, True)):
        with full_after(allocations):
            found, on_gpu = decide_batch(batch, "cuda", 1)
        assert on_gpu.any() == some_on_gpu
        assert np.array_equal(expected.fields[:, OUTCOME], found.fields[:, OUTCOME])


def a_long_run_can_be_stopped():
    one_state = Sampler.of(np.arange(2), np.zeros(1, np.int32), np.ones(1), np.zeros(1, np.int32))
    cancel, launch = threading.Event(), gpu.Kernel.launch
    runner = CudaRunner(one_state, np.zeros(1, np.int32), Deadline(cancel=cancel))

    def launch_and_cancel(*arguments):
        launch(*arguments)
        cancel.set()

    with mock.patch.object(gpu.Kernel, "launch", launch_and_cancel), pytest.raises(riata.LimitReached):
        runner.final_rows(np.full((START + 1, 1), START, np.int32), 0, 1000, np.arange(2))


if __name__ == "__main__":
    assert devices.cuda_available()
    a_full_gpu_is_a_limit()
    a_batch_keeps_the_answers_of_its_first_launch()
    a_long_run_can_be_stopped()
    print("coped")
