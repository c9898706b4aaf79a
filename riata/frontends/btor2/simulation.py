"""Checking a witness: the interpreter runs the design on its values. What it leaves open is zero."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from riata.evidence.circuits import InvalidTrace
from riata.frontends.btor2.model import Btor2Model, Btor2Property
from riata.frontends.btor2.witness import Frame, Witness
from riata.runtime.deadline import Deadline
from riata.system.arrays import Array
from riata.system.interpreter import Interpreter
from riata.system.transition_system import Variable


def check(model: Btor2Model, witness: Witness, deadline: Deadline) -> None:
    """Raises `InvalidTrace` unless it refutes each property that it names."""
    design, system = model.design, model.system
    conditions = [*system.justice, *(term for prop in witness.properties for term in prop.conditions)]
    states, met, broken = [], [], None
    for time, (state, values) in enumerate(_steps(model, witness.frames, conditions)):
        deadline.check()
        if failed := [place for place, term in enumerate(design.constraints) if not values[term]]:
            broken = f"step {time:,} breaks constraint {failed[0]}"
            break
        states.append([state[number] for number in design.next])
        met.append({term for term in conditions if values[term]})
    for prop in witness.properties:
        if prop.logic == "INVAR":
            if not any(prop.conditions[0] in terms for terms in met):
                raise InvalidTrace(broken or f"none of its {len(met):,} steps is the bad state {prop.text}")
        elif broken:
            raise InvalidTrace(broken)
        else:
            after = [values[term] for term in design.next.values()]
            if after not in states:
                raise InvalidTrace("the state after its last step is not an earlier one")
            _require_fair(prop, system.justice, set().union(*met[states.index(after) :]))


def _require_fair(prop: Btor2Property, fairness: Sequence[int], recurring: set[int]) -> None:
    for kind, terms in ((f"{prop.text}'s condition", prop.conditions), ("fairness constraint", fairness)):
        for place, term in enumerate(terms):
            if term not in recurring:
                raise InvalidTrace(f"its loop never meets {kind} {place}")


def _steps(
    model: Btor2Model, frames: Sequence[Frame], watched: Sequence[int]
) -> Iterator[tuple[list[Any], dict[int, Any]]]:
    """The values of the variables, and of the terms."""
    design, terms, variables = model.design, model.system.terms, model.system.variables
    interpreter = Interpreter(terms, variables, [*watched, *design.constraints, *design.next.values()])
    values: dict[int, Any] = {}
    for time, frame in enumerate(frames):
        state = [_value(variable, frame.get(number, {})) for number, variable in enumerate(variables)]
        for number, term in (design.next if time else design.initial).items():
            known = values if time else Interpreter(terms, variables, [term]).evaluate(state)
            if not _agrees(known[term], frame.get(number, {})):
                source = "next" if time else "init"
                raise InvalidTrace(
                    f"in step {time:,}, {variables[number].name} is not what its {source} says"
                )
            state[number] = known[term]
        values = interpreter.evaluate(state)
        yield state, values


def _value(variable: Variable, given: dict[int | None, int]) -> Any:
    value = given.get(None, 0)
    if not variable.type.shape:
        return value if variable.type.width else bool(value)
    cells = {index: element for index, element in given.items() if index is not None}
    return Array(1 << variable.type.shape[0], value, cells)


def _agrees(value: Any, given: dict[int | None, int]) -> bool:
    """A witness may repeat what the design settles. Of an array, only the cells that it lists count."""
    if isinstance(value, Array):
        return all(value.read(index) == element for index, element in given.items() if index is not None)
    return bool(given.get(None, value) == value)
