"""The portfolio for fluent LTL, which is decided by the LTL engines on the positions of the process's runs.

What holds on every run also holds under fair choice, and fair choice cannot save a safety formula. So only
other formulas that some run violates go on to the almost-sure procedure. A network that lies on a GPU is
first explored there in product with an automaton, since the other methods need its transitions on the host.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from riata.engines.fsp.bad_prefixes import shortest_bad_prefix
from riata.engines.fsp.exploration import explored, moves_through, state_space
from riata.engines.fsp.positions import positions_of
from riata.engines.fsp.product import Product
from riata.engines.notices import ERROR_IS_REACHABLE
from riata.engines.protocol import GraphProblem, NetworkProblem, Outcome
from riata.errors import LimitReached
from riata.logic.formula import TEMPORAL, Formula, FormulaBuilder, Op
from riata.logic.polarity import is_safety
from riata.models.networks import network
from riata.models.networks.properties import Assertion
from riata.options import Options
from riata.portfolio import graphs
from riata.portfolio.execution import Execution
from riata.portfolio.schedules import Attempt, InTurn, Run, Schedule
from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve

EVERY_RUN, FAIR_CHOICE, BAD_PREFIX = "every run", "fair choice", "shortest bad prefix"
_UNFAIR = "a run violates it, perhaps an unfair one"
_FIRST_TRY_SECONDS, _SECONDS_PER_TRANSITION = 10.0, 1e-6
_ONLY_FAIRLY = "this holds only under fair choice; turn that off to see a run that violates it"
_PERHAPS_ONLY_FAIRLY = "this holds under fair choice; whether it holds without was not decided"
ENDED_RUNS = (
    "some runs reach a dead end; they go on with silent steps (tau), in which fluents keep their values"
)


def solve(problem: NetworkProblem, name: str, options: Options, deadline: Deadline) -> Outcome:
    search = explored(problem.model, options, deadline)
    outcome = Outcome(None)
    if search.device == "cuda" and search.failing is None and name in ("exact", "explicit"):
        seconds = _FIRST_TRY_SECONDS + _SECONDS_PER_TRANSITION * search.transitions
        execution = Execution(lambda _, limit: in_product(problem, options, limit))
        outcome = execution.run(Run(EVERY_RUN, seconds, fraction=0.5), deadline)
    if outcome.holds is None:
        outcome = _on_positions(problem, name, options, deadline)
    return replace(outcome, warnings=[*outcome.warnings, *[ENDED_RUNS] * bool(search.dead_ends)])


def in_product(problem: NetworkProblem, options: Options, deadline: Deadline) -> Outcome:
    """Undecided for a long formula, and where only fair choice can tell."""
    model, prop = problem.model, problem.prop
    assert isinstance(prop, Assertion)
    if sum(node.op in TEMPORAL for node in prop.formula.nodes) > graphs.SHORT_ON_LARGE:
        return Outcome(None)
    member = model.network(options, deadline).members[0].system
    product = Product(explored(model, options, deadline), member, prop.formula, prop.meanings, options)
    if (outcome := product.lasso(deadline)).holds:
        return outcome
    if not is_safety(prop.formula):
        return Outcome(None) if options.fair_choice else outcome
    shortest = product.shortest_bad_prefix(deadline)
    return outcome if shortest is None else replace(outcome, evidence=shortest, stage=BAD_PREFIX)


def _on_positions(problem: NetworkProblem, name: str, options: Options, deadline: Deadline) -> Outcome:
    methods = _Methods(problem, name, options, deadline)
    execution, positions = Execution(methods.run), methods.positions
    plan = schedule(methods.needs_fairness, bool(positions.error_atom), len(positions.kripke.indices))
    outcome, warnings = execution.run(plan, deadline), []
    if outcome.holds is False and methods.is_safety and outcome.stage != BAD_PREFIX:
        shortest = methods.run(BAD_PREFIX, deadline)
        outcome = outcome if shortest.holds is None else replace(shortest, engine=outcome.engine)
    if outcome.holds and positions.error_atom:
        outcome = Outcome(None, engine=outcome.engine, device=outcome.device, reason=ERROR_IS_REACHABLE)
    elif outcome.holds and outcome.stage == FAIR_CHOICE:
        is_refuted = any(attempt.outcome.stage == _UNFAIR for attempt in execution.attempts)
        warnings.append(_ONLY_FAIRLY if is_refuted else _PERHAPS_ONLY_FAIRLY)
    return replace(outcome, warnings=warnings)


def schedule(needs_fairness: bool, can_fail: bool, transitions: int) -> Schedule:
    # A prefix that avoids ERROR refutes, even if no endless run that starts with it does.
    first = [Run(BAD_PREFIX)] * can_fail
    if not needs_fairness:
        return InTurn([*first, Run(EVERY_RUN)])
    # Each of the two procedures has formulas that defeat it, so neither may hold up the other.
    short_try = Run(EVERY_RUN, _FIRST_TRY_SECONDS + _SECONDS_PER_TRANSITION * transitions, fraction=0.5)
    last = [Run(BAD_PREFIX)] * (not can_fail) + [Run(EVERY_RUN, when=_was_cut_short)]
    return InTurn([*first, short_try, Run(FAIR_CHOICE), *last])


def _was_cut_short(attempts: Sequence[Attempt]) -> bool:
    return any(attempt.method == EVERY_RUN and attempt.timed_out for attempt in attempts)


class _Methods:
    """Each gives a verdict over the runs that avoid ERROR, with a run of the network as its evidence."""

    def __init__(self, problem: NetworkProblem, engine: str, options: Options, deadline: Deadline) -> None:
        assert isinstance(problem.prop, Assertion)
        self._prop, self._engine, self._options = problem.prop, engine, options
        self.space = state_space(problem.model, options, deadline)
        self.positions = positions_of(self.space.system, self._prop.meanings, options, deadline)
        formula = _unless_failing(self._prop.formula, self.positions.error_atom)
        self._on_graph = GraphProblem(self.positions.kripke, formula)
        self.is_safety = is_safety(formula)
        self.needs_fairness = options.fair_choice and not self.is_safety

    def run(self, method: str, deadline: Deadline) -> Outcome:
        if method == BAD_PREFIX:
            return self._by_bad_prefix(deadline)
        if method == FAIR_CHOICE:
            outcome = resolve("riata.engines.markov.fair_choice:decide")(
                self._on_graph, self._options, deadline
            )
        else:
            outcome = graphs.solve(self._on_graph, self._engine, self._options, deadline)
        if outcome.holds is not False:
            return outcome
        if method == EVERY_RUN and self.needs_fairness:
            return Outcome(None, stage=_UNFAIR)
        path, loop = outcome.evidence.states.tolist(), outcome.evidence.loop
        details = self._terminal_actions(outcome) if method == FAIR_CHOICE else outcome.details
        return replace(outcome, evidence=self._run_along([*path, path[loop]], loop + 1), details=details)

    def _terminal_actions(self, outcome: Outcome) -> dict[str, list[str]]:
        system = self.space.system
        inside = np.zeros(system.states, np.bool_)
        inside[self.positions.process_states(outcome.details["component"])] = True
        actions = np.flatnonzero(np.bincount(system.actions[inside[system.sources()]]))
        return {"terminal_actions": [system.alphabet[action] for action in actions]}

    def _by_bad_prefix(self, deadline: Deadline) -> Outcome:
        """It only adds to what the other methods find, so a limit here is no reason for `unknown`."""
        with suppress(LimitReached):
            path = shortest_bad_prefix(self.positions, self._prop.formula, self._options, deadline)
            if path is not None:
                run = self._run_along(path, len(path))
                return Outcome(False, run, "explicit", self.positions.search.device, BAD_PREFIX)
        return Outcome(None)

    def _run_along(self, path: list[int], before_cycle: int) -> network.Run:
        states = self.positions.process_states(np.array(path))
        moves = moves_through(self.space.search, self.positions.actions_along(path), states)
        return network.Run(moves[:before_cycle], moves[before_cycle:])


def _unless_failing(formula: Formula, error_atom: str | None) -> Formula:
    """The formula that only a run which avoids ERROR can violate."""
    if error_atom is None:
        return formula
    builder = FormulaBuilder()
    fails = builder.add(Op.EVENTUALLY, builder.atom(error_atom))
    return builder.build(builder.add(Op.OR, builder.include(formula), fails))
