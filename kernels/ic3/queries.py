"""The question of relative induction: can a step from a frame, and from outside a cube, enter the cube?"""

from __future__ import annotations

from numba import int64

from riata.kernels.compilation import Array, subroutine
from riata.kernels.ic3.cubes import sort_by_activity
from riata.kernels.ic3.state import ASSUMED, IS_INTERRUPTED, NEGATED, ORDERED, TOP, State, copy, row
from riata.kernels.sat.search import NO_LIMIT, UNDECIDED, UNSATISFIABLE, focus, has_failed, solve
from riata.kernels.sat.store import FOR_EVER, VALIDITY, Solver


@subroutine
def focus_on(s: Solver, t: State, cube: Array, size: int, frame: int) -> None:
    """Get ready to ask whether this cube, or a part of it, is blocked at the frame."""
    roots = row(t, ASSUMED)
    for k in range(size):
        roots[k], roots[size + k] = cube[k], t.next[cube[k]]
    focus(s, frame - 1, roots, 2 * size)


@subroutine
def is_blocked(s: Solver, t: State, cube: Array, size: int) -> bool:
    """If not, the solver has the step as its model, unless the run IS_INTERRUPTED."""
    ordered, assumed, negated = row(t, ORDERED), row(t, ASSUMED), row(t, NEGATED)
    copy(cube, ordered, size)
    sort_by_activity(t, ordered, size)
    for k in range(size):
        assumed[k], negated[k] = t.next[ordered[k]], ordered[k] ^ 1
    answer = solve(s, assumed, size, negated, size, int64(NO_LIMIT))
    t.counters[IS_INTERRUPTED] |= answer == UNDECIDED
    return answer == UNSATISFIABLE


@subroutine
def blocked_up_to(s: Solver, t: State) -> int:
    """After a refutation: it may have used only lemmas of higher frames than it was allowed."""
    return FOR_EVER if s.counters[VALIDITY] == FOR_EVER else min(s.counters[VALIDITY] + 1, t.counters[TOP])


@subroutine
def keep_core(s: Solver, t: State, cube: Array, size: int) -> int:
    """Keep the literals that the refutation needed, and one that excludes the initial states, in order."""
    spare = -1
    for k in range(size):
        if t.is_never_initial[cube[k]]:
            if has_failed(s, int64(t.next[cube[k]])):
                spare = -1
                break
            if spare < 0 or t.activities[cube[k] >> 1] > t.activities[cube[spare] >> 1]:
                spare = k
    kept = 0
    for k in range(size):
        literal = cube[k]
        cube[kept] = literal
        kept += k == spare or has_failed(s, int64(t.next[literal]))
    return kept
