"""Choosing between the CPU and a GPU. CUDA is imported only when it may be used."""

from __future__ import annotations

import functools
import math
from importlib.util import find_spec

import numba

from riata.errors import UnavailableError
from riata.kernels.caching import has_cuda_kernels
from riata.runtime.cores import shared_cores
from riata.runtime.deadline import clock

# These are assumptions, chosen to err towards the CPU. No GPU has measured them.
_GPU_SPEEDUP = 3.0
_TRANSFER_SECONDS = 0.02
_START_SECONDS = 2.0
_COMPILE_SECONDS = 15.0


@functools.cache
def why_no_cuda() -> str | None:
    """What keeps CUDA kernels from running here, if anything does. It tries one to find out."""
    # Numba's own CUDA target would stand in for a missing numba-cuda, but no kernel is checked against it.
    if not numba.config.ENABLE_CUDASIM and find_spec("numba_cuda") is None:
        return "Riata's `cuda` extra is not installed"
    with clock.paused():
        try:
            from riata.kernels import gpu

            gpu.try_a_kernel()
        except Exception as error:  # the driver, the compiler and their bindings share no class of errors
            return " ".join(str(error).split()) or type(error).__name__
    return None


def cuda_available() -> bool:
    """Whether CUDA kernels can run, on a GPU or in Numba's simulator."""
    return why_no_cuda() is None


def repays_gpu(cpu_seconds: float, extra_seconds: float = 0.0, package: str = "") -> bool:
    """Whether work that would take the CPU this long ends sooner on a real GPU, start-up included.

    `extra_seconds` is what else the GPU would lose, such as its waits between the levels of a deep graph.
    `package` is that of the kernels, such as "graphs", which may have to be compiled first.
    CUDA is imported only if the answer would be yes on a machine that has a GPU.
    """
    return might_repay_gpu(cpu_seconds, extra_seconds, package) and cuda_available()


def might_repay_gpu(cpu_seconds: float, extra_seconds: float = 0.0, package: str = "") -> bool:
    """As `repays_gpu`, but it never starts CUDA to see whether there is one."""
    saved = cpu_seconds * (1 - 1 / _GPU_SPEEDUP) - extra_seconds
    return saved > _TRANSFER_SECONDS and saved > gpu_overhead(package)


def gpu_overhead(package: str = "") -> float:
    """The seconds that would pass before a GPU did useful work for this process."""
    is_started = why_no_cuda.cache_info().currsize > 0
    if numba.config.ENABLE_CUDASIM or (is_started and not cuda_available()):
        return math.inf
    starting = 0 if is_started else _START_SECONDS
    return _TRANSFER_SECONDS + starting + (0 if has_cuda_kernels(package) else _COMPILE_SECONDS)


def choose_device(requested: str, *, large: bool) -> str:
    """Resolve `auto`, `cpu` or `cuda`. `auto` takes a real GPU for work `large` enough to repay it."""
    if requested == "auto":
        return "cuda" if large and not numba.config.ENABLE_CUDASIM and cuda_available() else "cpu"
    if requested == "cuda" and not cuda_available():
        raise UnavailableError(
            f"no CUDA GPU can be used: {why_no_cuda()}. "
            "Use --device cpu, or set NUMBA_ENABLE_CUDASIM=1 to run the kernels in Numba's simulator"
        )
    return requested


def cpu_threads() -> int:
    """How many threads CPU kernels may use; `--jobs` and the variable NUMBA_NUM_THREADS lower it."""
    return min(int(numba.config.NUMBA_NUM_THREADS), shared_cores().threads)
