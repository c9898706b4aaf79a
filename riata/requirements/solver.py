"""Asks the portfolio whether some requirements can hold together, many times within one time limit.

Most requirements of a large set have no part in a conflict, and hold on a run on which little happens. So a
few are checked first, and those that their witness violates are added, until a witness satisfies all or the
few conflict (counterexample-guided refinement; Clarke, Grumberg, Jha, Lu and Veith 2000).
"""

from __future__ import annotations

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar

from riata.errors import LimitReached
from riata.logic.formula import Formula, FormulaBuilder, Op
from riata.models.unconstrained import Unconstrained
from riata.options import Options
from riata.portfolio import checking
from riata.requirements.reading import Requirement
from riata.requirements.runs import Run
from riata.results import Counterexample
from riata.runtime.deadline import Deadline

T = TypeVar("T")
_FIRST_SLICE_SECONDS = 1.0
_GROWTH = 4
_FEW = 8
"""Up to twice as many requirements are checked all at once."""
_REFINEMENTS, _REFINING_SECONDS = 16, 5.0


class SliceEnded(LimitReached):
    """A call has used its time slice, and may succeed with a longer one."""


class Decision(NamedTuple):
    """A witness for all that were asked about, or else some of them that were proved to conflict."""

    witness: Counterexample | None
    conflict: list[Requirement]
    engine: str
    stage: str | None = None


class Solver:
    def __init__(self, options: Options, deadline: Deadline) -> None:
        self.deadline = deadline
        self._options = options
        self._builder = FormulaBuilder()
        self._node = functools.cache(lambda member: self._builder.include(member.formula))
        self._holds_idly = functools.cache(lambda member: Run({}, 1, 0).satisfies(member.formula))
        self._first_seconds: float | None = None

    def decide(self, members: Sequence[Requirement], seconds: float = math.inf) -> Decision:
        """Raises `LimitReached` if there is no exact verdict."""
        limit = self.deadline.within(seconds) if seconds < self.deadline.remaining else self.deadline
        decision = None
        if len(members) > 2 * _FEW:
            with suppress(LimitReached):
                decision = self._refine(members, limit.within(min(limit.remaining / 3, _REFINING_SECONDS)))
        decision = decision or self.check(members, limit)
        self._first_seconds = self._first_seconds or self.deadline.elapsed
        return decision

    def check(self, members: Sequence[Requirement], limit: Deadline) -> Decision:
        """One call of the portfolio."""
        self.deadline.check()
        formula = self._conjunction(members)
        model = Unconstrained()
        if (result := checking.check(model, model.refuting(formula), self._options, limit)).exact:
            conflict = list(members) if result.holds else []
            return Decision(result.counterexample, conflict, result.engine, result.stage)
        self.deadline.check()
        raise (SliceEnded if limit.expired else LimitReached)(result.reason)

    def _refine(self, members: Sequence[Requirement], limit: Deadline) -> Decision | None:
        """None once the few are most of the set. They at most double in a round, the shortest first."""
        chosen: set[Requirement] = set()
        violated = [member for member in members if not self._holds_idly(member)] or [members[0]]
        for _ in range(_REFINEMENTS):
            violated.sort(key=lambda member: member.formula.length)
            chosen.update(violated[: max(_FEW, len(chosen))])
            if 2 * len(chosen) > len(members):
                break
            decision = self.check([member for member in members if member in chosen], limit)
            if not decision.witness:
                return decision
            run = Run.of(decision.witness)
            with limit.enforced():
                violated = [each for each in members if each not in chosen and not self._holds(each, run)]
            if not violated:
                return decision
        return None

    def _holds(self, member: Requirement, run: Run) -> bool:
        is_idle = run.columns.keys().isdisjoint(member.formula.atoms)
        return self._holds_idly(member) if is_idle else run.satisfies(member.formula)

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
        return self._builder.build(self._builder.join(Op.AND, map(self._node, members)))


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
