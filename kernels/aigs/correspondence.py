"""Nodes that are equal or opposite on all paths, by induction on all of them at once (van Eijk 2000).

Simulation proposes classes, and counterexamples split them until they hold in the first `depth` steps and in
the step after any `depth` that meet them (Mishchenko, Case, Brayton and Jang 2008). Constraints are assumed
in the earlier steps only. Whatever follows a counterexample satisfies the classes that will survive, so
random runs from there split many more at little cost.
"""

from __future__ import annotations

import numpy as np

from riata.kernels.aigs.classes import SPLITS, WORK, Classes, simulated, split, walk_on
from riata.kernels.aigs.layout import Circuit, conjunction, word_of
from riata.kernels.aigs.speculation import Unrolling, unrolled
from riata.kernels.aigs.walks import TICK, resume
from riata.kernels.compilation import Array, compiled, inlined
from riata.kernels.pointers import offset, pointers
from riata.kernels.sat.cnf import definitions
from riata.kernels.sat.search import SATISFIABLE, UNDECIDED, UNSATISFIABLE, focus, solve
from riata.kernels.sat.store import (
    ASSIGNMENTS,
    CLOSED,
    DOMAIN_END,
    FOR_EVER,
    Solver,
    grown,
    has_room,
    new_solver,
)
from riata.kernels.simulation.sampling import random_word, stream_of

_CONFLICTS = 300
"""For one query. A node that needs more leaves its class."""
_SIMULATED_WORK, _LEAST_STEPS, _MOST_STEPS = 2**22, 48, 2048
_PATIENCE = 2
_WORK_PER_ASSIGNMENT, _WORK_PER_OPENING, _WORK_PER_ENCODING, _WORK_PER_ROUND = 12, 3, 100, 200_000


