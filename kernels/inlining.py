"""Subroutines for the innermost loops."""

from __future__ import annotations

from typing import cast

from numba.extending import register_jitable

from riata.kernels.compilation import Function


def inlined(function: Function) -> Function:
    """A `subroutine` that LLVM must inline. A call passes each array as seven words or more, on the stack."""
    return cast(Function, register_jitable(_nrt=False, no_cfunc_wrapper=True, forceinline=True)(function))
