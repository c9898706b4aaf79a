"""A minimal conflict, by deletion in chunks that are halved when they cannot go (as in Junker 2004).

A member is necessary if some run satisfies all the others. Each witness of a failed deletion says more than
that it failed: groups of members that it satisfies and that share no atom with the rest can go, and small
changes to it show further members to be necessary (model rotation; Marques-Silva and Lynce 2011). What is
left is a proved conflict at every moment, so the search may stop at any time.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from riata.errors import InternalError, LimitReached
from riata.requirements.reading import Requirement
from riata.requirements.runs import Run
from riata.requirements.solver import Solver, by_atom, components

_ROTATED_ATOMS = 8


class Conflict(NamedTuple):
    members: list[Requirement]
    doubt: str | None = None
    """Why it may not be minimal."""


def minimal_conflict(
    solver: Solver,
    members: Sequence[Requirement],
    necessary: Collection[Requirement] = (),
    on_interrupt: Callable[[Conflict], None] = lambda conflict: None,
) -> Conflict:
    """Of members that were proved to conflict. The rest can hold without any one of `necessary`."""
    search = _Search(solver, members, necessary)

    def so_far(doubt: str | None = None) -> Conflict:
        kept = [member for member in members if member in search.kept]
        return Conflict(kept, doubt if search.candidates(members) else None)

    try:
        search.shrink()
    except LimitReached as limit:
        return so_far(str(limit))
    except KeyboardInterrupt:
        on_interrupt(so_far("the search was interrupted"))
        raise
    return so_far()


def rotations(
    run: Run, changed: Requirement, users: Mapping[str, list[Requirement]]
) -> Iterator[tuple[Requirement, Run]]:
    """Variants of a run that violate exactly one requirement, each with that one.

    The run may violate only `changed`, and the variants differ from it in one of that one's atoms.
    """
    for atom in sorted(changed.formula.atoms, key=lambda atom: len(users[atom]))[:_ROTATED_ATOMS]:
        for variant in run.variants(atom):
            violated = (user for user in users[atom] if not variant.satisfies(user.formula))
            if (first := next(violated, None)) and not next(violated, None):
                yield first, variant


class _Search:
    def __init__(
        self, solver: Solver, members: Sequence[Requirement], necessary: Collection[Requirement]
    ) -> None:
        self._solver, self._necessary = solver, set(necessary)
        self.kept = dict.fromkeys(member for group in components(members) for member in group)

    def candidates(self, chunk: Collection[Requirement]) -> list[Requirement]:
        if len(self.kept) == 1:
            return []
        return [member for member in chunk if member in self.kept and member not in self._necessary]

    def shrink(self) -> None:
        """Members whose deletion stays undecided wait until the conflict around them is small."""
        self._halve(self._solver.first_slice())
        self._solver.in_rounds(self.candidates(self.kept), lambda one, seconds: self._delete([one], seconds))

    def _halve(self, seconds: float) -> None:
        chunks = [list(self.kept)]
        while chunks:
            if not (chunk := self.candidates(chunks.pop())):
                continue
            with suppress(LimitReached):
                self._delete(chunk, self._solver.capped(seconds))
            if len(rest := self.candidates(chunk)) > 1 or len(rest) < len(chunk):
                self._solver.deadline.check()
                chunks += [rest[: len(rest) // 2], rest[len(rest) // 2 :]]

    def _delete(self, chunk: list[Requirement], seconds: float) -> None:
        """Remove the chunk if the rest still conflict, or else learn from their witness."""
        going = set(self.candidates(chunk))
        rest = [member for member in self.kept if member not in going]
        if not going or not rest:
            return
        self._solver.deadline.report(f"{len(self.kept)} requirements conflict; looking for fewer")
        witness, conflict, *_ = self._solver.decide(rest, seconds)
        if witness is None:
            self.kept = dict.fromkeys(conflict)
            return
        run = Run.of(witness)
        violated = {member for member in going if not run.satisfies(member.formula)}
        if not violated:
            raise InternalError("requirements that were proved to conflict have a witness")
        groups = [group for group in components(list(self.kept)) if not violated.isdisjoint(group)]
        self.kept = dict.fromkeys(member for group in groups for member in group)
        if len(violated) == 1:
            self._rotate(run, violated.pop())

    def _rotate(self, run: Run, violated: Requirement) -> None:
        users, pending = by_atom(self.kept), [(violated, run)]
        self._necessary.add(violated)
        while pending and self.candidates(self.kept):
            changed, run = pending.pop()
            for other, variant in rotations(run, changed, users):
                if other not in self._necessary:
                    self._necessary.add(other)
                    pending.append((other, variant))
