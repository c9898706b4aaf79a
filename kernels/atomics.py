"""Atomic operations on one-dimensional integer arrays. Each returns the value that it found.

The Python bodies serve the CUDA simulator, the overloads here compiled CPU code, and those in
`riata.kernels.linking` a real GPU, where elements must have 32 or 64 bits.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from numba.core import cgutils
from numba.extending import intrinsic, overload

from riata.kernels.compilation import Array

_simulator_lock = threading.Lock()


def _update(array: Array, index: Any, change: Callable[[Any], Any]) -> Any:
    with _simulator_lock:
        found = array[index]
        array[index] = change(found)
    return found


def atomic_add(array: Array, index: Any, value: Any) -> Any:
    return _update(array, index, lambda found: found + value)


def atomic_or(array: Array, index: Any, value: Any) -> Any:
    return _update(array, index, lambda found: found | value)


def atomic_min(array: Array, index: Any, value: Any) -> Any:
    return _update(array, index, lambda found: min(found, value))


def atomic_max(array: Array, index: Any, value: Any) -> Any:
    return _update(array, index, lambda found: max(found, value))


def compare_and_swap(array: Array, index: Any, expected: Any, value: Any) -> Any:
    return _update(array, index, lambda found: value if found == expected else found)


def stop_requested(stop: Array) -> bool:
    """Poll the flag of `Deadline.supervise` on the CPU. A plain read could be hoisted out of the loop."""
    return bool(stop[0])


def prefetch(array: Array, index: Any) -> None:
    """Ask the CPU to fetch an element ahead of its use. An index out of range is harmless."""


def _element(context: Any, builder: Any, signature: Any, arguments: Any) -> tuple[Any, list[Any]]:
    """The address of `arguments[0][arguments[1]]`, and the other arguments as values of its type."""
    array_type, index_type, *value_types = signature.args
    array = context.make_array(array_type)(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], index_type, cgutils.types.intp)
    address = cgutils.get_item_pointer(context, builder, array_type, array, [index])
    pairs = zip(arguments[2:], value_types, strict=True)
    return address, [context.cast(builder, value, kind, array_type.dtype) for value, kind in pairs]


def _overload_on_cpu(function: Callable[..., Any], signed: str, unsigned: str) -> None:
    @intrinsic
    def read_modify_write(_: Any, array: Any, index: Any, value: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address, (operand,) = _element(context, builder, signature, arguments)
            return builder.atomic_rmw(signed if array.dtype.signed else unsigned, address, operand, "acq_rel")

        return array.dtype(array, index, value), emit

    overload(function, target="cpu", strict=False)(
        lambda array, index, value: lambda array, index, value: read_modify_write(array, index, value)
    )


_overload_on_cpu(atomic_add, "add", "add")
_overload_on_cpu(atomic_or, "or", "or")
_overload_on_cpu(atomic_min, "min", "umin")
_overload_on_cpu(atomic_max, "max", "umax")


@intrinsic
def _compare_and_swap(_: Any, array: Any, index: Any, expected: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, operands = _element(context, builder, signature, arguments)
        return builder.extract_value(builder.cmpxchg(address, *operands, "acq_rel", "acquire"), 0)

    return array.dtype(array, index, expected, value), emit


@intrinsic
def _load(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, _ = _element(context, builder, signature, arguments)
        return builder.load_atomic(address, "monotonic", array.dtype.bitwidth // 8)

    return array.dtype(array, index), emit


@intrinsic
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, _ = _element(context, builder, signature, arguments)
        word = cgutils.int32_t
        kind = cgutils.ir.FunctionType(cgutils.ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_close, data_cache = word(0), word(3), word(1)
        builder.call(hint, [builder.bitcast(address, cgutils.voidptr_t), for_reading, keep_close, data_cache])
        return context.get_dummy_value()

    return cgutils.types.none(array, index), emit


overload(compare_and_swap, target="cpu", strict=False)(
    lambda array, index, expected, value: (
        lambda array, index, expected, value: _compare_and_swap(array, index, expected, value)
    )
)
overload(stop_requested, target="cpu", strict=False)(lambda stop: lambda stop: _load(stop, 0) != 0)
overload(prefetch, target="cpu", strict=False)(
    lambda array, index: lambda array, index: _prefetch(array, index)
)
