"""Replaying a trace of a transition system. The interpreter evaluates the constraints as written."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from fractions import Fraction
from operator import itemgetter
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from riata.errors import InternalError
from riata.evidence.kleene import FALSE, OPEN, TRUE, Row, require_false, truth_on_path
from riata.logic.formula import Formula, Op, applied
from riata.models.model import Property
from riata.models.systems import SystemModel, SystemProperty
from riata.options import Options
from riata.results import Counterexample, Step
from riata.runtime.deadline import Deadline, in_force
from riata.runtime.loading import resolve
from riata.system.arrays import columns
from riata.system.definitions import is_total
from riata.system.interpreter import Interpreter
from riata.system.propositions import atom_terms
from riata.system.terms import INPUT, NEXT
from riata.system.transition_system import System, Trace

_VALUES_KEPT = 2**20


def replay(
    model: SystemModel, prop: Property, trace: Trace, options: Options, deadline: Deadline
) -> Counterexample:
    """The counterexample leaves out steps that add nothing."""
    assert prop.formula is not None
    system, formula = (
        model.system,
        applied(Op.ALWAYS, prop.formula) if prop.logic == "INVAR" else prop.formula,
    )
    if trace.repeating is None:
        shown = judged = _shortened(system, formula, prop.logic, trace, deadline)
    else:
        shown, judged = system.cut(trace, len(trace.steps)), _repeating_part(trace)
    require_path(system, shown, deadline)
    if judged.loop is not None and prop.logic != "INVAR":
        require_fair(system, judged, prop.logic == "LTL")
    if judged.loop is None and prop.logic == "LTL" and (system.fairness or not is_total(system)):
        raise InternalError("a finite counterexample was not known to go on for ever")
    _require_refuted(formula, prop.logic, word_of(system, formula, judged), judged.loop, deadline)
    steps = shown.steps[:-1] if isinstance(prop, SystemProperty) and prop.ends_in_move else shown.steps
    return Counterexample(shown_steps(system, steps), shown.loop)


def shown_steps(system: System, steps: Sequence[Sequence[Any]]) -> list[Step]:
    rows: list[dict[str, Any]] = [{} for _ in steps]
    for variable, values in zip(system.variables, zip(*steps, strict=True), strict=True):
        for name, column in columns(variable.name, values):
            for row, value in zip(rows, column, strict=False):
                if value is not None:
                    row[name] = str(value) if isinstance(value, Fraction) else value
    return [Step(values=row) for row in rows]


def _require_refuted(formula: Formula, logic: str, word: Row, loop: int | None, deadline: Deadline) -> None:
    """The compiled check is much quicker for a long formula, but would not repay importing Numba."""
    if "riata.evidence.lassos" in sys.modules and not (word == OPEN).any():
        resolve("riata.evidence.lassos:require_refuted")(formula, logic, word == TRUE, loop, deadline)
    else:
        require_false(formula, logic, word, loop, deadline)


def word_of(system: System, formula: Formula, trace: Trace) -> Row:
    """The value of each atom (columns) at each step. At a trace's end, one that reads a move is open."""
    terms, atoms = system.terms, atom_terms(formula)
    interpreter = Interpreter(terms, system.variables, atoms)

    def row(values: dict[int, Any]) -> list[int]:
        return [
            TRUE if (value := values.get(a)) is True else FALSE if value is False else OPEN for a in atoms
        ]

    rows = [row(interpreter.evaluate(*move)) for move in _moves(trace)]
    if trace.loop is None:
        on_states = [atom for atom in atoms if not terms[atom].uses & (INPUT | NEXT)]
        rows.append(row(Interpreter(terms, system.variables, on_states).evaluate(trace.steps[-1])))
    return np.array(rows, np.uint8)


def _shortened(system: System, formula: Formula, logic: str, trace: Trace, deadline: Deadline) -> Trace:
    """The shortest loop, entered as early as it can be; or a finite trace without an idle last step."""
    if (loop := trace.loop) is None:
        if logic != "LTL" or len(trace.steps) < 2:
            return trace
        shorter = system.cut(trace, len(trace.steps) - 1)
        refutes = truth_on_path(formula, word_of(system, formula, shorter), None, deadline)[-1][0] == FALSE
        return shorter if refutes else trace
    cycle = list(trace.steps[loop:])
    period = next(p for p in range(1, len(cycle) + 1) if len(cycle) % p == 0 and cycle[p:] == cycle[:-p])
    while loop and trace.steps[loop - 1] == trace.steps[loop - 1 + period]:
        loop -= 1
    return Trace(trace.steps[: loop + period], loop)


