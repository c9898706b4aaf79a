"""Replaying a trace of a transition system. The interpreter evaluates the constraints as written."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from riata.errors import InternalError
from riata.evidence.kleene import FALSE, OPEN, TRUE, Row, require_false, truth_on_path
from riata.logic.formula import Formula, Op, applied
from riata.models.model import Property
from riata.models.systems import SystemModel, SystemProperty
from riata.options import Options
from riata.results import Counterexample, Step
from riata.runtime.deadline import Deadline
from riata.system.arrays import columns
from riata.system.definitions import is_total
from riata.system.interpreter import Interpreter
from riata.system.propositions import atom_terms
from riata.system.terms import INPUT, NEXT
from riata.system.transition_system import System, Trace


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
    _require_path(system, shown, deadline)
    if judged.loop is not None and prop.logic != "INVAR":
        _require_fair(system, judged, prop.logic == "LTL")
    if judged.loop is None and prop.logic == "LTL" and (system.fairness or not is_total(system)):
        raise InternalError("a finite counterexample was not known to go on for ever")
    require_false(formula, prop.logic, word_of(system, formula, judged), judged.loop, deadline)
    steps = shown.steps[:-1] if isinstance(prop, SystemProperty) and prop.ends_in_move else shown.steps
    rows: list[dict[str, Any]] = [{} for _ in steps]
    for variable, values in zip(system.variables, zip(*steps, strict=True), strict=True):
        for name, column in columns(variable.name, values):
            for row, value in zip(rows, column, strict=False):
                if value is not None:
                    row[name] = str(value) if isinstance(value, Fraction) else value
    return Counterexample([Step(values=row) for row in rows], shown.loop)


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


def _require_path(system: System, trace: Trace, deadline: Deadline) -> None:
    moves = _moves(trace)
    for time, step in enumerate(trace.steps):
        for variable, value in zip(system.variables, step, strict=True):
            if (time < len(moves) or not variable.is_input) and (value is None or not variable.admits(value)):
                raise InternalError(f"a counterexample took {variable.name} out of its type")
    states = [(step, ()) for step in trace.steps]
    for constraints, places in (
        (system.initial, states[:1]),
        (system.invariant, states),
        (system.transition, moves),
    ):
        interpreter = Interpreter(system.terms, system.variables, constraints)
        for state, successor in places:
            deadline.check()
            values = interpreter.evaluate(state, successor)
            if not all(values[constraint] is True for constraint in constraints):
                raise InternalError("a counterexample was not a path of the model")


def _require_fair(system: System, trace: Trace, with_compassion: bool) -> None:
    conditions = system.fairness if with_compassion else system.justice
    interpreter, recurring = Interpreter(system.terms, system.variables, conditions), set[int]()
    for step in trace.steps[trace.loop :]:
        values = interpreter.evaluate(step)
        recurring.update(condition for condition in conditions if values[condition] is True)
    responses = [
        response for request, response in system.compassion if with_compassion and request in recurring
    ]
    if not recurring.issuperset([*system.justice, *responses]):
        raise InternalError("a counterexample's loop was not fair")
