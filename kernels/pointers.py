"""Bare pointers in place of arrays, for CPU code that hands dozens of them from call to call.

An array is passed as seven words and tests each index for being negative. A pointer has only indexing,
and a whole named tuple of them is passed as one word. Such code is faster, and far quicker to compile.
"""

from __future__ import annotations

from typing import Any, TypeVar

from numba.core import cgutils, types
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import lower_builtin, models, register_model, type_callable

from riata.kernels.compilation import Array

T = TypeVar("T")


def pointers(arrays: T) -> T:
    """A contiguous array as a pointer, or a named tuple of them, which lasts until the caller returns."""
    return arrays


def offset(pointer: Array, start: Any) -> Array:
    """A pointer to this element."""
    return pointer[start:]


class _Table(types.Type):
    """The address of a named tuple's members."""

    def __init__(self, arrays: Any) -> None:
        self.arrays = arrays
        super().__init__(f"{arrays.instance_class.__module__}.{arrays.instance_class.__name__}*")

    @property
    def key(self) -> Any:
        return self.arrays

    def member(self, name: str) -> Any:
        return _pointer_type(self.arrays[self.arrays.fields.index(name)])

    def layout(self, context: Any) -> Any:
        return cgutils.ir.LiteralStructType([context.get_value_type(_pointer_type(m)) for m in self.arrays])


register_model(_Table)(models.OpaqueModel)


@infer_getattr
class _Members(AttributeTemplate):
    key = _Table

    def generic_resolve(self, table: _Table, name: str) -> Any:
        return table.member(name) if name in table.arrays.fields else None


@lower_getattr_generic(_Table)
def _load_member(context: Any, builder: Any, table: _Table, address: Any, name: str) -> Any:
    members = builder.bitcast(address, table.layout(context).as_pointer())
    return builder.load(cgutils.gep(builder, members, 0, table.arrays.fields.index(name)))


def _pointer_type(kind: Any) -> Any:
    if isinstance(kind, types.BaseNamedTuple):
        return _Table(kind)
    return types.CPointer(kind.dtype) if isinstance(kind, types.Array) else kind


def _pointer_value(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if not isinstance(kind, types.BaseNamedTuple):
        is_array = isinstance(kind, types.Array)
        return context.make_array(kind)(context, builder, value).data if is_array else value
    members = cgutils.alloca_once(builder, _Table(kind).layout(context))
    for place, member in enumerate(kind):
        converted = _pointer_value(context, builder, member, builder.extract_value(value, place))
        builder.store(converted, cgutils.gep(builder, members, 0, place))
    return builder.bitcast(members, cgutils.voidptr_t)


type_callable(pointers)(lambda _: lambda arrays: _pointer_type(arrays))
type_callable(offset)(lambda _: lambda pointer, start: pointer)


@lower_builtin(pointers, types.Any)
def _lower_pointers(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _pointer_value(context, builder, signature.args[0], arguments[0])


@lower_builtin(offset, types.CPointer, types.Integer)
def _lower_offset(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.gep(arguments[0], [context.cast(builder, arguments[1], signature.args[1], types.intp)])
