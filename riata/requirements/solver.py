"""Asks the portfolio whether some requirements can hold together, many times within one time limit."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from riata.errors import LimitReached
from riata.logic.formula import Formula, FormulaBuilder, Op
from riata.models.unconstrained import Unconstrained
from riata.options import Options
from riata.portfolio import checking
from riata.requirements.reading import Requirement
from riata.results import Result
from riata.runtime.deadline import Deadline

T = TypeVar("T")
_FIRST_SLICE_SECONDS = 1.0
_GROWTH = 4


class SliceEnded(LimitReached):
    """A call has used its time slice, and may succeed with a longer one."""


class Solver:
    def __init__(self, options: Options, deadline: Deadline) -> None:
        self.deadline = deadline
        self._options = options
        self._builder = FormulaBuilder()
        self._nodes: dict[Requirement, int] = {}
        self._first_seconds: float | None = None

    def decide(self, members: Sequence[Requirement], seconds: float = math.inf) -> Result:
        """A result that `holds` if they conflict, or has a witness as its counterexample.

        Raises `LimitReached` if there is no exact verdict.
        """
        self.deadline.check()
        formula = self._conjunction(members)
        model = Unconstrained(formula.atoms)
        limit = self.deadline.within(seconds) if seconds < self.deadline.remaining else self.deadline
        if (result := checking.check(model, model.refuting(formula), self._options, limit)).exact:
            self._first_seconds = self._first_seconds or self.deadline.elapsed
            return result
        self.deadline.check()
        raise (SliceEnded if limit.expired else LimitReached)(result.reason)

    def in_rounds(self, tasks: Iterable[T], attempt: Callable[[T, float], object]) -> None:
        """Call `attempt(task, seconds)` in growing time slices, so that a hard task holds up no easy one.

        An attempt that returns a true value ends all. Raises `LimitReached` if a task stays undone.
        """
        waiting, failure = list(tasks), None
        seconds = self.first_slice()
        while waiting:
            postponed: list[T] = []
            for place, task in enumerate(waiting, 1):
                is_last = place == len(waiting) and not postponed
                try:
                    if attempt(task, math.inf if is_last else self.capped(seconds)):
                        return
                except SliceEnded:
                    postponed.append(task)
                except LimitReached as limit:
                    self.deadline.check()
                    failure = limit
            waiting, seconds = postponed, seconds * _GROWTH
        if failure:
            raise failure

    def first_slice(self) -> float:
        """Enough for a call that is somewhat harder than the first one was."""
        return max(_FIRST_SLICE_SECONDS, 2 * (self._first_seconds or 0))

    def capped(self, seconds: float) -> float:
        """A slice that leaves time for other calls."""
        return min(seconds, max(self.deadline.remaining / 3, _FIRST_SLICE_SECONDS / 10))

    def _conjunction(self, members: Sequence[Requirement]) -> Formula:
        if len(members) == 1:
            return members[0].formula
        for member in members:
            if member not in self._nodes:
                self._nodes[member] = self._builder.include(member.formula)
        return self._builder.build(self._builder.join(Op.AND, map(self._nodes.__getitem__, members)))


def negation(requirement: Requirement) -> Requirement:
    return replace(requirement, formula=requirement.formula.negated())


def by_atom(members: Iterable[Requirement]) -> dict[str, list[Requirement]]:
    users = defaultdict(list)
    for member in members:
        for atom in member.formula.atoms:
            users[atom].append(member)
    return users


def components(members: Sequence[Requirement]) -> list[list[Requirement]]:
    """Groups that share no atom, with neighbours near each other. All can hold if each group can."""
    users, seen, groups = by_atom(members), set(), []
    for first in members:
        if first not in seen:
            seen.add(first)
            groups.append(group := [first])
            for member in group:
                for atom in member.formula.atoms:
                    fresh = [user for user in users.pop(atom, ()) if user not in seen]
                    seen.update(fresh)
                    group += fresh
    return groups
