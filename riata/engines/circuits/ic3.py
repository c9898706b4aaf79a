"""`ic3` for a bad state. The search is in `riata.kernels.ic3`; this gives it room and reads its answer."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from riata.circuits.aig import Aig
from riata.circuits.evidence import Clauses, Proof, Stimulus
from riata.engines.protocol import CircuitProblem, Outcome
from riata.kernels.compilation import Array
from riata.kernels.ic3 import search, state
from riata.kernels.sat import store
from riata.kernels.sat.cnf import definitions
from riata.options import Options
from riata.runtime.deadline import Deadline


def decide(problem: CircuitProblem, options: Options, deadline: Deadline) -> Outcome:
    return _decide(Ic3(problem.aig), problem, deadline)


def decide_with_ctgs(problem: CircuitProblem, options: Options, deadline: Deadline) -> Outcome:
    """It tries CTGs wherever a literal cannot be dropped, and no joins, which suits other circuits."""
    return _decide(Ic3(problem.aig, ctg_threshold=0, joins=False), problem, deadline)


def _decide(run: Ic3, problem: CircuitProblem, deadline: Deadline) -> Outcome:
    found = run.solve(int(problem.aig.bad[0]), deadline)
    if isinstance(found, Stimulus):
        return Outcome(False, found, engine="ic3", stage=f"frame {run.frames}")
    return Outcome(True, engine="ic3", stage=f"frame {run.frames}", proof=Proof(problem.aig, found))


class Ic3:
    """For a circuit with no reset functions. Lemmas rest on no property, so all its properties share them."""

    def __init__(self, aig: Aig, ctg_threshold: int = 10, joins: bool = True) -> None:
        """An obligation that has been tried `ctg_threshold` times has its predecessors generalised harder."""
        roots = np.concatenate([aig.next, aig.bad, aig.constraints])
        self._aig, self._cnf = aig, (cnf := definitions(aig.first_gate, aig.gates, roots))
        constraints = cnf.literals(aig.constraints)
        self.solver = store.new_solver(cnf)
        self.state = state.new_state(
            cnf.starts, cnf.cubes, aig.first_latch, cnf.literals(aig.next), aig.reset, constraints
        )
        self.state.counters[[state.CTG_THRESHOLD, state.JOINS]] = ctg_threshold, joins
        is_set = aig.reset <= 1
        self.solver.unit_frames[(aig.latch_literals + 1 - aig.reset)[is_set]] = 0
        self.solver.unit_frames[constraints] = store.FOR_EVER
        self._bad: int | None = None

    @property
    def frames(self) -> int:
        return int(self.state.counters[state.TOP])

    def solve(self, bad: int, deadline: Deadline) -> Stimulus | Clauses:
        """A path to `bad`, or an inductive invariant that excludes it. A run goes on where its time ended.

        `bad` is one of the circuit's bad literals, or that of a latch or an input.
        """
        self._aim_at(bad)
        answer = deadline.supervise(self._advance, deadline)
        self._bad = None
        return self._invariant() if answer == search.PROVED else self._stimulus()

    def stretches(self, bad: int, most_work: int) -> Iterator[int]:
        """The kernel's answers, at least one for each frame, until it has done so much work in all."""
        self._aim_at(bad)
        self.solver.counters[store.MOST_WORK], answer = most_work, search.PAUSED
        while answer == search.PAUSED and store.work_done(self.solver) <= most_work:
            yield (answer := self._stretch(self.solver.stop))

    def _aim_at(self, bad: int) -> None:
        if bad != self._bad:
            self._bad, count = bad, self.state.counters
            count[state.BAD] = self._cnf.literals(np.array([bad]))[0]
            count[[state.OBLIGATIONS, state.WAITING, state.POOL_END, state.IS_PUSHING]] = 0

    def _stretch(self, stop: Array) -> int:
        self.solver, self.state = state.grown(store.grown(self.solver), self.state)
        return search.advance(self.solver._replace(stop=stop), self.state)

    def _advance(self, deadline: Deadline, stop: Array) -> int:
        answer = search.PAUSED
        while answer == search.PAUSED and not stop[0]:
            deadline.report(f"IC3 at frame {self.frames}")
            answer = self._stretch(stop)
        if answer != search.PAUSED:
            self._bad = None  # an answer that comes too late is thrown away, and must be found again
        return answer

    def _invariant(self) -> Clauses:
        return self.lemmas_above(self.state.counters[state.ANSWER])

    def lemmas_above(self, frame: int) -> Clauses:
        """In the order in which they got their frames."""
        count, clauses = self.state.counters, self.solver.clauses
        places = self.solver.places[np.flatnonzero(self.state.frames[: count[state.LEMMAS]] > frame)]
        sizes = clauses[places + store.SIZE]
        starts = np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
        return Clauses(
            clauses[np.repeat(places + store.HEADER - starts[:-1], sizes) + np.arange(starts[-1])], starts
        )

    def _stimulus(self) -> Stimulus:
        aig, pool, table = self._aig, self.state.pool, self.state.obligations.reshape(-1, state.FIELDS)
        obligation = self.state.counters[state.ANSWER]
        values = np.zeros((table[obligation, state.DEPTH] + 1, aig.first_latch), np.uint8)
        initial = (aig.reset == 1).astype(np.uint8)
        cube = pool[table[obligation, state.START] :][: table[obligation, state.LATCHES]]
        initial[(cube >> 1) - aig.first_latch] = ~cube & 1
        for step in values:
            own = table[obligation]
            inputs = pool[own[state.START] + own[state.LATCHES] :][: own[state.INPUTS]]
            step[inputs >> 1], obligation = ~inputs & 1, own[state.SUCCESSOR]
        return Stimulus(initial, values[:, 1:])
