"""A kernel's signature from its annotations, and values packed to fit it.

A GPU takes a launch's arguments on trust, and would read an array of another type as garbage. The simulator
ignores the signature, and would work. So every launch is checked on the host.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from operator import call
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np
from numba import config, from_dtype, types
from numba.np.numpy_support import as_dtype

from riata.kernels.device_arrays import DeviceArray

WORD_BYTES = 8


class Misfit(Exception):
    """A value is not of the type that the kernel was compiled for."""


def _numba_type(annotation: Any) -> Any:
    if annotation is int:
        return types.int64
    if get_origin(annotation) is Annotated:
        array, dimensions = get_args(annotation)
        return _numba_type(array).copy(ndim=dimensions)
    if hasattr(annotation, "_fields"):
        return types.BaseTuple.from_types(annotated_types(annotation), annotation)
    scalar = get_args(annotation)[-1]
    return from_dtype(np.dtype((get_args(scalar) or (scalar,))[0]))[::1]


def annotated_types(owner: Any) -> list[Any]:
    """The Numba types of a function's parameters, or of a named tuple's fields."""
    hints = get_type_hints(owner, include_extras=True)
    return [_numba_type(hint) for name, hint in hints.items() if name != "return"]


def packer(expected: Any) -> Callable[[Any], bytes]:
    """Packs values of this Numba type: a tuple, a contiguous device array, a boolean or an integer.

    Numba gives a kernel one parameter for each scalar inside its arguments. Each gets a little-endian word
    here, of which the driver reads as many bytes as the parameter has.
    """
    if isinstance(expected, types.BaseTuple):
        return _tuple_packer([packer(part) for part in expected])
    if isinstance(expected, types.Array):
        return _array_packer(as_dtype(expected.dtype), expected.ndim)
    if expected == types.boolean:
        return _scalar_packer(bool, 0, 1)
    return _scalar_packer((int, np.integer), expected.minval, expected.maxval)


def _tuple_packer(parts: list[Callable[[Any], bytes]]) -> Callable[[Any], bytes]:
    def pack(value: Any) -> bytes:
        if not isinstance(value, tuple) or len(value) != len(parts):
            raise Misfit
        return b"".join(map(call, parts, value))

    return pack


def _array_packer(dtype: np.dtype, dimensions: int) -> Callable[[Any], bytes]:
    def pack(value: Any) -> bytes:
        if type(value) is DeviceArray and value.dtype == dtype and value.ndim == dimensions:
            return value.words
        raise Misfit

    def check_simulated(value: Any) -> bytes:
        is_alike = hasattr(value, "copy_to_host") and (value.dtype, value.ndim) == (dtype, dimensions)
        if is_alike and value.flags["C_CONTIGUOUS"]:
            return b""
        raise Misfit

    return check_simulated if config.ENABLE_CUDASIM else pack


def _scalar_packer(classes: Any, least: int, most: int) -> Callable[[Any], bytes]:
    as_word = struct.Struct("<q" if least < 0 else "<Q").pack

    def pack(value: Any) -> bytes:
        if isinstance(value, classes) and least <= value <= most:
            return as_word(value)
        raise Misfit

    return pack
