"""The few calls to NVIDIA's driver that Riata makes, after the manual of the CUDA driver API.

They go through ctypes, since numba-cuda's way there takes half a second to import and hundreds of
microseconds for a launch. A process uses one GPU, through its primary context, which Numba, PyTorch and
XGBoost share. All work goes to the legacy default stream, so it is done in the order of the calls, from
whichever threads they come, and a download waits for the launches before it.
"""

from __future__ import annotations

import ctypes
import sys
import threading
from collections.abc import Callable
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

from riata.errors import GpuMemoryError

OUT_OF_MEMORY = 2
COMPUTE_CAPABILITY_MAJOR, COMPUTE_CAPABILITY_MINOR, MEMORY_POOLS_SUPPORTED = 75, 76, 115
RELEASE_THRESHOLD = 4

_LIBRARY = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
_MOST_POOLED = 2**24
"""Bytes. Larger arrays bypass the driver's pool, so that their memory is free as soon as they are gone."""
_POOL_KEEPS = 2**28

PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "cuInit": (c_uint,),
    "cuGetErrorName": (c_int, POINTER(c_char_p)),
    "cuGetErrorString": (c_int, POINTER(c_char_p)),
    "cuDeviceGet": (POINTER(c_int), c_int),
    "cuDeviceGetName": (c_char_p, c_int, c_int),
    "cuDeviceGetAttribute": (POINTER(c_int), c_int, c_int),
    "cuDeviceGetDefaultMemPool": (POINTER(c_void_p), c_int),
    "cuDevicePrimaryCtxRetain": (POINTER(c_void_p), c_int),
    "cuCtxGetDevice": (POINTER(c_int),),
    "cuCtxPushCurrent_v2": (c_void_p,),
    "cuCtxPopCurrent_v2": (POINTER(c_void_p),),
    "cuCtxSynchronize": (),
    "cuMemPoolSetAttribute": (c_void_p, c_int, c_void_p),
    "cuMemGetInfo_v2": (POINTER(c_size_t), POINTER(c_size_t)),
    "cuMemAlloc_v2": (POINTER(c_uint64), c_size_t),
    "cuMemFree_v2": (c_uint64,),
    "cuMemAllocAsync": (POINTER(c_uint64), c_size_t, c_void_p),
    "cuMemFreeAsync": (c_uint64, c_void_p),
    "cuMemcpyHtoD_v2": (c_uint64, c_void_p, c_size_t),
    "cuMemcpyDtoH_v2": (c_void_p, c_uint64, c_size_t),
    "cuMemcpyDtoD_v2": (c_uint64, c_uint64, c_size_t),
    "cuModuleLoadData": (POINTER(c_void_p), c_char_p),
    "cuModuleGetFunction": (POINTER(c_void_p), c_void_p, c_char_p),
    "cuLaunchKernel": (c_void_p, *[c_uint] * 7, c_void_p, c_void_p, c_void_p),
}
_NEVER_WAIT = ("cuCtxPushCurrent_v2", "cuCtxPopCurrent_v2")
"""These keep the GIL, which can take milliseconds to get back."""


class DriverError(RuntimeError):
    """The driver refused a call. A fault in a kernel shows at a later call than its launch."""


class Device:
    """The GPU whose context is current in the calling thread, if there is one, and otherwise the first."""

    def __init__(self) -> None:
        self._functions: dict[str, Any] = {}
        try:
            releasing, keeping = ctypes.CDLL(_LIBRARY), ctypes.PyDLL(_LIBRARY)
            for name, parameters in PROTOTYPES.items():
                self._functions[name] = getattr(keeping if name in _NEVER_WAIT else releasing, name)
                self._functions[name].argtypes = parameters
        except OSError:
            raise DriverError("there is no NVIDIA driver") from None
        except AttributeError:
            raise DriverError("the NVIDIA driver is too old") from None
        self._push, self._pop = (self._functions[name] for name in _NEVER_WAIT)
        self._popped = byref(c_void_p())

        self._call_bare("cuInit", 0)
        self._number, self._context = c_int(), c_void_p()
        if self._functions["cuCtxGetDevice"](self._number):
            self._call_bare("cuDeviceGet", self._number, 0)
        self._call_bare("cuDevicePrimaryCtxRetain", self._context, self._number)
        self._call_bare("cuDeviceGetName", name_buffer := ctypes.create_string_buffer(256), 256, self._number)
        self.name = name_buffer.value.decode(errors="replace")
        self.capability = self._attribute(COMPUTE_CAPABILITY_MAJOR), self._attribute(COMPUTE_CAPABILITY_MINOR)
        self._most_pooled = _MOST_POOLED if self._attribute(MEMORY_POOLS_SUPPORTED) else 0
        if self._most_pooled:  # by default the pool gives its memory back whenever the host waits
            self.call("cuDeviceGetDefaultMemPool", pool := c_void_p(), self._number)
            self.call("cuMemPoolSetAttribute", pool, RELEASE_THRESHOLD, byref(c_uint64(_POOL_KEEPS)))

    def in_context(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a function with the context current, and leave the thread with the one that it had."""
        if status := self._push(self._context):
            raise self._error("cuCtxPushCurrent_v2", status)
        try:
            return function(*arguments)
        finally:
            self._pop(self._popped)

    def call(self, name: str, *arguments: Any) -> None:
        if status := self.in_context(self._functions[name], *arguments):
            raise self._error(name, status)

    def allocate(self, size: int) -> int:
        address = c_uint64()
        if size <= self._most_pooled:
            self.call("cuMemAllocAsync", address, size, None)
        else:
            self.call("cuMemAlloc_v2", address, min(size, sys.maxsize))  # ctypes would wrap it round
        return address.value

    def free(self, address: int, size: int) -> None:
        """Launches that are still queued may use the memory."""
        if size <= self._most_pooled:
            self.call("cuMemFreeAsync", address, None)
        else:
            self.call("cuCtxSynchronize")
            self.call("cuMemFree_v2", address)

    def free_bytes(self) -> int:
        self.call("cuMemGetInfo_v2", free := c_size_t(), c_size_t())
        return free.value

    def load(self, cubin: bytes, symbol: str) -> c_void_p:
        """The handle of a kernel, which stays loaded."""
        self.call("cuModuleLoadData", module := c_void_p(), cubin)
        self.call("cuModuleGetFunction", function := c_void_p(), module, symbol.encode())
        return function

    def _attribute(self, attribute: int) -> int:
        self._call_bare("cuDeviceGetAttribute", value := c_int(), attribute, self._number)
        return value.value

    def _call_bare(self, name: str, *arguments: Any) -> None:
        if status := self._functions[name](*arguments):
            raise self._error(name, status)

    def _error(self, name: str, status: int) -> Exception:
        if status == OUT_OF_MEMORY:
            return GpuMemoryError("the GPU's memory ran out")
        code, meaning = c_char_p(), c_char_p()
        self._functions["cuGetErrorName"](status, code)
        self._functions["cuGetErrorString"](status, meaning)
        words = [text.value.decode(errors="replace") for text in (code, meaning) if text.value]
        return DriverError(f"{name} failed with {': '.join(words) or status}")


_devices: list[Device] = []
_starting = threading.Lock()


def device() -> Device:
    """The first call starts the driver."""
    if not _devices:
        with _starting:
            if not _devices:
                _devices.append(Device())
    return _devices[0]
