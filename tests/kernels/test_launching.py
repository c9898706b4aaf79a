"""The host's side of a launch: finding a usable GPU, checking arguments, and a full GPU."""

import logging
from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("numba_cuda", reason="the cuda extra is not installed")

from riata.errors import GpuMemoryError, InternalError, UnavailableError
from riata.kernels import devices, gpu


@pytest.fixture
def on_device(monkeypatch):
    """Makes numba-cuda's real device arrays, with no memory behind them."""
    from numba.cuda.cudadrv import devicearray

    monkeypatch.setattr(devicearray.devices, "get_context", lambda: SimpleNamespace(memalloc=bytearray))
    return devicearray.from_array_like


@pytest.fixture
def fresh_search_for_a_gpu():
    devices.why_no_cuda.cache_clear()
    yield
    devices.why_no_cuda.cache_clear()


def test_a_gpu_that_runs_no_kernel_is_not_chosen(fresh_search_for_a_gpu, monkeypatch):
    def refuse(_):
        raise RuntimeError("GPU compute capability 7.0 is not supported")

    monkeypatch.setattr(gpu.cuda, "is_available", lambda: True)
    monkeypatch.setattr(gpu.cuda, "to_device", refuse)
    assert devices.choose_device("auto", large=True) == "cpu"
    with pytest.raises(UnavailableError, match=r"capability 7\.0"):
        devices.choose_device("cuda", large=True)


@pytest.mark.provokes_fault
def test_arguments_that_a_gpu_would_misread_are_refused(on_device, monkeypatch):
    launched = []
    launchers = {(1, 1): lambda *arguments: launched.append(arguments)}
    monkeypatch.setattr(gpu.cuda, "jit", lambda *_, **__: lambda _: launchers)
    monkeypatch.setattr(gpu, "KERNELS", [])
    kernel = gpu.cuda_kernel("void(Tuple((int32[:, ::1], int64)))")(lambda _: None)
    table = np.zeros((2, 3), np.int32)
    misfits = [table, *map(on_device, (table.astype(np.int64), table.T, table[0]))]
    fit = on_device(table)
    for pair in [(array, 0) for array in misfits] + [(fit, 2**63), (fit, 0.5), (fit,)]:
        with pytest.raises(InternalError, match="do not fit"):
            kernel.launch(1, 1, pair)
    kernel.launch(1, 1, (fit, -1))
    kernel.launch(1, 1, (on_device(table[:0]), np.int32(1)))
    assert len(launched) == 2


def test_the_drivers_errors_for_a_full_gpu_become_a_limit(monkeypatch):
    from cuda.bindings.driver import CUresult
    from numba.cuda.cudadrv.driver import CudaAPIError, driver

    def fail_with(code):
        monkeypatch.setattr(gpu.cuda, "device_array", lambda *_: driver._check_cuda_python_error("", (code,)))
        gpu.device_array(1, np.int64)

    monkeypatch.setattr("numba.cuda.cudadrv.driver._logger", logging.getLogger(), raising=False)
    with pytest.raises(GpuMemoryError):
        fail_with(CUresult.CUDA_ERROR_OUT_OF_MEMORY)
    with pytest.raises(CudaAPIError):
        fail_with(CUresult.CUDA_ERROR_ILLEGAL_ADDRESS)


def test_a_full_or_slow_gpu_is_coped_with(in_simulator):
    assert in_simulator("-m", "tests.kernels.troubled_gpu") == "coped\n"