def _repeating_part(trace: Trace) -> Trace:
    """The lasso of the variables that loop. The others have no value in it, so nothing can rest on them."""
    assert trace.repeating is not None
    kept = set(trace.repeating)
    *steps, closing = ([value if n in kept else None for n, value in enumerate(step)] for step in trace.steps)
    if trace.loop is None or steps[trace.loop] != closing:
        raise InternalError("a counterexample's loop did not close")
    return Trace(steps, trace.loop)


def _moves(trace: Trace) -> list[tuple[Sequence[object], Sequence[object]]]:
    closing = [] if trace.loop is None else [trace.steps[trace.loop]]
    return list(zip(trace.steps, [*trace.steps[1:], *closing], strict=False))


class _Constraints:
    """One kind of a system's constraints. Many counterexamples share few moves, so answers are kept."""

    def __init__(self, system: System, terms: Sequence[int]) -> None:
        self.terms, self._interpreter = terms, Interpreter(system.terms, system.variables, terms)
        reads = (
            [v for _, v, shifted in self._interpreter.reads if shifted == when] for when in (False, True)
        )
        self._now, self._next = (itemgetter(*variables) if variables else lambda _: () for variables in reads)
        is_plain = not any(variable.type.shape for variable in system.variables)
        self._room = _VALUES_KEPT // (1 + len(self._interpreter.reads)) if is_plain else 0
        self._unmet: dict[tuple[Any, ...], tuple[int, ...]] = {}

    def unmet(
        self, step: Sequence[Any], successor: Sequence[Any] = (), deadline: Deadline | None = None
    ) -> tuple[int, ...]:
        key = self._now(step), self._next(successor)
        if not self._room or (found := self._unmet.get(key)) is None:
            (deadline or in_force()).check()
            values = self._interpreter.evaluate(step, successor)
            found = tuple(term for term in self.terms if values[term] is not True)
            if len(self._unmet) < self._room:
                self._unmet[key] = found
        return found


_constraints: WeakKeyDictionary[System, list[_Constraints]] = WeakKeyDictionary()


def _constraints_of(system: System) -> list[_Constraints]:
    """The initial, invariant, transition and fairness constraints."""
    if not (found := _constraints.get(system)):
        kinds = system.initial, system.invariant, system.transition, system.fairness
        found = _constraints[system] = [_Constraints(system, terms) for terms in kinds]
    return found


def require_path(system: System, trace: Trace, deadline: Deadline) -> None:
    if fault := path_fault(system, trace, deadline):
        raise InternalError(f"a counterexample {fault}")


def path_fault(system: System, trace: Trace, deadline: Deadline, from_start: bool = True) -> str | None:
    """What keeps the trace from being a path, if anything does."""
    moves = _moves(trace)
    for variable, values in zip(system.variables, zip(*trace.steps, strict=True), strict=True):
        taken = values[: len(moves)] if variable.is_input else values
        distinct: Iterable[Any] = taken if variable.type.shape else set(taken)
        if any(value is None or not variable.admits(value) for value in distinct):
            return f"took {variable.name} out of its type"
    states: list[tuple[Sequence[Any], Sequence[Any]]] = [(step, ()) for step in trace.steps]
    for constraints, places in zip(
        _constraints_of(system), (states[:from_start], states, moves), strict=False
    ):
        for state, successor in places if constraints.terms else ():
            if constraints.unmet(state, successor, deadline):
                return "was not a path of the model"
    return None


def require_fair(system: System, trace: Trace, with_compassion: bool) -> None:
    *_, conditions = _constraints_of(system)
    never = set(system.fairness).intersection(*map(conditions.unmet, trace.steps[trace.loop :]))
    responses = [
        response for request, response in system.compassion if with_compassion and request not in never
    ]
    if not never.isdisjoint([*system.justice, *responses]):
        raise InternalError("a counterexample's loop was not fair")
