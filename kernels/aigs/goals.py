"""The SAT queries of one round of induction, and the splitting of classes by their models."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import int64

from riata.kernels.aigs.classes import ENDLESS, SPLITS, WORK, Classes, split, walk
from riata.kernels.aigs.layout import Circuit, conjunction, word_of
from riata.kernels.aigs.walks import TICK, resume
from riata.kernels.compilation import Array, compiled, inlined
from riata.kernels.pointers import offset, pointers
from riata.kernels.sat.search import SATISFIABLE, UNDECIDED, UNSATISFIABLE, focus, solve
from riata.kernels.sat.store import ASSIGNMENTS, CLOSED, DOMAIN_END, Solver, has_room
from riata.kernels.simulation.sampling import random_word, stream_of

_CONFLICTS = 300
"""For one query. A node that needs more leaves its class."""
_PATIENCE, _LONGEST_WALK = 2, 256
"""Steps from a counterexample."""
_WORK_PER_OPENING, _WORK_PER_MODEL_VALUE, _WORK_PER_ASSIGNMENT, _WORK_PER_HARD_ASSIGNMENT = 4, 6, 14, 36


class Round(NamedTuple):
    earlier_steps: int
    most_work: int
    state: Array
    """As in `Unrolling`."""
    roots: Array
    """The literals that are assumed, TRUE among them, and room for two more."""
    free: Array
    """Room for a word for each input of the unrolling."""
    passed_with: Array
    """By node: the leader that it was last found to equal."""


@compiled(allocates=False)
def try_goals(
    circuit: Circuit, classes: Classes, column: Array, solver: Solver, this: Round, goals: Array
) -> int:
    """Returns how many were settled before work, time or room ran short."""
    s, roots, assumed = pointers(solver), pointers(this.roots), len(this.roots) - 2
    pair = offset(roots, assumed)
    for place in range(len(goals)):
        node, leader = goals[place, 0], goals[place, 1]
        if classes.leaders[node] != leader:
            continue
        if classes.counters[WORK] > this.most_work or s.stop[0]:
            return place
        assignments, answer = s.counters[ASSIGNMENTS], UNDECIDED
        pair[0], pair[1], sides = goals[place, 2], goals[place, 3] ^ 1, 2
        # Most refutations need only the goal's cone, but a model must meet all that is assumed.
        for skipped in (assumed, int64(0)):
            focus(s, int64(0), offset(roots, skipped), assumed + 2 - skipped)
            while sides:
                answer = solve(s, pair, int64(2), pair, int64(0), int64(_CONFLICTS))
                if answer != UNSATISFIABLE:
                    break
                pair[0], pair[1], sides = pair[0] ^ 1, pair[1] ^ 1, sides - 1
            each = _WORK_PER_OPENING + _WORK_PER_MODEL_VALUE * (answer == SATISFIABLE)
            classes.counters[WORK] += each * s.counters[DOMAIN_END]
            if not sides or assumed == 1:
                break
        each = _WORK_PER_HARD_ASSIGNMENT if answer == UNDECIDED else _WORK_PER_ASSIGNMENT
        classes.counters[WORK] += each * (s.counters[ASSIGNMENTS] - assignments)
        if answer == UNSATISFIABLE:
            this.passed_with[node] = leader
            continue
        if answer == UNDECIDED and not has_room(s):
            return place
        classes.counters[SPLITS] += 1
        if answer == UNDECIDED:
            classes.leaders[node] = node
        elif _split_by_model(circuit, classes, column, s.values, this):
            resume(circuit, column)
            steps = min(_LONGEST_WALK, (this.most_work - classes.counters[WORK]) // (2 * len(column)))
            walk(circuit, classes, column, int64(ENDLESS), steps, int64(_PATIENCE))
    return len(goals)


@inlined
def _split_by_model(circuit: Circuit, classes: Classes, column: Array, model: Array, this: Round) -> bool:
    """Variables outside its domain take random values. The column is left at the last step."""
    stream, free = stream_of(int64(2), column[TICK]), this.free
    inputs, latches = circuit.inputs, len(circuit.next)
    free[0], first_gate = 0, 1 + inputs + latches
    for variable in range(1, len(free)):
        value = model[2 * variable]
        free[variable] = random_word(stream, variable) if value == CLOSED else -int64(value > 0)
    for latch in range(latches):
        column[1 + inputs + latch] = word_of(free, this.state[latch])
    for step in range(this.earlier_steps + 1):
        for latch in range(latches if step else 0):
            free[1 + latch] = word_of(column, circuit.next[latch])
        for latch in range(latches if step else 0):
            column[1 + inputs + latch] = free[1 + latch]
        for node in range(1, 1 + inputs):
            column[node] = free[latches + step * inputs + node]
        for gate in range(len(circuit.gates)):
            column[np.uint64(first_gate + gate)] = conjunction(column, circuit.gates, gate)
    classes.counters[WORK] += (this.earlier_steps + 1) * len(classes.leaders)
    return split(pointers(classes), pointers(column), int64(-1))
