"""Finding some of a state's successors with a solver, however many there are.

A random one starts from a wish for each choice that the model leaves open. Wishes are granted in turn, each
unless it contradicts those before it. So every successor can be drawn, though not all are equally likely.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from random import Random
from typing import Any

from riata.runtime.deadline import Deadline

Literal = Any
Values = tuple[Any, ...]
"""By variable. Of a move: its inputs, and the state that it leads to. An initial state's inputs are None."""


class MoveSolver(ABC):
    """The moves of a system, or else its initial states."""

    def draw(
        self, given: Sequence[Literal], random: Random, deadline: Deadline, preferred: Sequence[Literal] = ()
    ) -> Values | None:
        wishes, kept = [*preferred, *self.wishes(random)], list(given)
        if not self.solve([*kept, *wishes], deadline):
            if not self.solve(kept, deadline):
                return None
            self._grant(wishes, kept, deadline)
        return self.solution()

    def _grant(self, wishes: Sequence[Literal], kept: list[Literal], deadline: Deadline) -> None:
        """Add to `kept` those that fit. Most do, so halving asks the solver less than one at a time would."""
        if all(map(self.holds, wishes)) or self.solve([*kept, *wishes], deadline):
            kept += wishes
        elif half := len(wishes) // 2:
            self._grant(wishes[:half], kept, deadline)
            self._grant(wishes[half:], kept, deadline)

    def some(
        self, given: Sequence[Literal], differing: Sequence[int], most: int, deadline: Deadline
    ) -> list[Values]:
        """Up to `most`, of which no two agree on all of the `differing` variables."""
        found, kept, random = list[Values](), list(given), Random(0)
        while len(found) < most and (values := self.draw(kept, random, deadline)) is not None:
            found.append(values)
            kept.append(self.other_than(values, differing))
        return found

    @abstractmethod
    def leaving(self, state: Values) -> list[Literal]: ...

    @abstractmethod
    def meeting(self, term: int) -> Literal:
        """A term without `next` is read in the state that the move leads to."""

    @abstractmethod
    def allowing(self, term: int) -> Literal:
        """Some inputs meet a circuit's term in the state that the move leads to."""

    @abstractmethod
    def other_than(self, values: Values, variables: Sequence[int]) -> Literal: ...

    @abstractmethod
    def wishes(self, random: Random) -> list[Literal]: ...

    @abstractmethod
    def solve(self, assumptions: Sequence[Literal], deadline: Deadline) -> bool:
        """If there is no solution, the last one stays."""

    @abstractmethod
    def holds(self, literal: Literal) -> bool: ...

    @abstractmethod
    def solution(self) -> Values: ...
