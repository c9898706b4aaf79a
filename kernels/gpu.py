"""The one module that imports `numba.cuda`. Kernels live in modules named `*cuda.py` and start from here.

They allocate and launch only through this module, so a full GPU is a `GpuMemoryError` wherever it shows.
"""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numba.core import sigutils
from numba.core.typing import Signature
from numba.extending import overload

from riata.errors import GpuMemoryError, InternalError
from riata.kernels import atomics
from riata.kernels.compilation import Array, Function
from riata.kernels.signatures import matcher
from riata.runtime.deadline import clock

# numba-cuda 0.30 still refers to this alias, which NumPy 2.5 removed.
vars(np).setdefault("row_stack", np.vstack)

from numba import cuda  # noqa: E402

SIMULATED: bool = bool(numba.config.ENABLE_CUDASIM)
THREADS_PER_BLOCK = 4 if SIMULATED else 256  # the simulator pays for a Python thread each
_MOST_BLOCKS = 2 if SIMULATED else 2**14
_UNWRITTEN = 0x5A5A5A5A

KERNELS: list[Kernel] = []

# Narrow frontiers get small grids on purpose. A filter set around each launch would race between threads.
warnings.filterwarnings("ignore", message=".*Grid size .* under-utilization")


def _within_gpu_memory(function: Function) -> Function:
    @functools.wraps(function)
    def guarded(*arguments: Any) -> Any:
        try:
            return function(*arguments)
        except Exception as error:
            # An allocation and a launch fail with unrelated classes, which both name the driver's code.
            if "CUDA_ERROR_OUT_OF_MEMORY" in str(error):
                raise GpuMemoryError("the GPU's memory ran out") from None
            raise

    return cast(Function, guarded)


@_within_gpu_memory
def to_device(array: Array) -> Any:
    return cuda.to_device(np.ascontiguousarray(array) if array.size else np.empty(array.shape, array.dtype))


@_within_gpu_memory
def device_array(shape: int | tuple[int, ...], dtype: Any) -> Any:
    if SIMULATED:  # fresh pages are zero, which would hide a read of memory that nothing wrote
        return cuda.to_device(np.full(shape, _UNWRITTEN).astype(dtype))
    return cuda.device_array(shape, dtype)


class Kernel:
    """A CUDA kernel with one signature, so that it can also be compiled on a machine with no GPU."""

    def __init__(self, function: Callable[..., None], signature: Signature) -> None:
        self.function = function
        self.signature = signature
        self._accepts = matcher(numba.types.Tuple(signature.args))
        self._dispatcher: Any = None

    @_within_gpu_memory
    def launch(self, blocks: int, threads: int, *arguments: Any) -> None:
        if not self._accepts(arguments):
            raise InternalError(f"the arguments of {self.function.__name__} do not fit {self.signature}")
        if self._dispatcher is None:
            with clock.paused():
                self._dispatcher = cuda.jit(self.signature)(self.function)
        self._dispatcher[blocks, threads](*arguments)

    def over(self, items: int, *arguments: Any) -> None:
        """Launch enough threads for a grid-stride loop over `items` items."""
        blocks = min(max(1, -(-items // THREADS_PER_BLOCK)), _MOST_BLOCKS)
        self.launch(blocks, THREADS_PER_BLOCK, *arguments)


def cuda_kernel(signature: str) -> Callable[[Callable[..., None]], Kernel]:
    """Declare a kernel, as in `@cuda_kernel("void(int32[::1], int64)")`."""

    def declare(function: Callable[..., None]) -> Kernel:
        arguments, _ = sigutils.normalize_signature(signature)
        KERNELS.append(Kernel(function, numba.void(*arguments)))
        return KERNELS[-1]

    return declare


@cuda_kernel("void(int64[::1])")
def _count_threads(count: Array) -> None:
    atomics.atomic_add(count, 0, 1)


def try_a_kernel() -> None:
    """Raise unless a kernel compiles, loads and runs. A driver may be too old for that, or its GPU."""
    count = to_device(np.zeros(1, np.int64))
    _count_threads.launch(1, THREADS_PER_BLOCK, count)
    if count.copy_to_host()[0] != THREADS_PER_BLOCK:
        raise InternalError("a trial kernel gave a wrong answer")


if not SIMULATED:
    for _function, _implementation in {
        atomics.atomic_add: lambda array, index, value: cuda.atomic.add(array, index, value),
        atomics.atomic_or: lambda array, index, value: cuda.atomic.or_(array, index, value),
        atomics.atomic_min: lambda array, index, value: cuda.atomic.min(array, index, value),
        atomics.atomic_max: lambda array, index, value: cuda.atomic.max(array, index, value),
    }.items():
        overload(_function, target="cuda", strict=False)(
            (lambda body: lambda array, index, value: body)(_implementation)
        )
    overload(atomics.compare_and_swap, target="cuda", strict=False)(
        lambda array, index, expected, value: (
            lambda array, index, expected, value: cuda.atomic.cas(array, index, expected, value)
        )
    )
    overload(atomics.prefetch, target="cuda", strict=False)(lambda array, index: lambda array, index: None)
    # The host watches the time between launches, so a shared body never stops early on a GPU.
    overload(atomics.stop_requested, target="cuda", strict=False)(lambda stop: lambda stop: False)
