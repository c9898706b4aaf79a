"""A kernel's signature from its annotations, and whether values fit it.

A GPU takes a launch's arguments on trust, and would read an array of another type as garbage. The simulator
ignores the signature, and would work. So every launch is checked on the host.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np
from numba import from_dtype, types
from numba.np.numpy_support import as_dtype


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


def matcher(expected: Any) -> Callable[[Any], bool]:
    """A test for values of this Numba type: a tuple, a contiguous device array, a boolean or an integer."""
    if isinstance(expected, types.BaseTuple):
        parts = [matcher(part) for part in expected]
        return lambda value: (
            isinstance(value, tuple)
            and len(value) == len(parts)
            and all(matches(part) for matches, part in zip(parts, value, strict=True))
        )
    if isinstance(expected, types.Array):
        dtype, dimensions = as_dtype(expected.dtype), expected.ndim
        return lambda value: (
            hasattr(value, "copy_to_host")
            and value.dtype == dtype
            and value.ndim == dimensions
            and (not value.size or value.flags["C_CONTIGUOUS"])
        )
    if expected == types.boolean:
        return lambda value: isinstance(value, bool)
    least, most = expected.minval, expected.maxval
    return lambda value: isinstance(value, int | np.integer) and least <= value <= most
