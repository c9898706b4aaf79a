"""The host's side of a launch, against the emulated driver."""

import ctypes
import pickle
import threading
from typing import NamedTuple

import numpy as np
import pytest

from riata.errors import GpuMemoryError, InternalError
from riata.kernels import driver, gpu
from riata.kernels.gpu import cuda, cuda_kernel, device_array, to_device
from tests import emulator


class Inner(NamedTuple):
    flag: bool
    table: object
    small: int


@cuda_kernel("void(int8, Tuple((Tuple((boolean, int32[:, ::1], int32)), uint64)), boolean, int64[::1])")
def echo(first, nested, last, out):
    (flag, table, small), large = nested
    if cuda.grid(1) == 0:
        out[0], out[1], out[2], out[3], out[4] = first, flag, small, large, last
        out[5], out[6], out[7] = table.shape[0], table.shape[1], table.size
        out[8] = table[-1, 1] + table[:, 0][-1] if len(table) else 0


def echoed(table, first=0):
    out = device_array(9, np.int64)
    echo.launch(1, 1, first, (Inner(True, table, np.int32(-7)), 2**64 - 2), False, out)
    return out.copy_to_host().tolist()


def test_every_kind_of_argument_arrives():
    table = to_device(np.arange(15, dtype=np.int32).reshape(5, 3))
    assert echoed(table, -128) == [-128, 1, -7, -2, 0, 5, 3, 15, 13 + 12]
    assert echoed(to_device(pickle.loads(pickle.dumps(table.copy_to_host())))) == echoed(table)  # a new dtype
    assert echoed(table[1:3])[5:] == [2, 3, 6, 7 + 6]
    assert echoed(table[4:2])[5:] == echoed(device_array((0, 3), np.int32))[5:] == [0, 3, 0, 0]


def test_the_parameters_are_those_that_numba_cuda_would_pass():
    table = cuda.to_device(np.arange(15, dtype=np.int32).reshape(5, 3))
    ours, theirs = to_device(table.copy_to_host()), []
    (kernel,) = cuda.jit("void(int32[:, ::1])")(lambda _: None).overloads.values()
    kernel._prepare_args(kernel.argument_types[0], table[1:3], 0, [], theirs)
    words = np.frombuffer(ours[1:3].words, np.uint64).tolist()
    words[4] += table.__cuda_array_interface__["data"][0] - int(np.frombuffer(ours.words, np.uint64)[4])
    assert words == theirs


@pytest.mark.provokes_fault
def test_arguments_that_a_gpu_would_misread_are_refused():
    host, out = np.zeros((2, 3), np.int32), device_array(9, np.int64)
    table = to_device(host)
    arrays = [host, to_device(host.astype(np.int64)), to_device(host[0]), cuda.to_device(host)]
    misfits = [(True, array, 0) for array in arrays]
    misfits += [(1, table, 0), (True, table, 2**31), (True, table, 0.5), (True, table), [True, table, 0]]
    with emulator.counting() as counts:
        for inner in misfits:
            with pytest.raises(InternalError, match="do not fit"):
                echo.launch(1, 1, 0, (inner, 0), False, out)
    assert counts.launches == 0


def test_slices_and_copies_behave_as_numpys():
    rng = np.random.default_rng(0)
    for shape, dtype in [((9,), np.bool_), ((9,), np.int16), ((9, 4), np.int64), ((9, 0), np.int32)]:
        host = rng.integers(0, 99, shape).astype(dtype)
        array = to_device(np.asfortranarray(host))
        for _ in range(30):
            outer, inner = (slice(*rng.integers(-11, 11, 2)) for _ in range(2))
            part, expected = array[outer][inner], host[outer][inner]
            assert (len(part), part.shape, part.size) == (len(expected), expected.shape, expected.size)
            assert np.array_equal(part.copy_to_host(), expected)
            expected[:] = rng.integers(0, 99, expected.shape)
            part.copy_to_device(to_device(expected) if rng.integers(2) else expected[::-1].copy()[::-1])
            assert np.array_equal(array.copy_to_host(np.empty_like(host)), host)


def test_a_copy_that_would_not_fit_is_refused():
    array = device_array(4, np.int32)
    for other in (np.zeros(3, np.int32), np.zeros(4, np.int64)):
        for copy in (array.copy_to_host, array.copy_to_device):
            with pytest.raises(ValueError, match="cannot copy"):
                copy(other)
    with pytest.raises(ValueError, match="contiguous"):
        array.copy_to_host(np.zeros(8, np.int32)[::2])
    with pytest.raises(TypeError, match="only a slice"):
        array[::2]


@pytest.mark.parametrize("size", [1000, 2**25])
def test_memory_is_free_once_the_last_slice_is_gone(size):
    before = gpu.free_bytes()
    part = device_array(size, np.uint8)[5:7]
    assert gpu.free_bytes() == before - size
    for too_large in (before, 2**64 + 8):
        with pytest.raises(GpuMemoryError):
            device_array(too_large, np.uint8)
    del part
    assert gpu.free_bytes() == before


def test_threads_launch_at_once_and_keep_their_contexts():
    table, results = to_device(np.ones((1, 2), np.int32)), {}
    library = emulator.install()

    def work(number):
        own, after = ctypes.c_void_p(), ctypes.c_void_p()
        if number % 2:  # as if another library had chosen another GPU
            assert not library.cuDevicePrimaryCtxRetain(ctypes.byref(own), 1)
            assert not library.cuCtxSetCurrent(own)
        firsts = {echoed(table, number)[0] for _ in range(200)}
        library.cuCtxGetCurrent(ctypes.byref(after))
        results[number] = firsts, after.value == own.value

    threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert results == {number: ({number}, True) for number in range(4)}


def test_a_refused_launch_is_an_error():
    with pytest.raises(driver.DriverError, match="cuLaunchKernel failed with CUDA_ERROR_INVALID_VALUE"):
        gpu._count_threads.launch(1, 1025, device_array(1, np.int64))
