"""Extra variables that bring a question into the shape which the kernels take."""

from __future__ import annotations

from dataclasses import replace

from riata.system.terms import INPUT, NEXT, TRUE
from riata.system.transition_system import System, Variable
from riata.system.types import BOOLEAN, interval


def on_states(system: System, invariant: int) -> tuple[System, int]:
    """An invariant that reads the state alone. One of moves is remembered in the state that they lead to."""
    terms = system.terms
    if not terms[invariant].uses & (INPUT | NEXT):
        return system, invariant
    observed, now, later = _with_variable(system, Variable("held", BOOLEAN))
    observed.initial.append(now)
    observed.transition.append(terms.logic("<->", later, invariant))
    return observed, now


def degeneralised(system: System, most: int) -> System:
    """With at most so many justice constraints. A counter waits for each of the others in turn."""
    terms, kept, others = system.terms, system.justice[: most - 1], system.justice[most - 1 :]
    if len(others) < 2:
        return system
    type = interval(0, len(others) - 1)
    observed, now, later = _with_variable(system, Variable("awaited", type))
    numbers = [terms.constant(number) for number in range(len(others))]
    is_met, following = terms.add("[]", (now, *others), BOOLEAN, 0), [*numbers[1:], numbers[0]]
    value = terms.add("case", (is_met, terms.add("[]", (now, *following), type, 0), TRUE, now), type)
    observed.initial.append(terms.logic("=", now, numbers[0]))
    observed.transition.append(terms.logic("=", later, value))
    observed.justice = [*kept, terms.logic("&", is_met, terms.logic("=", now, numbers[-1]))]
    return observed


def _with_variable(system: System, variable: Variable) -> tuple[System, int, int]:
    lists = {"initial": list(system.initial), "transition": list(system.transition)}
    observed = replace(system, variables=[*system.variables, variable], **lists)  # type: ignore[arg-type]
    return observed, observed.read(len(system.variables)), observed.read(len(system.variables), shifted=True)
