"""Search on sets of states, which can stop at a target and go on later.

It is breadth-first, so its paths are shortest, unless it is guided by hints (Ravi and Somenzi 1999) or has
turned to chaining. Both run to a fixpoint on a part of the relation, and then go on with all of it.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence

from riata.encodings.bdd.events import Event
from riata.encodings.bdd.relation import Relation
from riata.encodings.bdd.space import Bdd

Observer = Callable[[str, int | None, Bdd], None]
"""Told of each iteration: the kind of fixpoint, the number of the hint if there is one, and the set."""


def unobserved(fixpoint: str, hint: int | None, states: Bdd) -> None:
    pass


class Search:
    def __init__(
        self, relation: Relation, sources: Bdd, within: Bdd | None = None, backwards: bool = False
    ) -> None:
        """A path goes on only from states `within`."""
        self.relation, self._backwards = relation, backwards
        self.rings = [sources]
        """What has been reached after each step. A state that is new in one has a predecessor in the last."""
        self._within = relation.space.true if within is None else within
        self._unexpanded = sources
        self.events: Callable[[], Sequence[Event]] = tuple
        """Those to chain with, once that is worth it."""
        self._chain_at = 0

    @property
    def reached(self) -> Bdd:
        return self.rings[-1]

    @property
    def is_complete(self) -> bool:
        return not self._unexpanded.satisfiable()

    def find(self, targets: Bdd, hints: Sequence[Bdd] = (), observe: Observer = unobserved) -> bool:
        """Search until a target is reached, or all that can be."""
        found = (self.reached & targets).satisfiable()
        for number, hint in enumerate(() if self.is_complete else hints, 1):
            frontier, relation = self._unexpanded, self.relation.restricted(hint)
            while not found and frontier.satisfiable():
                frontier = self._step(relation, frontier)
                self._unexpanded |= frontier
                found = (frontier & targets).satisfiable()
                observe("reachable", number, self.reached)
        while not found and not self.is_complete:
            events = self.events() if len(self.rings) >= self._chain_at and observe is unobserved else ()
            if events and self._chain(events, targets):
                return True
            self._unexpanded = self._step(self.relation, self._unexpanded)
            found = (self._unexpanded & targets).satisfiable()
            observe("reachable", None, self.reached)
        return found

    def complete(self, hints: Sequence[Bdd] = (), observe: Observer = unobserved) -> Bdd:
        self.find(self.relation.space.false, hints, observe)
        return self.reached

    def path_to(self, targets: Bdd) -> list[Bdd]:
        """The states from a source to the first target that was reached."""
        before = self.relation.image if self._backwards else self.relation.preimage
        path, place = list[Bdd](), len(self.rings)
        while place:
            place = self._first_ring(targets, place - 1)
            path.append(self.relation.pick(self.rings[place] & targets))
            targets = before(path[-1]) & self._within if place else targets
        return path[::-1]

    def _first_ring(self, targets: Bdd, last: int) -> int:
        def meets(ring: Bdd) -> bool:
            return (ring & targets).satisfiable()

        return (
            bisect_left(self.rings, True, hi=last, key=meets)
            if last and meets(self.rings[last - 1])
            else last
        )

    def _step(self, relation: Relation, frontier: Bdd) -> Bdd:
        frontier = min(frontier, self.reached, key=Bdd.node_count) if relation is self.relation else frontier
        return self._add((relation.preimage if self._backwards else relation.image)(frontier & self._within))

    def _add(self, states: Bdd) -> Bdd:
        new = self.reached.imp_strict(states)
        if new.satisfiable():
            self.rings.append(self.reached | new)
            self.relation.space.deadline.report(f"searching, after {len(self.rings):,} steps")
        return new

    def _chain(self, events: Sequence[Event], targets: Bdd) -> bool:
        """Sweep up and down the events until none adds a state, or a target is found."""
        space, start, swept = self.relation.space, len(self.rings), 0
        while swept < (swept := len(self.rings)):
            for event in events:
                while True:
                    space.tick(self.reached, event.relation)
                    if not (new := self._add(event.image(self.reached))).satisfiable():
                        break
                    self._unexpanded = self.reached
                    if (new & targets).satisfiable():
                        return True
            events = events[::-1]
        # Events that add nothing are tried less and less often.
        self._chain_at = 2 * start if len(self.rings) == start else 0
        return False
