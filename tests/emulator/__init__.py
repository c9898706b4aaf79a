"""An emulated H100, which runs the code that Numba links, through Riata's own launches. See docs/gpu.md.

It is a stand-in for NVIDIA's driver (driver/), and a translator from each kernel's PTX to C. Settings and
counts are those of the calling process.
"""

import ctypes
import shutil
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

from tests.emulator.loading import LOADED, Translated, install


@dataclass
class Counts:
    """Loads, stores and atomics are those of single threads in global memory. Copies are in bytes."""

    launches: int = 0
    uploaded: int = 0
    downloaded: int = 0
    allocations: int = 0
    loads: int = 0
    stores: int = 0
    atomics: int = 0
    shared_accesses: int = 0
    local_accesses: int = 0
    lane_instructions: int = 0
    warp_instructions: int = 0
    registers: int = 0
    """The most that a thread of any of the kernels takes."""
    by_kernel: dict[str, "Counts"] = field(default_factory=dict)
    """By the `__name__` of each function that was launched."""

    @property
    def busy_lanes(self) -> float:
        """The share of a warp's 32 lanes that run the average instruction. driver/lanes.c has the model."""
        return self.lane_instructions / (32 * self.warp_instructions) if self.warp_instructions else 0.0


def can_run() -> bool:
    """It needs the cuda extra, gcc, and Linux on x86-64."""
    return (
        bool(find_spec("numba_cuda") and shutil.which("gcc")) and sysconfig.get_platform() == "linux-x86_64"
    )


def is_installed() -> bool:
    return install.cache_info().currsize > 0


def seed(number: int) -> None:
    """The same seed gives the same interleavings."""
    _word("random_state").value = number


def set_memory(size: int) -> None:
    """The bytes that each device has in all; 2 GiB at first."""
    _word("capacity").value = size


@contextmanager
def full_after(allocations: int) -> Iterator[None]:
    """The driver grants this many more allocations, and then has no memory."""
    with _setting(_word("allocations_left"), allocations):
        yield


@contextmanager
def not_executing() -> Iterator[None]:
    """Launches are checked and counted but not run, which leaves the host's share of their cost."""
    with _setting(ctypes.c_bool.in_dll(install(), "is_executing"), False):
        yield


@contextmanager
def counting() -> Iterator[Counts]:
    """The counts are filled in when the block ends."""
    totals = {"uploaded": _word("uploaded"), "downloaded": _word("downloaded")}
    totals["allocations"] = _word("allocation_count")
    totals_before = {name: total.value for name, total in totals.items()}
    before = {path: Translated.from_buffer_copy(loaded.kernel) for path, loaded in LOADED.items()}
    counts = Counts()
    try:
        with _setting(ctypes.c_bool.in_dll(install(), "is_tracing"), True):
            yield counts
    finally:
        for name, total in totals.items():
            setattr(counts, name, total.value - totals_before[name])
        for path, (kernel, registers) in LOADED.items():
            earlier = before.get(path, Translated())
            if kernel.launches > earlier.launches:
                for sums in (counts, counts.by_kernel.setdefault(kernel.name.decode(), Counts())):
                    sums.registers = max(sums.registers, registers)
                    for name in Translated.COUNTERS:
                        setattr(
                            sums, name, getattr(sums, name) + getattr(kernel, name) - getattr(earlier, name)
                        )


def has_run(kernel: Any) -> bool:
    """Whether the driver has had a launch of this `riata.kernels.gpu.Kernel`."""
    if kernel._code is None:
        return False
    # A function's handle points to a `Module` of driver/api.c.
    return ctypes.cast(kernel._code, ctypes.POINTER(ctypes.POINTER(Translated)))[0][0].launches > 0


def _word(name: str) -> ctypes.c_uint64:
    return ctypes.c_uint64.in_dll(install(), name)


@contextmanager
def _setting(variable: ctypes.c_uint64 | ctypes.c_bool, value: int) -> Iterator[None]:
    before, variable.value = variable.value, value
    try:
        yield
    finally:
        variable.value = before
