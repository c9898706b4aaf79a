"""Bare pointers in place of arrays, for CPU code that hands dozens of them from call to call.

An array is passed as seven words and tests each index for being negative. A pointer is one word, and has
only indexing. That makes such code faster, and far quicker to compile.
"""

from __future__ import annotations

from typing import Any, TypeVar

from numba.core import types
from numba.extending import intrinsic, overload

from riata.kernels.compilation import Array

T = TypeVar("T")


def pointers(arrays: T) -> T:
    """A contiguous array as a pointer, or a named tuple of them at any depth. The caller keeps them alive."""
    return arrays


def offset(pointer: Array, start: Any) -> Array:
    """A pointer to this element."""
    return pointer[start:]


def _pointer_type(kind: Any) -> Any:
    if isinstance(kind, types.BaseNamedTuple):
        return types.BaseTuple.from_types([_pointer_type(member) for member in kind], kind.instance_class)
    return types.CPointer(kind.dtype) if isinstance(kind, types.Array) else kind


def _pointer_value(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.BaseNamedTuple):
        members = [
            _pointer_value(context, builder, member, builder.extract_value(value, place))
            for place, member in enumerate(kind)
        ]
        return context.make_tuple(builder, _pointer_type(kind), members)
    return context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value


@intrinsic
def _pointers(_: Any, arrays: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _pointer_value(context, builder, arrays, arguments[0])

    return _pointer_type(arrays)(arrays), emit


@intrinsic
def _offset(_: Any, pointer: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.gep(arguments[0], [arguments[1]])

    return pointer(pointer, types.intp), emit


_OPTIONS: dict[str, Any] = {"target": "cpu", "strict": False, "jit_options": {"_nrt": False}}
overload(pointers, **_OPTIONS)(lambda arrays: lambda arrays: _pointers(arrays))
overload(offset, **_OPTIONS)(lambda pointer, start: lambda pointer, start: _offset(pointer, start))
