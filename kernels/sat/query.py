"""Single queries from Python, about the gates that a solver was made with."""

from __future__ import annotations

from numba import int64

from riata.kernels.compilation import Array, compiled
from riata.kernels.pointers import pointers
from riata.kernels.sat.search import NO_LIMIT, focus, solve
from riata.kernels.sat.store import Solver


@compiled(allocates=False)
def ask(solver: Solver, literals: Array) -> int:
    """Whether these can all be true, as `solve` answers. Only the units in their cones are heeded."""
    s, assumed = pointers(solver), pointers(literals)
    focus(s, int64(0), assumed, len(literals))
    return solve(s, assumed, len(literals), assumed, int64(0), int64(NO_LIMIT))
