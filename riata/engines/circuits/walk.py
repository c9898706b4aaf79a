"""`walk` for a justice property: lassos of up to millions of steps, where the constraints leave few choices.

The walk is in `riata.kernels.aigs.fair_walk`. It refutes only, and gives up soon where it gets nowhere.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from riata.circuits.aig import TRUE, Aig
from riata.circuits.evidence import Stimulus
from riata.engines.protocol import CircuitProblem, Outcome
from riata.errors import LimitReached
from riata.kernels.aigs import fair_walk
from riata.kernels.aigs.fair_walk import LOOP, STEPS, Walk
from riata.kernels.compilation import Array
from riata.kernels.sat import store
from riata.kernels.sat.cnf import definitions
from riata.options import Options
from riata.runtime.deadline import Deadline

_MOST_STEPS, _MOST_BYTES = 2**22, 2**28
_RESTARTS, _UNFAIR_LOOPS_A_START = 8, 64


def decide(problem: CircuitProblem, options: Options, deadline: Deadline) -> Outcome:
    lasso = deadline.supervise(_search, problem.aig, min(_MOST_BYTES, options.memory_bytes // 4))
    if lasso is None:
        raise LimitReached("a walk found no fair loop")
    return Outcome(False, lasso, stage=f"{len(lasso.inputs):,} steps")


def _search(aig: Aig, memory: int, stop: Array) -> Stimulus | None:
    """The circuit has plain resets."""
    solver, walk = start(aig, memory)
    for answer in stretches(solver._replace(stop=stop), walk):
        if answer == fair_walk.FAIR_LOOP:
            latches, steps = np.arange(aig.latches), int(walk.counters[STEPS])
            initial = (walk.states[0, latches >> 5] >> (latches & 31) & 1).astype(np.uint8)
            return Stimulus(initial, walk.inputs[:steps].copy(), int(walk.counters[LOOP]))
    return None


def stretches(solver: store.Solver, walk: Walk) -> Iterator[int]:
    """The kernel's answers, until a fair loop, the solver's stop or the end of its work."""
    random, loops = np.random.default_rng(0), 0
    while loops < _RESTARTS * _UNFAIR_LOOPS_A_START:
        solver = store.grown(solver)
        yield (answer := fair_walk.advance(solver, walk))
        if answer in (fair_walk.FAIR_LOOP, fair_walk.NO_PATH) or walk.counters[STEPS] + 1 == len(walk.states):
            break
        if solver.stop[0] or store.work_done(solver) > solver.counters[store.MOST_WORK]:
            break
        if answer == fair_walk.UNFAIR_LOOP:
            loops += 1
            walk.counters[STEPS] *= loops % _UNFAIR_LOOPS_A_START > 0
            solver.phases[:] = random.integers(2, size=len(solver.phases))


def start(aig: Aig, memory: int) -> tuple[store.Solver, Walk]:
    justice = np.concatenate([aig.justice[0], aig.fairness])
    leaves = 2 * np.arange(aig.first_gate, dtype=np.int32)
    roots = np.concatenate([leaves, aig.next, justice, aig.constraints])
    solver = store.new_solver(cnf := definitions(aig.first_gate, aig.gates, roots))
    solver.unit_frames[cnf.literals(aig.constraints)] = store.FOR_EVER
    justice, words = np.unique(cnf.literals(justice)), aig.latches // 32 + 1
    steps = min(_MOST_STEPS, 2 + memory // (8 * words + aig.inputs + 4 * len(justice) + 24))
    walk = Walk(
        counters=np.zeros(2, np.int64),
        reset=(aig.latch_literals + 1 - aig.reset)[aig.reset <= TRUE],
        next=cnf.literals(aig.next),
        justice=justice,
        roots=cnf.literals(roots),
        assumed=np.zeros(aig.latches + 1, np.int32),
        clause=np.zeros(aig.latches + len(justice), np.int32),
        slots=np.zeros(1 << steps.bit_length(), np.int32),
        states=np.zeros((steps, words), np.int64),
        inputs=np.zeros((steps, aig.inputs), np.uint8),
        met_at=np.zeros((steps, len(justice)), np.int32),
        rounds=np.zeros((steps, 2), np.int32),
    )
    walk.met_at[0] = -1
    return solver, walk
