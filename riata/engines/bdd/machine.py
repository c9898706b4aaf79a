"""A system's initial states, relation and reachable states as BDDs, shared by all its properties."""

from __future__ import annotations

import math
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from riata.encodings.bdd.events import Event, events
from riata.encodings.bdd.ordering import candidate_orders, like
from riata.encodings.bdd.relation import Relation, clustered
from riata.encodings.bdd.space import Bdd, Part, Space, TooMuchWork
from riata.encodings.circuit.blasting import Blaster
from riata.engines.bdd.fixpoints import Fixpoints
from riata.engines.bdd.reachability import Observer, Search, unobserved
from riata.engines.protocol import SystemProblem
from riata.options import Options
from riata.runtime.deadline import Deadline
from riata.system.definitions import is_total

_TRIAL_NODES = 300_000
_CHAINING_NODES = 200_000
"""The work after which a search gives up shortest paths for chaining."""


class Machine:
    def __init__(self, space: Space) -> None:
        self.space, self.system = space, space.system
        system, blaster = self.system, space.blaster
        domains = space.parts([blaster.domain(number) for number in range(len(system.variables))])
        self._invariant = [part for part in domains if not part.support & space.inputs]
        self._invariant += space.conjuncts(system.invariant)
        moves = space.conjuncts(system.transition)
        space.in_use = lambda: [part.bdd for part in moves]
        self.initial = space.conjunction([*self._invariant, *space.conjuncts(system.initial)])
        moves += [Part(space.to_next(part.bdd), part.support << 1) for part in self._invariant]
        moves += [part for part in domains if part.support & space.inputs]
        self.justice = space.each(system.justice)
        self.relation = Relation(space, clustered(space, moves), space.states)
        self.search = Search(self.relation, self.initial)
        own = weakref.proxy(self)  # no cycle keeps BDDs alive
        space.in_use = lambda: [own.search.reached, *(cluster.bdd for cluster in own.relation.clusters)]
        self.search.events = lambda: own.events if space.work > own.chain_at else ()
        self.chain_at = space.work + _CHAINING_NODES
        self._fair: dict[bool, Bdd] = {}

    @cached_property
    def events(self) -> Sequence[Event]:
        return events(self.space, self.relation.clusters, self.search.reached)

    @cached_property
    def states(self) -> Bdd:
        """All of them, reachable or not."""
        return self.space.conjunction(self._invariant)

    @cached_property
    def dead_ends(self) -> Bdd:
        """The reachable ones."""
        if is_total(self.system):
            return self.space.false
        stuck, relation = self.search.complete(), self.relation
        if local := self.search.events():  # where the whole relation can move at all may be a huge BDD
            for event in local:
                self.space.tick()
                stuck &= ~event.relation.exists(self.space.cube(self.space.states << 1))
            relation = relation.restricted(stuck)
        return stuck & ~relation.preimage(self.space.true)

    def fair(self, hints: Sequence[Bdd] = (), observe: Observer = unobserved, reachable: bool = True) -> Bdd:
        """The states that begin an infinite path which meets the justice constraints."""
        if reachable not in self._fair:
            states = self.search.complete(hints, observe) if reachable else self.states
            if self.justice or (self.dead_ends.satisfiable() if reachable else not is_total(self.system)):
                states = Fixpoints(self.relation, self.justice, hints, observe).exists_always(states)
            self._fair[reachable] = states
        return self._fair[reachable]


@contextmanager
def machine_for(problem: SystemProblem, options: Options, deadline: Deadline) -> Iterator[Machine]:
    """The machine that is kept for the system. An order that it finds is passed on to other cones."""
    if "machine" not in problem.kept:
        problem.kept["machine"] = _first_machine(problem, options.memory_bytes, deadline)
    machine: Machine = problem.kept["machine"]
    space, variables = machine.space, problem.system.variables
    space.deadline = deadline
    space.reordering.resume()
    try:
        yield machine
    finally:
        space.reordering.suspend()
        if space.reordering.has_improved:
            own = (bit for bit in space.order if bit.variable < len(variables))
            problem.shared["order"] = [(variables[bit.variable].name, bit.position) for bit in own]


def _first_machine(problem: SystemProblem, memory_bytes: int, deadline: Deadline) -> Machine:
    """With the first order in which the system is built cheaply, or else the one that got furthest."""
    system, failed = problem.system, []
    blaster = Blaster(system.terms, system.variables)
    for order in candidate_orders(blaster, system):
        if "order" in problem.shared:
            return Machine(
                Space(system, blaster, like(order, problem.shared["order"], system), memory_bytes, deadline)
            )
        space = Space(system, blaster, order, memory_bytes, deadline)
        space.allowance = _TRIAL_NODES
        try:
            return Machine(space)
        except TooMuchWork:
            failed.append((space.steps, order))
        finally:
            space.allowance = math.inf
    del space
    return Machine(Space(system, blaster, max(failed, key=lambda trial: trial[0])[1], memory_bytes, deadline))
