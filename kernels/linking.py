"""Turns a Python function into a cubin. Importing this imports numba-cuda, which only compiling needs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import overload

from riata.kernels import atomics
from riata.kernels.cubins import Cubin

# numba-cuda 0.30 still refers to this alias, which NumPy 2.5 removed.
vars(np).setdefault("row_stack", np.vstack)

from numba import cuda  # noqa: E402


def link(function: Callable[..., None], signature: Any) -> Cubin:
    """For the GPU of the current context."""
    (kernel,) = cuda.jit(signature, debug=False, opt=True)(function).overloads.values()
    return Cubin(kernel.entry_name, bytes(kernel.library.get_cubin().code))


def type_as_cuda(stand_in: type) -> None:
    """In a kernel, an object of this class is the module `numba.cuda`."""
    from numba.cuda.typing.typeof import typeof_impl

    typeof_impl.register(stand_in)(lambda *_: cuda.types.Module(cuda))


if not numba.config.ENABLE_CUDASIM:
    for _function, _implementation in {
        atomics.atomic_add: lambda array, index, value: cuda.atomic.add(array, index, value),
        atomics.atomic_or: lambda array, index, value: cuda.atomic.or_(array, index, value),
        atomics.atomic_min: lambda array, index, value: cuda.atomic.min(array, index, value),
        atomics.atomic_max: lambda array, index, value: cuda.atomic.max(array, index, value),
    }.items():
        overload(_function, target="cuda", strict=False)(
            (lambda body: lambda array, index, value: body)(_implementation)
        )
    overload(atomics.compare_and_swap, target="cuda", strict=False)(
        lambda array, index, expected, value: (
            lambda array, index, expected, value: cuda.atomic.cas(array, index, expected, value)
        )
    )
    overload(atomics.prefetch, target="cuda", strict=False)(lambda array, index: lambda array, index: None)
    # The host watches the time between launches, so a shared body never stops early on a GPU.
    overload(atomics.stop_requested, target="cuda", strict=False)(lambda stop: lambda stop: False)
