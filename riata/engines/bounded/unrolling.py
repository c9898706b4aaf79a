"""What bounded checking needs of a solver that holds copies of a system at times 0, 1, 2 and so on."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from riata.runtime.deadline import Deadline
from riata.system.transition_system import System

Literal = Any
SPARE = -1
"""The time of an unconstrained copy of the state, which remembers where a loop began."""


class Unrolling(ABC):
    def __init__(self, system: System, watched: Sequence[int], deadline: Deadline) -> None:
        """`watched` are the terms, besides the system's own, that `at` will be asked for."""
        self.system, self.deadline = system, deadline
        self.state = [number for number, variable in enumerate(system.variables) if not variable.is_input]
        self.depth = -1
        """The last time, which is also the number of moves."""

    def grow(self) -> None:
        """Add a state, and the move to it."""
        self.deadline.check()
        self.depth += 1
        self.add_variables(self.depth)
        self.require(self.system.invariant, self.depth)
        if self.depth:
            self.require(self.system.transition, self.depth - 1)

    def require(self, terms: Sequence[int], time: int) -> None:
        for term in terms:
            self.add_clause([self.at(term, time)])

    @abstractmethod
    def add_variables(self, time: int) -> None:
        """Make the variables of this time, confined to their types."""

    @abstractmethod
    def at(self, term: int, time: int) -> Literal: ...

    @abstractmethod
    def fresh(self) -> Literal: ...

    @abstractmethod
    def negated(self, literal: Literal) -> Literal: ...

    @abstractmethod
    def add_clause(self, literals: Sequence[Literal]) -> None: ...

    @abstractmethod
    def same_state(self, one: int, other: int) -> Literal:
        """A literal that implies that the states at these times are equal."""

    @abstractmethod
    def require_different(self, one: int, other: int) -> None: ...

    @abstractmethod
    def solve(self, assumptions: Sequence[Literal]) -> bool: ...

    @abstractmethod
    def values(self, time: int) -> list[Any]:
        """Of all variables, in the last solution."""
