"""Single paths through sets of states (Clarke, Grumberg, McMillan and Zhao 1995)."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from riata.encodings.bdd.relation import Relation
from riata.encodings.bdd.space import Bdd
from riata.engines.bdd.reachability import Search
from riata.errors import InternalError
from riata.system.transition_system import Trace


class Path:
    """It begins at any of `sources`: the choice is put off until the first walk, to keep that short."""

    def __init__(self, relation: Relation, sources: Bdd) -> None:
        self._relation, self._space = relation, relation.space
        self.end = sources
        self._moves: list[Bdd] = []
        """Each from one state to the next, with the inputs that are still possible."""
        self._states: list[Bdd] = []
        self._loop: int | None = None

    def narrow(self, states: Bdd) -> bool:
        """Make the path end in these states, if it can."""
        if possible := (self.end & states).satisfiable():
            self.end &= states
        return possible

    def follow(self, states: Sequence[Bdd], guard: Bdd | None = None) -> None:
        """Go through these states, of which the first is where the path now ends."""
        self._states = self._states or [states[0]]
        for state in states[1:]:
            here = self._states[-1]
            move = (
                self._relation.moves(here, state) if self._space.inputs else here & self._space.to_next(state)
            )
            self._moves.append(move if guard is None else move & guard)
            self._states.append(state)
        self.end = self._states[-1]

    def walk(self, goal: Bdd, within: Bdd) -> None:
        search = Search(self._relation, self.end, within)
        if not search.find(goal):
            raise InternalError("a fixpoint promised a path that does not exist")
        self.follow(search.path_to(goal))

    def step(self, goal: Bdd, guard: Bdd | None = None, preferred: Bdd | None = None) -> None:
        relation = self._relation if guard is None else self._relation.restricted(guard)
        here = relation.pick(self.end)
        successors = relation.image(here) & goal
        if preferred is not None and (successors & preferred).satisfiable():
            successors &= preferred
        self.follow([here, relation.pick(successors)], guard)

    def circle(self, states: Bdd, justice: Sequence[Bdd]) -> None:
        """Close a fair loop inside `states`, each of which begins a fair path there."""
        self.follow([self._relation.pick(self.end)])
        first = len(self._states) - 1
        while True:
            anchor = len(self._states) - 1
            earlier = reduce(Bdd.__or__, self._states[first:])
            for constraint in justice or [self._space.true]:
                if not self._met_since(anchor, constraint):
                    self.walk(states & self._relation.restricted(constraint).preimage(states), states)
                    self.step(states, constraint, earlier)
            search = Search(self._relation, self.end, states)
            if search.find(earlier):
                self.follow(search.path_to(earlier))
                loop = max(k for k in range(first, anchor + 1) if self._states[k] == self.end)
                self._enter_directly(first, loop, states)
                return
            # There is no way back, so try again from the far end, in a lower component.
            rings = [ring & states for ring in search.rings]
            nearer = next((ring for ring in reversed(rings) if ring != rings[-1]), self._space.false)
            self.follow(search.path_to(rings[-1] & ~nearer))

    def trace(self) -> Trace:
        steps = [self._space.values(move) for move in self._moves]
        if self._loop is None:
            return self._space.system.cut(Trace([*steps, self._space.values(self.end)]), len(steps) + 1)
        return Trace(steps, self._loop)

    def _enter_directly(self, first: int, loop: int, within: Bdd) -> None:
        """Replace the attempts between `first` and the loop by a shortest path to any of its states."""
        cycle, moves = self._states[loop:-1], self._moves[loop:]
        del self._states[first + 1 :], self._moves[first:]
        self.end = self._states[-1]
        self.walk(reduce(Bdd.__or__, cycle), within)
        self._loop, entry = len(self._moves), cycle.index(self.end)
        self._moves += moves[entry:] + moves[:entry]

    def _met_since(self, anchor: int, constraint: Bdd) -> bool:
        for place in range(anchor, len(self._moves)):
            if (meeting := self._moves[place] & constraint).satisfiable():
                self._moves[place] = meeting
                return True
        return False
