"""The cone of influence (Kurshan 1994): the part of a system that can affect some terms.

Only the definitions of variables that nothing in the cone reads are dropped. Any other constraint can
block a path, and a fairness constraint can rule one out, so those stay with all that they read. The cone
is then bisimilar to the whole system, and every formula over it has the same verdict.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from riata.system.definitions import definitions
from riata.system.terms import Term, Terms, subterms
from riata.system.transition_system import System, Variable


class Cone(NamedTuple):
    """The numbers of the variables that stay, and the terms of the constraints."""

    variables: tuple[int, ...]
    initial: tuple[int, ...]
    invariant: tuple[int, ...]
    transition: tuple[int, ...]
    justice: tuple[int, ...]
    compassion: tuple[tuple[int, int], ...]


def cone_of(system: System, roots: Iterable[int], with_fairness: bool = True) -> Cone:
    """`with_fairness` may be false for an invariant, which unfair paths can break too."""
    found, terms = definitions(system), system.terms
    defining = defaultdict(list)
    for definition in found.all:
        defining[definition.variable].append((definition.kind, definition.constraint))
    kept, variables, seen = list(found.others), set[int](), set[int]()
    pending = [*roots, *(term for _, term in kept), *(system.fairness if with_fairness else ())]
    while pending:
        below = subterms(terms, pending, seen)
        seen.update(below)
        fresh = {terms[number].value for number in below if terms[number].op in ("var", "next")} - variables
        variables |= fresh
        added = [constraint for variable in fresh for constraint in defining[variable]]
        kept += added
        pending = [term for _, term in added]
    initial, invariant, transition = (tuple(sorted(t for k, t in kept if k == kind)) for kind in range(3))
    justice, compassion = (system.justice, system.compassion) if with_fairness else ((), ())
    return Cone(tuple(sorted(variables)), initial, invariant, transition, tuple(justice), tuple(compassion))


def whole(system: System) -> Cone:
    sections = system.initial, system.invariant, system.transition, system.justice
    initial, invariant, transition, justice = map(tuple, sections)
    variables = tuple(range(len(system.variables)))
    return Cone(variables, initial, invariant, transition, justice, tuple(system.compassion))


def is_finite(system: System, cone: Cone, roots: Iterable[int]) -> bool:
    """Whether no term of the cone, or under the roots, is an unbounded integer or a real."""
    fairness = [*cone.justice, *(term for pair in cone.compassion for term in pair)]
    below = subterms(system.terms, [*roots, *cone.initial, *cone.invariant, *cone.transition, *fairness])
    return not any(system.terms[number].type.unbounded for number in below)


class Extract:
    """A cone as a system of its own, whose variables are numbered from zero in the same order."""

    def __init__(self, terms: Sequence[Term], variables: Sequence[Variable], cone: Cone) -> None:
        self._source, self._copies = terms, dict[int, int]()
        self._numbers = {old: new for new, old in enumerate(cone.variables)}
        self.system = system = System(Terms(), [variables[number] for number in cone.variables])
        sections = cone.initial, cone.invariant, cone.transition, cone.justice
        system.initial, system.invariant, system.transition, system.justice = map(self.include, sections)
        for pair in cone.compassion:
            request, response = self.include(pair)
            system.compassion.append((request, response))

    def include(self, roots: Iterable[int]) -> list[int]:
        """The numbers here of terms of the whole system, which read only the cone."""
        return self.system.terms.include(self._source, roots, self._numbers, self._copies)
