"""Reads Universal Binary JSON, as far as XGBoost writes it. The libraries for it are no longer kept up."""

from __future__ import annotations

from typing import Any

import numpy as np

_NUMBERS = {b"i": "i1", b"U": "u1", b"I": ">i2", b"l": ">i4", b"L": ">i8", b"d": ">f4", b"D": ">f8"}
_CONSTANTS = {b"Z": None, b"T": True, b"F": False}


def decode(data: bytes) -> Any:
    """An array of one type becomes a NumPy array. Raises `ValueError` for anything but a whole document."""
    try:
        return _Reader(data).value()
    except (KeyError, TypeError, OverflowError, RecursionError):
        raise ValueError("this is not UBJSON") from None


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data, self._place = data, 0

    def value(self) -> Any:
        marker = self._take(1)
        if marker == b"{":
            members = {}
            while not self._skip(b"}"):
                key = self._text()
                members[key] = self.value()
            return members
        if marker == b"[":
            return self._array()
        if marker == b"S":
            return self._text()
        return _CONSTANTS[marker] if marker in _CONSTANTS else self._numbers(marker, 1).item()

    def _array(self) -> Any:
        marker = self._take(1) if self._skip(b"$") else None
        if not self._skip(b"#"):
            raise ValueError("an array does not state its length")
        count = self.value()
        return self._numbers(marker, count) if marker else [self.value() for _ in range(count)]

    def _numbers(self, marker: bytes, count: int) -> Any:
        dtype = np.dtype(_NUMBERS[marker])
        return np.frombuffer(self._take(count * dtype.itemsize), dtype)

    def _text(self) -> str:
        return self._take(self.value()).decode()

    def _skip(self, marker: bytes) -> bool:
        found = self._data.startswith(marker, self._place)
        self._place += found
        return found

    def _take(self, size: int) -> bytes:
        if not 0 <= size <= len(self._data) - self._place:
            raise ValueError("the file is cut off")
        self._place += size
        return self._data[self._place - size : self._place]