class Correspondence:
    """One search, among the first `candidates` nodes of a circuit whose bad literal is false."""

    def __init__(self, circuit: Circuit, candidates: int, most_work: int, stop: Array) -> None:
        self._circuit, self._most_work, self._stop = circuit, most_work, stop
        steps = np.clip(_SIMULATED_WORK // (candidates + len(circuit.gates)), _LEAST_STEPS, _MOST_STEPS)
        self._classes, self._column = simulated(circuit, candidates, int(steps))
        self.rounds = 0

    @property
    def work(self) -> int:
        return int(self._classes.count[WORK])

    def representatives(self, depth: int) -> Array | None:
        """By node: the earliest literal that it was proved to equal. None if the work or the time ran out."""
        for steps in range(depth + 1):
            if not self._refine(steps, from_reset=steps < depth):
                return None
        return self._classes.representatives()

    def _refine(self, steps: int, from_reset: bool) -> bool:
        """Only a round that splits nothing proves anything. What passed before is tried last, if at all."""
        classes, count = self._classes, self._classes.count
        passed_with = np.full(len(classes.leaders), -1, np.int32)
        while not self._is_over():
            self.rounds += 1
            splits, graph = (
                count[SPLITS],
                unrolled(self._circuit, classes.representatives(), steps, from_reset),
            )
            count[WORK] += _WORK_PER_ROUND + 10 * (steps + 1) * len(passed_with)
            if not len(graph.goals):
                return True
            solver, graph = self._encoded(graph)
            has_passed = passed_with[graph.goals[:, 0]] == graph.goals[:, 1]
            for goals in (graph.goals[~has_passed], graph.goals[has_passed]):
                while len(goals) and not self._is_over():
                    solver = grown(solver)
                    arrays = (
                        np.append(graph.assumed, [0, 0]).astype(np.int32),
                        np.empty(graph.first_gate, np.int64),
                    )
                    done = _try_goals(
                        self._circuit,
                        classes,
                        self._column,
                        solver,
                        graph._replace(goals=goals),
                        steps,
                        passed_with,
                        *arrays,
                        self._most_work,
                    )
                    goals = goals[done:]
                if count[SPLITS] != splits or self._is_over():
                    break
            else:
                return True
        return False

    def _encoded(self, graph: Unrolling) -> tuple[Solver, Unrolling]:
        cnf = definitions(graph.first_gate, graph.gates, np.append(graph.assumed, graph.goals[:, 2:]))
        solver, assumed = new_solver(cnf)._replace(stop=self._stop), cnf.literals(graph.assumed)
        solver.unit_frames[assumed] = FOR_EVER
        graph.goals[:, 2:] = cnf.literals(graph.goals[:, 2:])
        self._classes.count[WORK] += _WORK_PER_ENCODING * len(graph.gates)
        return solver, graph._replace(assumed=assumed)

    def _is_over(self) -> bool:
        return self.work > self._most_work or bool(self._stop[0])


@compiled(allocates=False)
def _try_goals(
    circuit: Circuit,
    classes: Classes,
    column: Array,
    solver: Solver,
    graph: Unrolling,
    steps: int,
    passed_with: Array,
    roots: Array,
    free: Array,
    most_work: int,
) -> int:
    """Returns how many were settled before work or room ran short. `roots` has room for two more literals."""
    s, goals, assumed = pointers(solver), graph.goals, len(graph.assumed)
    pair = offset(pointers(roots), assumed)
    for place in range(len(goals)):
        node, leader = goals[place, 0], goals[place, 1]
        if classes.leaders[node] != leader:
            continue
        if classes.count[WORK] > most_work or s.stop[0]:
            return place
        assignments, answer = s.count[ASSIGNMENTS], UNSATISFIABLE
        for side in range(2):
            pair[0], pair[1] = goals[place, 2] ^ side, goals[place, 3] ^ side ^ 1
            if answer != UNSATISFIABLE or pair[0] == 0 or pair[1] == 0:
                continue
            # Most refutations need only the goal's cone, but a model must meet all that is assumed.
            for skipped in (assumed, np.int64(0)):
                focus(s, np.int64(0), offset(pointers(roots), skipped), assumed + 2 - skipped)
                answer = solve(s, pair, np.int64(2), pair, np.int64(0), np.int64(_CONFLICTS))
                classes.count[WORK] += _WORK_PER_OPENING * s.count[DOMAIN_END]
                if answer == SATISFIABLE:
                    classes.count[WORK] += _WORK_PER_ASSIGNMENT * s.count[DOMAIN_END] // 2
                if answer == UNSATISFIABLE or assumed == 1:
                    break
        classes.count[WORK] += _WORK_PER_ASSIGNMENT * (s.count[ASSIGNMENTS] - assignments)
        if answer == UNSATISFIABLE:
            passed_with[node] = leader
        elif answer == UNDECIDED and not has_room(s):
            return place
        else:
            classes.count[SPLITS] += 1
            if answer == SATISFIABLE:
                _replay(circuit, classes, column, s, graph.state, steps, free)
            else:
                classes.leaders[node] = node
    return len(goals)


@inlined
def _replay(
    circuit: Circuit, classes: Classes, column: Array, s: Solver, state: Array, steps: int, free: Array
) -> None:
    """Split by the solver's model, with random values outside its domain, and by runs from its last step."""
    stream, latches, inputs = stream_of(np.int64(2), column[TICK]), len(state), circuit.inputs
    free[0], first_gate = 0, 1 + inputs + latches
    for variable in range(1, len(free)):
        value = s.values[2 * variable]
        free[variable] = random_word(stream, variable) if value == CLOSED else -np.int64(value > 0)
    for step in range(steps + 1):
        for latch in range(latches):
            free[1 + latch] = word_of(column, circuit.next[latch]) if step else word_of(free, state[latch])
        for node in range(1, first_gate):
            column[node] = free[node - inputs if node > inputs else latches + step * inputs + node]
        for gate in range(len(circuit.gates)):
            column[np.uint64(first_gate + gate)] = conjunction(column, circuit.gates, gate)
    classes.count[WORK] += (steps + 1) * len(classes.leaders)
    if split(pointers(classes), pointers(column), np.int64(-1)):
        resume(circuit, column)
        walk_on(circuit, classes, column, np.int64(_PATIENCE))
