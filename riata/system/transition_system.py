"""The typed transition system that all engines share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from riata.system.arrays import Array
from riata.system.terms import INPUT, NEXT, STATE, Terms
from riata.system.types import Type

SELECTOR = "_process_selector_"
"""The input that says which process moves."""


class Variable(NamedTuple):
    name: str
    type: Type
    is_input: bool = False
    values: tuple[int | str, ...] | None = None
    """An enumeration's values. Without them the variable takes every value of its type."""

    def admits(self, value: Any) -> bool:
        if self.values is not None:
            return value in self.values
        if self.type.shape:
            return isinstance(value, Array)
        return self.type.kind == "boolean" or self.type.unbounded or self.type.low <= value <= self.type.high

    def admits_all(self, value: Type) -> bool:
        """Whether the types alone show that it admits every value of an assignable type."""
        if self.type.unbounded or value.kind in ("boolean", "word"):
            return True
        if value.unbounded or not value.symbols <= self.type.symbols:
            return False
        if self.values is None:
            return self.type.low <= value.low and value.high <= self.type.high
        return all(map(set(self.values).__contains__, range(value.low, value.high + 1)))


class Trace(NamedTuple):
    """A value for each variable at each step. Inputs belong to the move that leaves the step."""

    steps: Sequence[Sequence[Any]]
    loop: int | None = None
    repeating: Sequence[int] | None = None
    """If only these variables loop. One more step then closes the loop, and the others go on from there."""


@dataclass(eq=False)
class System:
    """Constraints are Boolean terms. An assignment is the term `assign(target, value)`.

    An initial state meets `initial` and `invariant`; a move meets `transition`, and `invariant` in both
    its states. A fair path is infinite, meets each of `justice` infinitely often, and for each pair of
    `compassion` meets the second infinitely often if it so meets the first.

    The front end sees to it that the conjunction of each kind of constraint has a value everywhere, and
    changes nothing but `terms` once the system is in use.
    """

    terms: Terms = field(default_factory=Terms)
    variables: list[Variable] = field(default_factory=list)
    initial: list[int] = field(default_factory=list)
    invariant: list[int] = field(default_factory=list)
    transition: list[int] = field(default_factory=list)
    justice: list[int] = field(default_factory=list)
    compassion: list[tuple[int, int]] = field(default_factory=list)

    @property
    def fairness(self) -> list[int]:
        """Every term in a fairness constraint."""
        return [*self.justice, *(term for pair in self.compassion for term in pair)]

    @property
    def is_finite(self) -> bool:
        return not any(variable.type.unbounded for variable in self.variables)

    def cut(self, trace: Trace, length: int) -> Trace:
        """The first steps, as a finite trace. No move leaves its last step, so that has no inputs."""
        last = zip(self.variables, trace.steps[length - 1], strict=True)
        return Trace([*trace.steps[: length - 1], [None if v.is_input else value for v, value in last]])

    def read(self, number: int, shifted: bool = False) -> int:
        """The term for a variable's value now, or in the next state if `shifted`."""
        variable = self.variables[number]
        uses = INPUT if variable.is_input else NEXT if shifted else STATE
        return self.terms.add("next" if shifted else "var", (), variable.type, number, uses)


def show(value: Any) -> str:
    return str(value).upper() if isinstance(value, bool) else str(value)


def state_name(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {show(value)}" for name, value in values.items()) or "the only state"


def describe_state(variables: Sequence[Variable], values: Sequence[Any], most: int = 8) -> str:
    state = [
        (variable.name, value)
        for variable, value in zip(variables, values, strict=True)
        if not variable.is_input
    ]
    return state_name(dict(state[:most])) + ", ..." * (len(state) > most)


def show_count(count: int) -> str:
    """For a message. A count of states can have more digits than `str` agrees to write."""
    return f"{count:,}" if count < 10**30 else f"about {Decimal(count):.2e}"
