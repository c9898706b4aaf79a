"""Contiguous arrays in a GPU's memory, each with its form as a kernel's argument worked out once."""

from __future__ import annotations

import math
import struct
from contextlib import suppress
from operator import index
from typing import Any

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.driver import device


class _Allocation:
    """Lives as long as any array that lies in it."""

    __slots__ = ("_device", "_size", "address")

    def __init__(self, size: int) -> None:
        self.address = 0
        if size:  # the driver allocates no empty block
            self._device, self._size = device(), size
            self.address = self._device.allocate(size)

    def __del__(self) -> None:
        # After a kernel's fault every call fails, and the next one that matters reports it.
        if self.address:
            with suppress(Exception):
                self._device.free(self.address, self._size)


class DeviceArray:
    """An array in C order. A slice of its first axis shares its memory."""

    __slots__ = ("_address", "_allocation", "_row_bytes", "dtype", "ndim", "shape", "size", "words")

    def __init__(
        self, shape: tuple[int, ...], dtype: np.dtype, within: _Allocation | None = None, address: int = 0
    ) -> None:
        self.shape, self.dtype, self.ndim, self.size = shape, dtype, len(shape), math.prod(shape)
        strides = [dtype.itemsize]
        for length in shape[:0:-1]:
            strides.insert(0, strides[0] * length)
        self._row_bytes = strides[0]
        self._allocation = within or _Allocation(self.nbytes)
        self._address = address if within else self._allocation.address
        # Numba's model of an array, whose first two fields point to Python's objects on a CPU.
        fields = 0, 0, self.size, dtype.itemsize, self._address, *shape, *strides
        self.words = struct.pack(f"{len(fields)}Q", *fields)

    @classmethod
    def empty(cls, shape: int | tuple[int, ...], dtype: Any) -> DeviceArray:
        lengths = tuple(map(index, shape)) if isinstance(shape, tuple) else (index(shape),)
        if not lengths or min(lengths) < 0:
            raise ValueError(f"no array has the shape {lengths}")
        return cls(lengths, np.dtype(dtype))

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice) -> DeviceArray:
        if not isinstance(rows, slice) or rows.step not in (None, 1):
            raise TypeError("a device array takes only a slice of its first axis, with no step")
        start, stop, _ = rows.indices(self.shape[0])
        shape = (max(0, stop - start), *self.shape[1:])
        return DeviceArray(shape, self.dtype, self._allocation, self._address + start * self._row_bytes)

    def copy_to_host(self, out: Array | None = None) -> Array:
        """Waits for the launches so far."""
        if out is None:
            out = np.empty(self.shape, self.dtype)
        else:
            self._require_alike(out)
            if not (out.flags.c_contiguous and out.flags.writeable):
                raise ValueError("the host's array must be contiguous and writable")
        if self.size:
            device().call("cuMemcpyDtoH_v2", out.ctypes.data, self._address, self.nbytes)
        return out

    def copy_to_device(self, source: Array | DeviceArray) -> None:
        """Fill this array from the host, or from another array on the device that it does not overlap."""
        self._require_alike(source)
        if not self.size:
            return
        if isinstance(source, DeviceArray):
            device().call("cuMemcpyDtoD_v2", self._address, source._address, self.nbytes)
        else:
            source = np.ascontiguousarray(source)
            device().call("cuMemcpyHtoD_v2", self._address, source.ctypes.data, self.nbytes)

    def _require_alike(self, other: Array | DeviceArray) -> None:
        if other.shape != self.shape or other.dtype != self.dtype:
            raise ValueError(f"cannot copy between {self.dtype}{self.shape} and {other.dtype}{other.shape}")
