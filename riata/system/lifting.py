"""From a trace of a cone to one of the whole system, by running the definitions that the cone dropped.

Where there is a choice, a variable keeps its value if it can. The rest of the system is then a function
of the cone's trace, so going round the cone's loop often enough closes a loop of the whole.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from riata.errors import InternalError, LimitReached
from riata.runtime.deadline import Deadline
from riata.system.arrays import Array
from riata.system.cone import Cone
from riata.system.definitions import TRANSITION, Definition, definitions
from riata.system.interpreter import Failure, Interpreter, choose_member
from riata.system.transition_system import System, Trace, Variable

MOST_STEPS = 100_000
_MOST_EVALUATIONS = 3_000_000
"""Of terms, for closing a loop. A wide counter that runs freely would take for ever."""
_LEAST_SECONDS = 1.0
"""So that a counterexample which was found just in time is not lost."""

Values = list[Any]


def lifted(system: System, cone: Cone, trace: Trace, deadline: Deadline) -> Trace:
    """`trace` has values for the cone's variables only."""
    if len(cone.variables) == len(system.variables):
        return trace
    found, inside = definitions(system), set(cone.variables)
    start, move = (_completion(system, layers, inside) for layers in (found.at_start, found.in_moves))
    unbounded = [
        n
        for n, variable in enumerate(system.variables)
        if variable.type.is_number and variable.type.unbounded and n not in inside
    ]
    defaults = [_default(variable) for variable in system.variables]

    limit = deadline.renewed(max(deadline.remaining, _LEAST_SECONDS))

    def step(place: int, before: Values | None) -> Values:
        limit.check()
        values = list(before or defaults)
        for number, value in zip(cone.variables, trace.steps[place], strict=True):
            values[number] = value
        (move if before else start)(before or [], values)
        if not all(_is_small(values[number]) for number in unbounded):
            raise LimitReached("there is a counterexample, but numbers in it grow too large to be shown")
        return values

    steps = [step(0, None)]
    for place in range(1, len(trace.steps)):
        steps.append(step(place, steps[-1]))
    if (loop := trace.loop) is None:
        return system.cut(Trace(steps), len(steps))
    most = len(steps) + min(MOST_STEPS, _MOST_EVALUATIONS // (len(system.terms) + len(system.variables)))
    entries, entry = {tuple(steps[loop]): loop}, step(loop, steps[-1])
    one_round = Trace([*steps, entry], loop, cone.variables)
    limit = deadline.within(deadline.remaining / 2)
    with suppress(LimitReached):
        while tuple(entry) not in entries and len(steps) <= most:
            entries[tuple(entry)] = len(steps)
            steps.append(entry)
            for place in range(loop + 1, len(trace.steps)):
                steps.append(step(place, steps[-1]))
            entry = step(loop, steps[-1])
        if tuple(entry) in entries:
            return Trace(steps, entries[tuple(entry)])
    return one_round


def _completion(
    system: System, layers: Sequence[Sequence[Definition]], inside: set[int]
) -> Callable[[Values, Values], None]:
    """A function of the step before and this one, which fills in this one's values outside the cone."""
    groups = []
    for layer in layers:
        for is_move in (True, False):
            chosen = [d for d in layer if d.variable not in inside and (d.kind == TRANSITION) == is_move]
            if chosen:
                groups.append(
                    (is_move, chosen, Interpreter(system.terms, system.variables, [d.value for d in chosen]))
                )

    def complete(before: Values, now: Values) -> None:
        for is_move, chosen, interpreter in groups:
            values = interpreter.evaluate(before, now) if is_move else interpreter.evaluate(now)
            for definition in chosen:
                if isinstance(value := values[definition.value], Failure):
                    raise InternalError(f"logic outside a cone of influence could not move: {value.cause}")
                member = choose_member(value, now[definition.variable])
                is_real = system.variables[definition.variable].type.kind == "real"
                now[definition.variable] = Fraction(member) if is_real else member

    return complete


def _default(variable: Variable) -> Any:
    type = variable.type
    if variable.values is not None:
        return variable.values[0]
    if type.shape:
        return Array(1 << type.shape[0])
    if type.kind == "boolean" or type.unbounded:
        return {"boolean": False, "real": Fraction(0)}.get(type.kind, 0)
    return min(max(0, type.low), type.high)


def _is_small(value: Any) -> bool:
    """An unbounded number that is squared in each step would soon fill the memory."""
    return max(abs(value.numerator), value.denominator).bit_length() <= 8192
