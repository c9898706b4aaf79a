"""`bmc` and `induction` on a circuit: bounded searches and k-induction, which share one core."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

from riata.circuits.aig import Aig
from riata.circuits.evidence import Clauses, Proof, Stimulus
from riata.engines.circuits.cells import cells
from riata.engines.circuits.induction import InductiveStep
from riata.engines.circuits.liveness_to_safety import LoopMonitor
from riata.engines.circuits.paths import PathSearch, leaps
from riata.engines.circuits.reduction import cone
from riata.engines.circuits.waypoints import lassos
from riata.engines.protocol import CircuitProblem, Outcome
from riata.errors import LimitReached
from riata.options import Options
from riata.runtime.deadline import Deadline

_EARLY_INDUCTION_SHARE, _INDUCTION_SHARE = 1.5, 0.3
_EARLY_WAYPOINTS_SHARE, _WAYPOINTS_SHARE, _EARLY_SECONDS = 0.8, 0.2, 6.0
"""Waypoints mostly succeed soon or not at all."""
_LEAPS_DEPTH, _LEAPS_CELLS = 30, 5000
"""Leaps gain most where the other search stalls early, and their share falls on circuits of more cells."""


@dataclass
class _Search:
    advance: Callable[[], Stimulus | None]
    share: Callable[[], float]
    """Of the time that the search in order of depth gets. It is 0 while there is nothing to do."""
    charged: float = 0.0
    """Its seconds so far, over its share."""


def decide(problem: CircuitProblem, options: Options, deadline: Deadline) -> Outcome:
    return _decide(problem.aig, options, deadline, favours_induction=False)


def decide_by_induction(problem: CircuitProblem, options: Options, deadline: Deadline) -> Outcome:
    return _decide(problem.aig, options, deadline, favours_induction=True)


def find_lasso(problem: CircuitProblem, options: Options, deadline: Deadline) -> Outcome:
    influence = cone(problem.aig)
    loops = LoopMonitor(influence.aig, guesses_state=True)
    base = PathSearch(loops.aig, cells(loops.aig), _most_steps(options))

    def waypoints_share() -> float:
        if not base.has_stalled or options.bound is not None:
            return 0
        return _EARLY_WAYPOINTS_SHARE if deadline.elapsed < _EARLY_SECONDS else _WAYPOINTS_SHARE

    searches = [
        _Search(lambda: (path := base.advance()) and loops.lasso(path), lambda: 1),
        _Search(lassos(influence.aig, deadline).__next__, waypoints_share),
    ]
    if lasso := _share_time(searches, base, lambda: base.is_over, deadline):
        return Outcome(False, influence.stimulus(lasso), stage=f"depth {len(lasso.inputs)}")
    raise LimitReached(f"no counterexample up to the bound of {options.bound} steps; raise --bound")


def _decide(aig: Aig, options: Options, deadline: Deadline, *, favours_induction: bool) -> Outcome:
    cover, steps = cells(aig), _most_steps(options)
    base, step = PathSearch(aig, cover, steps), InductiveStep(aig, cover, steps)

    def is_proved() -> bool:
        return step.is_proved and step.depth <= base.cleared

    def induction_share() -> float:
        if step.is_over or step.depth > base.cleared:
            return 0
        if favours_induction:
            return math.inf
        return _INDUCTION_SHARE if base.has_stalled else _EARLY_INDUCTION_SHARE

    def leaps_share() -> float:
        is_wanted = base.has_stalled and not (base.is_over or favours_induction)
        return is_wanted * _LEAPS_DEPTH / (base.cleared + 1) / max(1, len(cover) / _LEAPS_CELLS) ** 2

    searches = [
        _Search(step.advance, induction_share),
        _Search(base.advance, lambda: not base.is_over),
        _Search(leaps(aig, cover, base).__next__, leaps_share),
    ]
    if path := _share_time(searches, base, lambda: is_proved() or (base.is_over and step.is_over), deadline):
        return Outcome(False, path, "bmc", stage=f"depth {len(path.inputs) - 1}")
    if is_proved():
        proof = Proof(aig, Clauses.of(), step.depth)
        return Outcome(True, engine="bmc", stage=f"{step.depth}-induction", proof=proof)
    raise LimitReached(
        f"no counterexample and no proof up to the bound of {options.bound} steps; raise --bound"
    )


def _most_steps(options: Options) -> float:
    return math.inf if options.bound is None else options.bound + 1


def _share_time(
    searches: list[_Search], base: PathSearch, is_over: Callable[[], bool], deadline: Deadline
) -> Stimulus | None:
    while not is_over():
        deadline.check()
        deadline.report(f"searching at depth {base.cleared}")
        search = min((each for each in searches if each.share()), key=lambda each: each.charged)
        started, share = deadline.elapsed, search.share()
        if path := search.advance():
            return path
        search.charged += (deadline.elapsed - started) / share
    return None
