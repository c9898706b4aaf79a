"""Breadth-first search on sets of states, which can stop at a target and go on later.

With hints it is guided (Ravi and Somenzi 1999): it first runs to a fixpoint on each restricted relation.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from riata.encodings.bdd.relation import Relation
from riata.encodings.bdd.space import Bdd

Observer = Callable[[str, int | None, Bdd], None]
"""Told of each iteration: the kind of fixpoint, the number of the hint if there is one, and the set."""


def unobserved(fixpoint: str, hint: int | None, states: Bdd) -> None:
    pass


class Search:
    def __init__(self, relation: Relation, sources: Bdd, within: Bdd | None = None) -> None:
        """A path goes on only from states `within`."""
        self.relation, self.reached = relation, sources
        self.rings = [sources]
        """Each state of a ring has a predecessor in an earlier one."""
        self._within = relation.space.true if within is None else within
        self._unexpanded = sources
        self.before_step: Callable[[], None] = lambda: None

    def find(self, targets: Bdd, hints: Sequence[Bdd] = (), observe: Observer = unobserved) -> bool:
        """Search until a target is reached, or all that can be."""
        found = (self.reached & targets).satisfiable()
        for number, hint in enumerate(hints if self._unexpanded.satisfiable() else (), 1):
            frontier, relation = self._unexpanded, self.relation.restricted(hint)
            while not found and frontier.satisfiable():
                frontier = self._step(relation, frontier)
                self._unexpanded |= frontier
                found = (frontier & targets).satisfiable()
                observe("reachable", number, self.reached)
        while not found and self.advance():
            found = (self._unexpanded & targets).satisfiable()
            observe("reachable", None, self.reached)
        return found

    def advance(self) -> bool:
        """Take one step with no hint, unless the search is complete."""
        if is_open := self._unexpanded.satisfiable():
            self._unexpanded = self._step(self.relation, self._unexpanded)
        return is_open

    def complete(self, hints: Sequence[Bdd] = (), observe: Observer = unobserved) -> Bdd:
        self.find(self.relation.space.false, hints, observe)
        return self.reached

    def path_to(self, targets: Bdd) -> list[Bdd]:
        """The states from a source to the first target that was reached."""
        place = next(number for number, ring in enumerate(self.rings) if (ring & targets).satisfiable())
        path = [self.relation.pick(self.rings[place] & targets)]
        before = self.relation.preimage(path[-1]) & self._within
        for ring in reversed(self.rings[:place]):
            if (candidates := ring & before).satisfiable():
                path.append(self.relation.pick(candidates))
                before = self.relation.preimage(path[-1]) & self._within
        return path[::-1]

    def _step(self, relation: Relation, frontier: Bdd) -> Bdd:
        self.before_step()
        new = self.reached.imp_strict(relation.image(frontier & self._within))
        if new.satisfiable():
            self.rings.append(new)
            self.reached |= new
            relation.space.deadline.report(f"searching at depth {len(self.rings):,}")
        return new
