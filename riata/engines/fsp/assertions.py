"""Fluent LTL, decided by the LTL engines on the positions of the process's runs.

What holds on every run also holds under fair choice, and fair choice cannot save a safety formula. So only
other formulas that some run violates go on to the almost-sure procedure.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np

from riata.engines import ltl
from riata.engines.fsp.bad_prefixes import shortest_bad_prefix
from riata.engines.fsp.judging import require_refutation
from riata.engines.fsp.positions import positions_of
from riata.engines.fsp.traces import ENGINE, ERROR_IS_REACHABLE, moves_through, replayed
from riata.engines.protocol import Decision, Lasso
from riata.errors import LimitReached
from riata.frontends.fsp.model import FspModel
from riata.frontends.fsp.properties import Assertion
from riata.logic.formula import Formula, FormulaBuilder, Op
from riata.logic.safety import is_safety
from riata.options import Options
from riata.results import Counterexample, Result
from riata.runtime.deadline import Deadline, clock

_FIRST_TRY_SECONDS, _SECONDS_PER_TRANSITION = 10.0, 1e-6
_ONLY_FAIRLY = "this holds only under fair choice; turn that off to see a run that violates it"
_PERHAPS_ONLY_FAIRLY = "this holds under fair choice; whether it holds without was not decided"
_ENDED_RUNS = (
    "some runs reach a dead end; they go on with silent steps (tau), in which fluents keep their values"
)


def check_assertion(model: FspModel, prop: Assertion, options: Options, deadline: Deadline) -> Result:
    check = _Check(model, prop, options, deadline)
    result = check.decide()
    if result.holds and check.positions.error_atom:
        result = Result.unknown(result.engine, ERROR_IS_REACHABLE, device=result.device)
    if check.graph.search.dead_ends:
        result = replace(result, warnings=[*result.warnings, _ENDED_RUNS])
    return result


class _Check:
    def __init__(self, model: FspModel, prop: Assertion, options: Options, deadline: Deadline) -> None:
        self.model, self.prop, self.options, self.deadline = model, prop, options, deadline
        self.graph = model.graph(options, deadline)
        self.positions = positions_of(self.graph.system, prop.meanings, options, deadline)
        self.formula = _unless_failing(prop.formula, self.positions.error_atom)

    def decide(self) -> Result:
        """The verdict over the runs that avoid ERROR."""
        # A prefix that avoids ERROR refutes, even if no endless run that starts with it does.
        if self.positions.error_atom and (result := self._by_bad_prefix()):
            return result
        if is_safety(self.formula):
            decision = self._on_every_run(self.deadline)
            shortest = None if decision.holds else self._by_bad_prefix()
            return replace(shortest, engine=decision.engine) if shortest else self._result(decision)
        if not self.options.fair_choice:
            return self._result(self._on_every_run(self.deadline))
        return self._fairly()

    def _fairly(self) -> Result:
        """Each of the two procedures has formulas that defeat it, so neither may hold up the other."""
        patience = _FIRST_TRY_SECONDS + _SECONDS_PER_TRANSITION * len(self.positions.kripke.indices)
        decision = None
        with suppress(LimitReached):
            decision = self._on_every_run(self.deadline.within(min(patience, self.deadline.remaining / 2)))
        if decision and decision.holds:
            return self._result(decision)
        try:
            return self._almost_surely(_ONLY_FAIRLY if decision else _PERHAPS_ONLY_FAIRLY)
        except LimitReached:
            if refuted := self._by_bad_prefix():
                return refuted
            decision = decision or self._on_every_run(self.deadline)
            if decision.holds:
                return self._result(decision)
            raise

    def _on_every_run(self, deadline: Deadline) -> Decision:
        return ltl.decide(self.positions.kripke, self.formula, self.options, deadline)

    def _result(self, decision: Decision) -> Result:
        if decision.lasso is None:
            return Result.proved(decision.engine, device=decision.device, stage=decision.stage)
        trace = self._lasso_trace(decision.lasso)
        return Result.refuted(decision.engine, trace, device=decision.device, stage=decision.stage)

    def _almost_surely(self, caveat: str) -> Result:
        with clock.paused():
            from riata.engines.markov.fair_choice import decide_almost_surely
        lasso, component = decide_almost_surely(
            self.positions.kripke, self.formula, self.options, self.deadline
        )
        if lasso is None or component is None:
            return Result.proved("compositional", stage="fair choice", warnings=[caveat])
        system = self.graph.system
        inside = np.zeros(system.states, np.bool_)
        inside[self.positions.process_states(component)] = True
        actions = np.flatnonzero(np.bincount(system.actions[inside[system.sources()]]))
        details = {"terminal_actions": [system.alphabet[action] for action in actions]}
        return Result.refuted("compositional", self._lasso_trace(lasso), stage="fair choice", details=details)

    def _by_bad_prefix(self) -> Result | None:
        """Without a prefix the verdict still stands, so running out of room or time here is no failure."""
        try:
            path = shortest_bad_prefix(self.positions, self.prop.formula, self.options, self.deadline)
        except LimitReached:
            return None
        if path is None:
            return None
        trace = self._trace(path, len(path))
        return Result.refuted(ENGINE, trace, device=self.positions.search.device, stage="shortest bad prefix")

    def _lasso_trace(self, lasso: Lasso) -> Counterexample:
        path = lasso.states.tolist()
        return self._trace([*path, path[lasso.loop]], lasso.loop + 1)

    def _trace(self, path: list[int], before_cycle: int) -> Counterexample:
        moves = moves_through(
            self.graph.search,
            self.positions.actions_along(path),
            self.positions.process_states(np.array(path)),
        )
        network = self.model.network(self.options, self.deadline)
        trace = replayed(network, self.model.fluents, moves[:before_cycle], moves[before_cycle:])
        require_refutation(self.prop, trace)
        return trace


def _unless_failing(formula: Formula, error_atom: str | None) -> Formula:
    """The formula that only a run which avoids ERROR can violate."""
    if error_atom is None:
        return formula
    builder = FormulaBuilder()
    fails = builder.add(Op.EVENTUALLY, builder.atom(error_atom))
    return builder.build(builder.add(Op.OR, builder.include(formula), fails))
