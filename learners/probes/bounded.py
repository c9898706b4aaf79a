"""Bounded model checking and the step of k-induction, on an unrolling that compiled code writes and solves.

The engine `bmc` unrolls in Python for CaDiCaL, which is the stronger solver but would spend a probe's time on
the first few steps. A monitor here turns a whole window of depths into one literal.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from riata.circuits.aig import FALSE, TRUE, Aig, literals
from riata.circuits.builder import Builder
from riata.engines.circuits.reduction.lifting import translated
from riata.engines.circuits.reduction.structure import own_literals
from riata.kernels.aigs.layout import read_by
from riata.kernels.aigs.speculation import Copies
from riata.kernels.compilation import Array
from riata.kernels.sat import store
from riata.kernels.sat.cnf import definitions
from riata.kernels.sat.query import ask
from riata.kernels.sat.search import SATISFIABLE, UNDECIDED, UNSATISFIABLE
from riata.learners.probes import budget
from riata.learners.probes.measures import BoundedMeasures, InductionMeasures, log, share
from riata.runtime.deadline import Deadline

_WORK_A_COPIED_NODE, _WORK_AN_ENCODED_NODE = 2, 40
_FIRST_GATES, _GROWTH = 2000, 3
"""Each solver has so many times the gates of the last, so little is encoded that no query reaches."""
_LEGAL, _REACHED = range(2)


class _Query(NamedTuple):
    steps: int
    answer: int
    work: int
    conflicts: int
    """Both are totals so far."""


class _Search:
    """Asks at ever greater depths whether the first bad step lies beyond the last depth."""

    def __init__(self, aig: Aig, most_work: int, deadline: Deadline, *, from_reset: bool) -> None:
        self._aig = aig = _monitored(aig if from_reset else replace(aig, reset=aig.latch_literals))
        self._from_reset, self._most_work, self._deadline = from_reset, most_work, deadline
        affordable = most_work // (2 * _WORK_A_COPIED_NODE * aig.nodes)
        self._most_steps = max(2, min(budget.UNROLLED_STEPS, affordable))
        self._first_gate = 1 + aig.latches + self._most_steps * aig.inputs
        self._copies = Copies(self._first_gate, self._most_steps * len(aig.gates))
        self._state = np.where(aig.reset <= TRUE, aig.reset, 2 + 2 * np.arange(aig.latches))
        self.outputs = [literals([TRUE, FALSE])]
        """By number of steps: that all met the constraints, and that a path among them was bad."""
        self._work = self._conflicts = self._asked = 0

    @property
    def gates_a_step(self) -> float:
        return share(len(self._copies.gates), len(self._aig.gates) * (len(self.outputs) - 1))

    def queries(self) -> Iterator[_Query]:
        while self._asked < self._most_steps and self._work < self._most_work:
            self._unroll(max(_FIRST_GATES, _GROWTH * len(self._copies.gates)))
            solver, outputs = self._encoded()
            while self._asked + 1 < len(outputs):
                yield (query := self._ask(solver := store.grown(solver), outputs))
                if query.answer == UNDECIDED and self._work >= self._most_work:
                    return

    def _unroll(self, gates: int) -> None:
        """Up to so many, or as many as a third of the work that is left can encode."""
        aig, own, least = self._aig, own_literals(self._aig), len(self.outputs) + 1
        gates = min(
            gates, len(self._copies.gates) + (self._most_work - self._work) // _WORK_AN_ENCODED_NODE // 3
        )
        while (step := len(self.outputs)) <= self._most_steps and (
            step < least or len(self._copies.gates) < gates
        ):
            self._deadline.check()
            inputs = 2 * (1 + aig.latches + (step - 1) * aig.inputs + np.arange(aig.inputs))
            images = self._copies.add(aig.gates, np.concatenate([[FALSE], inputs, self._state]), own)
            self._state = translated(images, aig.next)
            self.outputs.append(self._state[-2:])
            self._work += _WORK_A_COPIED_NODE * aig.nodes

    def _encoded(self) -> tuple[store.Solver, Array]:
        gates, outputs = self._copies.gates, np.array(self.outputs)
        is_kept = read_by(gates, self._first_gate + len(gates), outputs.ravel())
        table = 2 * np.cumsum(is_kept, dtype=np.int32) - 2
        outputs, kept = translated(table, outputs), translated(table, gates[is_kept[self._first_gate :]])
        cnf = definitions(int(is_kept[: self._first_gate].sum()), kept, outputs.ravel())
        self._work += _WORK_AN_ENCODED_NODE * int(is_kept.sum())
        return store.new_solver(cnf), cnf.literals(outputs)

    def _ask(self, solver: store.Solver, outputs: Array) -> _Query:
        self._deadline.check()
        steps = min(len(outputs) - 1, self._asked + 1 + self._asked // 4)
        good = self._asked if self._from_reset else steps - 1
        wanted = literals([outputs[good, _REACHED] ^ 1, outputs[good + 1, _LEGAL], outputs[steps, _REACHED]])
        answer, count = UNSATISFIABLE, solver.counters
        if wanted[-1] != FALSE:
            work, conflicts = store.work_done(solver), int(count[store.CONFLICTS])
            # However dear the encoding was, a query gets some work.
            count[store.MOST_WORK] = work + max(self._most_work - self._work, self._most_work // 16)
            answer = ask(solver, wanted) if self._work < 2 * self._most_work else UNDECIDED
            self._work += int(store.work_done(solver) - work)
            self._conflicts += int(count[store.CONFLICTS]) - conflicts
        if answer != UNDECIDED:
            self._asked = steps
        return _Query(steps, answer, self._work, self._conflicts)


def _monitored(aig: Aig) -> Aig:
    """With two more latches in place of the constraints and the bad state, as in `_Search.outputs`."""
    builder = Builder(aig)
    was_legal, was_reached = builder.latch(TRUE), builder.latch(FALSE)
    is_legal = builder.next[was_legal] = builder.both(was_legal, builder.all(aig.constraints))
    builder.next[was_reached] = builder.either(was_reached, builder.both(is_legal, int(aig.bad[0])))
    return builder.finish()


def search_paths(aig: Aig, deadline: Deadline) -> tuple[int, BoundedMeasures]:
    """Also returns the number of steps within which no path is bad."""
    search, cleared = _Search(aig, budget.BMC, deadline, from_reset=True), [_Query(0, UNSATISFIABLE, 0, 0)]
    last = cleared[0]
    for last in search.queries():
        if last.answer == SATISFIABLE:
            break
        if last.answer == UNSATISFIABLE:
            cleared.append(last)
    steps, trivial = cleared[-1].steps, sum(each[_REACHED] == FALSE for each in search.outputs) - 1
    early = max(query.conflicts for query in cleared if 3 * query.steps <= 2 * last.steps)
    return steps, BoundedMeasures(
        found=last.answer == SATISFIABLE,
        depth=log(steps),
        first_open_depth=log(trivial),
        depth_beyond=log(steps) - log(trivial),
        conflicts=log(last.conflicts),
        conflicts_growth=log(last.conflicts - early) - log(early),
        gates_a_step=search.gates_a_step,
        stalled=share(last.work - cleared[-1].work, last.work) * (last.answer == UNDECIDED),
    )


def search_induction(aig: Aig, cleared: int, deadline: Deadline) -> InductionMeasures:
    """No path of `cleared` steps is bad."""
    measures = InductionMeasures()
    for query in _Search(aig, budget.INDUCTION, deadline, from_reset=False).queries():
        measures = InductionMeasures(False, log(query.steps), log(query.conflicts))
        if query.answer == UNSATISFIABLE:
            return measures._replace(proved=query.steps - 1 <= cleared)
    return measures
