"""From the named values that a counterexample shows back to states that the interpreter takes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from riata.results import Step
from riata.system.arrays import Array
from riata.system.transition_system import Variable


def states_of(variables: Sequence[Variable], steps: Sequence[Step]) -> Iterator[list[Any]]:
    """An input is None in a step that no move leaves."""
    cells = cell_names(variables, steps)
    for step in steps:
        row = step.values or {}
        yield [_value(variable, row, cells) for variable in variables]


def cell_names(variables: Sequence[Variable], steps: Sequence[Step]) -> dict[str, list[str]]:
    """What the steps call each variable: by its name, or for an array by those of its cells."""
    cells: dict[str, list[str]] = {}
    for name in steps[0].values or ():
        cells.setdefault(name.rpartition("[")[0], []).append(name)
    return {v.name: cells.get(v.name, []) if v.type.shape else [v.name] for v in variables}


def _value(variable: Variable, row: Mapping[str, Any], cells: Mapping[str, list[str]]) -> Any:
    if not variable.type.shape:
        value = row.get(variable.name)
        return Fraction(value) if variable.type.kind == "real" and value is not None else value
    shown = {name[len(variable.name) + 1 : -1]: row[name] for name in cells[variable.name] if name in row}
    if not shown:
        return None
    default = shown.pop("*", 0)
    return Array(1 << variable.type.shape[0], default, {int(index): value for index, value in shown.items()})
