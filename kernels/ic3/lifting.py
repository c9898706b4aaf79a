"""Lifting a predecessor to a cube: the latches whose values, with the inputs', justify where the step goes.

Every state of the cube meets the constraints and takes the same step. A forward pass prices each gate's
cheapest justification, and a backward pass follows those, so no query is needed.
"""

from __future__ import annotations

import numpy as np
from numba import int64

from riata.kernels.compilation import Array, subroutine
from riata.kernels.ic3.state import CONSTRAINTS, FIRST_GATE, FIRST_LATCH, State
from riata.kernels.sat.cnf import END
from riata.kernels.sat.store import CLOSED, DOMAIN_END, VARIABLES, VISITS, Solver

_DEAREST = np.float32(1e30)


@subroutine
def lift(s: Solver, t: State, goals: Array, size: int, cube: Array) -> tuple[int, int]:
    """Write the cube for the solver's model, and after it the inputs. Returns how many there are of each."""
    first_latch, first_gate, variables = (
        t.counters[FIRST_LATCH],
        t.counters[FIRST_GATE],
        s.counters[VARIABLES] - 1,
    )
    s.counters[VISITS] += variables // 2 + 2 * s.counters[DOMAIN_END]
    increment = t.activities[first_gate]
    for variable in range(first_gate):
        t.costs[variable] = (variable >= first_latch) * increment / (increment + t.activities[variable])
    for variable in range(first_gate, variables):
        if s.values[2 * variable] != CLOSED:
            t.costs[variable] = _cheapest(s, t, variable)[1]
    for k in range(size + t.counters[CONSTRAINTS]):
        literal = goals[k] if k < size else t.constraints[k - size]
        t.marks[literal], t.costs[literal >> 1] = 1, 0
    latches = found = int64(0)
    for variable in range(variables - 1, -1, -1):
        literal = 2 * variable + (s.values[2 * variable] < 0)
        if not t.marks[literal]:
            continue
        t.marks[literal] = 0
        if variable >= first_gate:
            place = _cheapest(s, t, variable)[0]
            while t.cubes[place] != END:
                t.marks[t.cubes[place]], t.costs[t.cubes[place] >> 1] = 1, 0
                place += 1
        elif variable:
            cube[found] = literal
            found, latches = found + 1, latches + (variable >= first_latch)
    return latches, found - latches


@subroutine
def _cheapest(s: Solver, t: State, variable: int) -> tuple[int, np.float32]:
    """The place and cost of a true cube that implies the gate's value."""
    literal = 2 * variable + (s.values[2 * variable] < 0)
    start, cost, is_true = t.starts[literal], np.float32(0), True
    best, least = start, np.float32(np.inf)
    for place in range(t.starts[literal], t.starts[literal + 1]):
        operand = t.cubes[place]
        if operand != END:
            cost += t.costs[operand >> 1]
            is_true &= s.values[operand] > 0
        else:
            if is_true and cost < least:
                best, least = start, cost
            start, cost, is_true = place + 1, np.float32(0), True
    return best, min(least, _DEAREST)
