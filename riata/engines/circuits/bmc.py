"""`bmc` and `induction`: bounded model checking (Biere, Cimatti, Clarke and Zhu 1999) and k-induction
(Sheeran, Singh and Stålmarck 2000) on a circuit. Both search in short slices, so they can share a core.

Induction has no simple-path constraints, because a `Proof` cannot state them.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from riata.circuits.aig import FALSE, TRUE, Aig
from riata.circuits.evidence import Clauses, Proof, Stimulus
from riata.engines.circuits.cells import Cell, cells
from riata.engines.circuits.liveness_to_safety import LoopMonitor
from riata.engines.circuits.reduction import cone
from riata.engines.circuits.unrolling import Unrolling
from riata.engines.protocol import CircuitProblem, Outcome
from riata.errors import LimitReached
from riata.options import Options
from riata.runtime.deadline import Deadline

_CONFLICTS_A_SLICE = 2000


def decide(problem: CircuitProblem, options: Options, deadline: Deadline) -> Outcome:
    return _search(problem.aig, options.bound, 0.1, deadline)


def find_lasso(problem: CircuitProblem, options: Options, deadline: Deadline) -> Outcome:
    influence = cone(problem.aig)
    loops = LoopMonitor(influence.aig, guesses_state=True)
    search = PathSearch(loops.aig, cells(loops.aig), math.inf if options.bound is None else options.bound + 1)
    while not search.is_over:
        deadline.check()
        deadline.report(f"searching at depth {search.cleared}")
        if path := search.advance():
            return Outcome(
                False, influence.stimulus(loops.lasso(path)), stage=f"depth {len(path.inputs) - 1}"
            )
    raise LimitReached(f"no counterexample up to the bound of {options.bound} steps; raise --bound")


def decide_by_induction(problem: CircuitProblem, options: Options, deadline: Deadline) -> Outcome:
    return _search(problem.aig, options.bound, math.inf, deadline)


def _search(aig: Aig, bound: int | None, share: float, deadline: Deadline) -> Outcome:
    """Induction gets this share of the time that the search for a path gets, and never runs ahead of it."""
    cover, steps = cells(aig), math.inf if bound is None else bound + 1
    base, step = PathSearch(aig, cover, steps), InductiveStep(aig, cover, steps)
    credit = 0.0
    while not (step.is_proved and step.depth <= base.cleared):
        deadline.check()
        started = deadline.elapsed
        if not step.is_over and step.depth <= base.cleared and (credit >= 0 or base.is_over):
            step.advance()
            credit -= (deadline.elapsed - started) / share
        elif base.is_over:
            raise LimitReached(
                f"no counterexample and no proof up to the bound of {bound} steps; raise --bound"
            )
        else:
            deadline.report(f"searching at depth {base.cleared}")
            if path := base.advance():
                return Outcome(False, path, stage=f"depth {len(path.inputs) - 1}")
            credit += deadline.elapsed - started
    return Outcome(True, stage=f"{step.depth}-induction", proof=Proof(aig, Clauses.of(), step.depth))


class PathSearch:
    """Asks about a window of depths at once, which widens as the search deepens."""

    def __init__(self, aig: Aig, cover: Sequence[Cell], most_steps: float) -> None:
        self._unrolling, self._most_steps = Unrolling(aig, cover, from_reset=True), most_steps
        self._bad, self._allowed = int(aig.bad[0]), [TRUE]
        """By number of steps: that so many meet the constraints."""
        self._targets: list[int] = []
        """By step: that a path ends there in a bad state."""
        self.cleared = 0
        """No path of so many steps, or fewer, is a counterexample."""

    @property
    def is_over(self) -> bool:
        return self.cleared >= self._most_steps

    def advance(self) -> Stimulus | None:
        unrolling, targets = self._unrolling, self._targets
        if len(targets) < min(self._most_steps, self.cleared + 1 + self.cleared // 8):
            self._allowed.append(unrolling.all([self._allowed[-1], unrolling.grow()]))
            targets.append(unrolling.all([self._allowed[-1], unrolling.at_last_step(self._bad)]))
            return None
        unrolling.require(self._allowed[self.cleared + 1])
        found = unrolling.solve(targets[self.cleared :], _CONFLICTS_A_SLICE)
        if found:
            return self._shortest()
        if found is False:
            for target in targets[self.cleared :]:
                unrolling.require(target ^ 1)
            self.cleared = len(targets)
        return None

    def _shortest(self) -> Stimulus:
        """Or one that is nearly so, where a shorter one is hard to find."""
        unrolling = self._unrolling
        while True:
            path = unrolling.solution(self._targets)
            sooner = self._targets[self.cleared : len(path.inputs) - 1]
            if not unrolling.solve(sooner, _CONFLICTS_A_SLICE):
                return path


class InductiveStep:
    """Looks for a depth such that no bad step follows so many good ones. Any greater one serves too."""

    def __init__(self, aig: Aig, cover: Sequence[Cell], most_depth: float) -> None:
        self._unrolling, self._most_depth = Unrolling(aig, cover, from_reset=False), most_depth
        self._bad, self._steps, self._target = int(aig.bad[0]), 0, FALSE
        self.depth, self.is_proved = 1, False

    @property
    def is_over(self) -> bool:
        return self.is_proved or self.depth > self._most_depth

    def advance(self) -> None:
        unrolling = self._unrolling
        if self._steps <= self.depth:
            unrolling.require(self._target ^ 1)
            unrolling.require(unrolling.grow())
            self._steps, self._target = self._steps + 1, unrolling.at_last_step(self._bad)
        elif found := unrolling.solve([self._target], _CONFLICTS_A_SLICE):
            self.depth += 1 + int(min(self.depth // 4, max(0, self._most_depth - self.depth - 1)))
        else:
            self.is_proved = found is False
