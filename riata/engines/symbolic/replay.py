"""The check that every SMV trace passes before it leaves the library. It shares no code with any search.

The interpreter evaluates the source's constraints at each step. The formula is then read on the trace in
three values, since a finite path or a single path may leave it open.
"""

from __future__ import annotations

from collections.abc import Sequence

from riata.errors import InternalError
from riata.frontends.smv.linear import ctl_as_ltl
from riata.frontends.smv.specifications import Specification
from riata.frontends.smv.syntax import CTL_OPERATORS
from riata.runtime.deadline import Deadline
from riata.system.interpreter import Interpreter
from riata.system.terms import INPUT, NEXT, TEMPORAL, Term, Terms, atoms, skeleton
from riata.system.transition_system import System, Trace

NO, OPEN, YES = range(3)
Row = list[int]


def replayed(terms: Terms, system: System, asked: Specification, trace: Trace, deadline: Deadline) -> Trace:
    """The trace without steps that add nothing, or `InternalError` if it is no counterexample."""
    assert asked.term is not None
    formula = terms.logic("G", asked.term) if asked.logic == "INVAR" else asked.term
    trace = _tightened(trace)
    if trace.loop is None and asked.logic == "LTL" and len(trace.steps) > 1:
        shorter = cut(system, trace, len(trace.steps) - 1)
        trace = shorter if _truth(terms, system, formula, shorter, deadline) == NO else trace
    _require_path(terms, system, trace, deadline)
    if trace.loop is not None and asked.logic != "INVAR":
        _require_fair(terms, system, trace, asked.logic == "LTL")
    if trace.loop is None and asked.logic == "LTL" and (system.has_fairness or not system.is_total):
        raise InternalError("a finite counterexample was not known to go on for ever")
    one_path_decides = asked.logic != "CTL" or ctl_as_ltl(terms, formula) is not None
    if _truth(terms, system, formula, trace, deadline) > (NO if one_path_decides else OPEN):
        raise InternalError("a counterexample did not refute the formula")
    return trace


def cut(system: System, trace: Trace, length: int) -> Trace:
    """The first steps, as a finite trace."""
    last = zip(system.variables, trace.steps[length - 1], strict=True)
    return Trace(
        [*trace.steps[: length - 1], [None if variable.is_input else value for variable, value in last]]
    )


def _tightened(trace: Trace) -> Trace:
    """The same infinite path with the shortest loop, entered as early as it can be."""
    if (loop := trace.loop) is None:
        return trace
    cycle = list(trace.steps[loop:])
    period = next(p for p in range(1, len(cycle) + 1) if len(cycle) % p == 0 and cycle[p:] == cycle[:-p])
    while loop and trace.steps[loop - 1] == trace.steps[loop - 1 + period]:
        loop -= 1
    return Trace(trace.steps[: loop + period], loop)


def _moves(trace: Trace) -> list[tuple[Sequence[object], Sequence[object]]]:
    closing = [] if trace.loop is None else [trace.steps[trace.loop]]
    return list(zip(trace.steps, [*trace.steps[1:], *closing], strict=False))


def _require_path(terms: Terms, system: System, trace: Trace, deadline: Deadline) -> None:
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
        interpreter = Interpreter(terms, system.variables, constraints)
        for state, successor in places:
            deadline.check()
            values = interpreter.evaluate(state, successor)
            if not all(values[constraint] is True for constraint in constraints):
                raise InternalError("a counterexample was not a path of the model")


def _require_fair(terms: Terms, system: System, trace: Trace, with_compassion: bool) -> None:
    pairs = system.compassion if with_compassion else []
    conditions = [*system.justice, *(term for pair in pairs for term in pair)]
    interpreter, recurring = Interpreter(terms, system.variables, conditions), set[int]()
    for step in trace.steps[trace.loop :]:
        values = interpreter.evaluate(step)
        recurring.update(condition for condition in conditions if values[condition] is True)
    if not recurring.issuperset(
        [*system.justice, *(response for request, response in pairs if request in recurring)]
    ):
        raise InternalError("a counterexample's loop was not fair")


def _truth(terms: Terms, system: System, formula: int, trace: Trace, deadline: Deadline) -> int:
    rows, loop = _atom_rows(terms, system, atoms(terms, formula), trace), trace.loop
    operators = [number for number in skeleton(terms, formula) if terms[number].uses & TEMPORAL]
    if loop is not None:  # the past repeats only after some turns of the loop, so write those out
        period, delays = len(trace.steps) - loop, dict.fromkeys(rows, 0)
        for number in operators:
            own = 1 if terms[number].op in ("Y", "Z") else period * (terms[number].op in ("S", "T", "O", "H"))
            delays[number] = own + max(delays[operand] for operand in terms[number].args)
        turns = -(-delays[formula] // period)
        rows = {atom: row + row[loop:] * turns for atom, row in rows.items()}
        loop += turns * period
    for number in operators:
        deadline.check()
        term = terms[number]
        rows[number] = _operator(term, rows[term.args[0]], rows[term.args[-1]], loop)
    return rows[formula][0]


def _atom_rows(terms: Terms, system: System, wanted: list[int], trace: Trace) -> dict[int, Row]:
    interpreter = Interpreter(terms, system.variables, wanted)
    rows: dict[int, Row] = {atom: [] for atom in wanted}
    for move in _moves(trace):
        values = interpreter.evaluate(*move)
        for atom in wanted:
            rows[atom].append(YES if values[atom] is True else NO if values[atom] is False else OPEN)
    if trace.loop is None:
        on_states = [atom for atom in wanted if not terms[atom].uses & (INPUT | NEXT)]
        values = Interpreter(terms, system.variables, on_states).evaluate(trace.steps[-1])
        for atom in wanted:
            rows[atom].append(YES if values.get(atom) is True else NO if values.get(atom) is False else OPEN)
    return rows


def _operator(term: Term, left: Row, right: Row, loop: int | None) -> Row:
    if term.op not in CTL_OPERATORS:
        return _linear(term.op, left, right, loop)
    # One path can witness an E and refute an A, and otherwise says nothing.
    keep = max if term.op[0] == "E" else min
    return [keep(value, OPEN) for value in _linear(term.op[1], left, right, loop)]


def _linear(op: str, left: Row, right: Row, loop: int | None) -> Row:
    match op:
        case "!":
            return _negated(left)
        case "&" | "|":
            return list(map(min if op == "&" else max, left, right))
        case "->":
            return list(map(max, _negated(left), right))
        case "xor" | "xnor" | "<->":
            return [
                OPEN if OPEN in (a, b) else YES * ((a == b) != (op == "xor"))
                for a, b in zip(left, right, strict=True)
            ]
        case "X":
            return [*left[1:], OPEN if loop is None else left[loop]]
        case "Y" | "Z":
            return [NO if op == "Y" else YES, *left[:-1]]
        case "F" | "O":
            return _linear("U" if op == "F" else "S", [YES] * len(right), right, loop)
        case "G" | "H" | "V" | "T":
            dual = {"G": "F", "H": "O", "V": "U", "T": "S"}[op]
            return _negated(_linear(dual, _negated(left), _negated(right), loop))
    times = range(len(left))
    order = (
        times if op == "S" else [*reversed(times[len(left) if loop is None else loop :]), *reversed(times)]
    )
    row, neighbour = list(right), OPEN if op == "U" and loop is None else NO
    for time in order:
        row[time] = neighbour = max(right[time], min(left[time], neighbour))
    return row


def _negated(row: Row) -> Row:
    return [YES - value for value in row]
