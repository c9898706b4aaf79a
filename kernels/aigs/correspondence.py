"""Nodes that are equal or opposite on all paths, by induction on all of them at once (van Eijk 2000).

Simulation proposes classes, and counterexamples split them until they hold in the first `depth` steps and in
the step after any `depth` that meet them (Mishchenko, Case, Brayton and Jang 2008). Constraints are assumed
in the earlier steps only. Whatever follows a counterexample satisfies the classes that will survive, so
random runs from there split many more at little cost.
"""

from __future__ import annotations

import numpy as np

from riata.kernels.aigs.classes import SPLITS, WORK, simulated
from riata.kernels.aigs.goals import Round, try_goals
from riata.kernels.aigs.layout import Circuit
from riata.kernels.aigs.speculation import Unrolling, unrolled
from riata.kernels.compilation import Array
from riata.kernels.sat.cnf import definitions
from riata.kernels.sat.store import FOR_EVER, grown, new_solver

_SIMULATED_WORK = 2**23
_WORK_PER_ROUND, _WORK_PER_UNROLLED_NODE, _WORK_PER_ENCODED_GATE = 200_000, 10, 100


class Correspondence:
    """One search, among the first `candidates` nodes of a circuit whose bad literal is false."""

    def __init__(
        self,
        circuit: Circuit,
        candidates: int,
        most_work: int,
        stop: Array,
        simulating: int = _SIMULATED_WORK,
    ) -> None:
        self._circuit, self._most_work, self._stop = circuit, most_work, stop
        self._classes, self._column = simulated(circuit, candidates, simulating)

    @property
    def work(self) -> int:
        return int(self._classes.counters[WORK])

    def conjectures(self) -> Array:
        """By node: the earliest literal that nothing has told it apart from so far. It is not proved."""
        return self._classes.representatives()

    def representatives(self, depth: int) -> Array | None:
        """By node: the earliest literal that it was proved to equal. None if the work or the time ran out."""
        for steps in range(depth + 1):
            passed_with = np.full(len(self._classes.leaders), -1, np.int32)
            while not self._has_passed(steps, steps < depth, passed_with):
                if self._is_over():
                    return None
        return self._classes.representatives()

    def _has_passed(self, steps: int, from_reset: bool, passed_with: Array) -> bool:
        """One round. It proves nothing if a class splits, so what passed before is tried last, if at all."""
        classes = self._classes
        graph = unrolled(self._circuit, classes.representatives(), steps, from_reset)
        classes.counters[WORK] += _WORK_PER_ROUND + _WORK_PER_UNROLLED_NODE * (steps + 1) * len(passed_with)
        return not len(graph.goals) or self._meets_goals(graph, steps, passed_with)

    def _meets_goals(self, graph: Unrolling, steps: int, passed_with: Array) -> bool:
        classes, goals, splits = self._classes, graph.goals, self._classes.counters[SPLITS]
        classes.counters[WORK] += _WORK_PER_ENCODED_GATE * len(graph.gates)
        cnf = definitions(graph.first_gate, graph.gates, np.append(graph.assumed, goals[:, 2:]))
        solver, assumed = new_solver(cnf)._replace(stop=self._stop), cnf.literals(graph.assumed)
        solver.unit_frames[assumed], goals[:, 2:] = FOR_EVER, cnf.literals(goals[:, 2:])
        roots, free = np.append(assumed, np.zeros(2, np.int32)), np.empty(graph.first_gate, np.int64)
        this = Round(steps, self._most_work, graph.state, roots, free, passed_with)
        has_passed = passed_with[goals[:, 0]] == goals[:, 1]
        for left in (goals[~has_passed], goals[has_passed]):
            while len(left) and not self._is_over():
                solver = grown(solver)
                left = left[try_goals(self._circuit, classes, self._column, solver, this, left) :]
            if len(left) or classes.counters[SPLITS] != splits:
                return False
        return True

    def _is_over(self) -> bool:
        return self.work > self._most_work or bool(self._stop[0])
