"""EU and fair EG (Emerson and Lei 1986), with local hints (Bloem, Ravi and Somenzi 2000).

A hint h narrows the relation to T & h for a least fixpoint, and widens it to T | !h for a greatest one.
Each result starts the next run, and the last run has no hint, so the answer is exact.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from riata.encodings.bdd.relation import Relation
from riata.encodings.bdd.space import Bdd
from riata.engines.bdd.reachability import Observer, unobserved

Preimage = Callable[[Bdd], Bdd]


class Fixpoints:
    def __init__(
        self,
        relation: Relation,
        justice: Sequence[Bdd],
        hints: Sequence[Bdd] = (),
        observe: Observer = unobserved,
    ) -> None:
        self.relation, self.justice, self.hints, self.observe = relation, justice, hints, observe
        self._stages: list[tuple[int | None, Bdd]] = [*enumerate(hints, 1), (None, relation.space.true)]

    def exists_until(self, before: Bdd, goal: Bdd) -> Bdd:
        for number, hint in self._stages:
            goal = self._least(self.relation.restricted(hint).preimage, before, goal, number)
        return goal

    def exists_always(self, states: Bdd) -> Bdd:
        """The states with a path inside `states` that meets each justice constraint infinitely often."""
        space = self.relation.space
        for number, hint in self._stages:
            escapes = (~hint).exists(space.cube(space.inputs | space.states << 1))
            states = self._greatest(self.relation.restricted(hint), escapes, states, number)
        return states

    def _least(self, preimage: Preimage, before: Bdd, reached: Bdd, hint: int | None) -> Bdd:
        frontier = reached
        while frontier.satisfiable() and reached != before:
            frontier = reached.imp_strict(before & preimage(min(frontier, reached, key=Bdd.node_count)))
            reached |= frontier
            self.observe("EU", hint, reached)
        return reached

    def _greatest(self, relation: Relation, escapes: Bdd, states: Bdd, hint: int | None) -> Bdd:
        """A state in `escapes` has a move outside the hint, which may lead anywhere."""

        def preimage(moves: Relation, targets: Bdd) -> Bdd:
            return moves.preimage(targets) | escapes

        while True:
            # Trimming to a fixpoint keeps a long chain from costing a round of EU for each of its states.
            while (trimmed := states & preimage(relation, states)) != states:
                states = trimmed
                self.observe("EG", hint, states)
            for constraint in self.justice:
                meeting = states & preimage(relation.restricted(constraint), states)
                states = self._least(partial(preimage, relation), states, meeting, hint)
            if states == trimmed:
                self.observe("EG", hint, states)
                return states
