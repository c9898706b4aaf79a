"""What CUDA kernels, which live in modules named `*cuda.py`, are declared, fed and launched through.

A kernel's code comes from the disk if it is there, and goes straight to the driver, so only a process that
compiles imports numba-cuda. A full GPU is a `GpuMemoryError` wherever it shows. Under NUMBA_ENABLE_CUDASIM=1
the same functions lead to Numba's simulator.
"""

from __future__ import annotations

import ctypes
import functools
import threading
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import sigutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.typing import Signature

from riata.errors import InternalError
from riata.kernels import atomics, cubins
from riata.kernels.compilation import Array, announcement
from riata.kernels.device_arrays import DeviceArray
from riata.kernels.driver import DriverError, device
from riata.kernels.signatures import WORD_BYTES, Misfit, packer
from riata.runtime.deadline import clock

SIMULATED: bool = bool(numba.config.ENABLE_CUDASIM)
THREADS_PER_BLOCK = 4 if SIMULATED else 256  # the simulator pays for a Python thread each
_MOST_BLOCKS = 2 if SIMULATED else 2**14
_UNWRITTEN = 0x5A5A5A5A
_SIMULATED_BYTES = 2**33

_simulator_lock = threading.Lock()  # it cannot run two kernels at once

KERNELS: list[Kernel] = []
compiled_kernels: list[Kernel] = []
"""Those that this process did not find on disk."""


class _DeferredCuda(ModuleType):
    """Stands for `numba.cuda` in the bodies of kernels, and imports it when it is first looked into."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(_linking().cuda, name)


@functools.cache
def _linking() -> Any:
    with global_compiler_lock:  # the import adds to tables that a compiling thread would be reading
        from riata.kernels import linking

        if not SIMULATED:
            linking.type_as_cuda(_DeferredCuda)
    return linking


cuda: Any = _linking().cuda if SIMULATED else _DeferredCuda("numba.cuda")


def to_device(array: Array) -> Any:
    if SIMULATED:
        return cuda.to_device(np.array(array, order="C"))
    copy = DeviceArray.empty(array.shape, array.dtype)
    copy.copy_to_device(array)
    return copy


def device_array(shape: int | tuple[int, ...], dtype: Any) -> Any:
    if SIMULATED:  # fresh pages are zero, which would hide a read of memory that nothing wrote
        return cuda.to_device(np.full(shape, _UNWRITTEN).astype(dtype))
    return DeviceArray.empty(shape, dtype)


def free_bytes() -> int:
    return _SIMULATED_BYTES if SIMULATED else device().free_bytes()


def synchronize() -> None:
    """Wait for the launches so far."""
    if not SIMULATED:
        device().call("cuCtxSynchronize")


class Kernel:
    """A CUDA kernel with one signature. Any thread may launch it."""

    def __init__(self, function: Callable[..., None], signature: Signature) -> None:
        self.function = function
        self.signature = signature
        self._pack = packer(numba.types.Tuple(signature.args))
        self._lock = threading.Lock()
        self._code: Any = None
        self._words: Any = None
        self._pointers: Any = None
        KERNELS.append(self)

    def load(self) -> None:
        """Compile the kernel unless it is on disk, and give it to the GPU. The first launch does that too."""
        with clock.paused(), self._lock:
            if self._code is None:
                self._code = cuda.jit(self.signature)(self.function) if SIMULATED else self._load_cubin()

    def launch(self, blocks: int, threads: int, *arguments: Any) -> None:
        try:
            words = self._pack(arguments)
        except Misfit:
            name = self.function.__name__
            raise InternalError(f"the arguments of {name} do not fit {self.signature}") from None
        if self._code is None:
            self.load()
        if SIMULATED:
            with _simulator_lock:
                self._code[blocks, threads](*arguments)
            return
        # The driver takes a pointer to each parameter, and has copied them all when it returns.
        with self._lock:
            if self._pointers is None:
                self._words = ctypes.create_string_buffer(len(words))
                first = ctypes.addressof(self._words)
                places = range(first, first + len(words), WORD_BYTES)
                self._pointers = (ctypes.c_void_p * len(places))(*places)
            self._words.raw = words
            sizes = blocks, 1, 1, threads, 1, 1, 0
            device().call("cuLaunchKernel", self._code, *sizes, None, self._pointers, None)

    def over(self, items: int, *arguments: Any) -> None:
        """Launch enough threads for a grid-stride loop over `items` items."""
        blocks = min(max(1, -(-items // THREADS_PER_BLOCK)), _MOST_BLOCKS)
        self.launch(blocks, THREADS_PER_BLOCK, *arguments)

    def _load_cubin(self) -> ctypes.c_void_p:
        path = cubins.path_for(self.function, self.signature, device().capability)
        if path and (cubin := cubins.read(path)):
            with suppress(DriverError):  # a machine with a newer toolchain may share the folder
                return device().load(cubin.code, cubin.symbol)
        announcement.make(is_kept=path is not None)
        cubin = device().in_context(_linking().link, self.function, self.signature)
        compiled_kernels.append(self)
        if path:
            cubins.write(path, cubin)
        return device().load(cubin.code, cubin.symbol)


def cuda_kernel(signature: str) -> Callable[[Callable[..., None]], Kernel]:
    """Declare a kernel, as in `@cuda_kernel("void(int32[::1], int64)")`."""

    def declare(function: Callable[..., None]) -> Kernel:
        arguments, _ = sigutils.normalize_signature(signature)
        return Kernel(function, numba.void(*arguments))

    return declare


@cuda_kernel("void(int64[::1])")
def _count_threads(count: Array) -> None:
    atomics.atomic_add(count, 0, 1)


def try_a_kernel() -> None:
    """Raise unless there is a GPU on which a kernel loads and runs. It or its driver may be too old."""
    count = to_device(np.zeros(1, np.int64))
    _count_threads.launch(1, THREADS_PER_BLOCK, count)
    if count.copy_to_host()[0] != THREADS_PER_BLOCK:
        raise InternalError("a trial kernel gave a wrong answer")
