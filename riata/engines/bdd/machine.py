"""A model's initial states, relation and reachable states as BDDs, shared by all its properties."""

from __future__ import annotations

import math
import weakref
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TypeVar

from riata.encodings.bdd.ordering import candidate_orders
from riata.encodings.bdd.relation import Relation, clustered
from riata.encodings.bdd.sifting import sifted_order
from riata.encodings.bdd.space import Bdd, Part, Space, TooMuchWork
from riata.encodings.circuit.blasting import Blaster
from riata.encodings.circuit.gates import Bit
from riata.engines.bdd.fixpoints import Fixpoints
from riata.engines.bdd.reachability import Observer, Search, unobserved
from riata.engines.protocol import SystemProblem
from riata.options import Options
from riata.runtime.deadline import Deadline
from riata.system.definitions import is_total
from riata.system.transition_system import System

T = TypeVar("T")
_TRIAL_NODES = 1_000_000
_HEAVY_STEP_NODES = 3000
_MOST_SIFTED_NODES = 1_000_000
_SIFTING_EFFORT = 60
_REVIEW_GROWTH = 5


class Machine:
    def __init__(self, space: Space) -> None:
        self.space, self.system = space, space.system
        system, blaster = self.system, space.blaster
        domains = [space.parts([blaster.domain(number)])[0] for number in range(len(system.variables))]
        self.input_domains = [part for part in domains if part.support & space.inputs]
        invariant = [part for part in domains if not part.support & space.inputs]
        invariant += space.conjuncts(system.invariant)
        self.initial = space.conjunction([*invariant, *space.conjuncts(system.initial)])
        later = [Part(space.to_next(part.bdd), part.support << 1) for part in invariant if part.support]
        later += [part for part in invariant if not part.support]
        moves = [*space.conjuncts(system.transition), *later, *self.input_domains]
        self.justice = [space.of(constraint) for constraint in system.justice]
        space.forget_gates()
        self.relation = Relation(space, clustered(space, moves), space.states)
        self.search = Search(self.relation, self.initial)
        self.search.before_step = partial(
            Machine._review_order, weakref.proxy(self)
        )  # no cycle keeps BDDs alive
        self.review_at = space.work + _TRIAL_NODES
        self._fair: Bdd | None = None

    @cached_property
    def dead_ends(self) -> Bdd:
        if is_total(self.system):
            return self.space.false
        return self.search.complete() & ~self.relation.preimage(self.space.true)

    def fair(self, hints: Sequence[Bdd] = (), observe: Observer = unobserved) -> Bdd:
        """The reachable states that begin an infinite path which meets the justice constraints."""
        if self._fair is None:
            states = self.search.complete(hints, observe)
            if self.justice or self.dead_ends.satisfiable():
                states = Fixpoints(self.relation, self.justice, hints, observe).exists_always(states)
            self._fair = states
        return self._fair

    def _review_order(self) -> None:
        """When the search has been long and its steps are heavy, spend about as long on the order."""
        space, reached, depth = self.space, self.search.reached, len(self.search.rings)
        if (work := space.work) < self.review_at or work < _HEAVY_STEP_NODES * depth:
            return
        self.review_at = _REVIEW_GROWTH * work
        space.deadline.report("improving the variable order")
        # Sifting cannot undo an interleaving, as every step on the way makes things worse.
        others = list(candidate_orders(space.blaster, self.system, forced=False))
        others = [order for order in reversed(others) if len(others) > 1 and order != list(space.levels)]
        order = next((order for order in others if _gets_as_deep(space, order, depth, work // 3)), None)
        if order is None and reached.node_count() < _MOST_SIFTED_NODES:
            roots = [reached, *(cluster.bdd for cluster in self.relation.clusters)]
            order = sifted_order(space, roots, _SIFTING_EFFORT * work)
        if order is not None:
            raise _BetterOrder(order)


def _gets_as_deep(present: Space, order: Sequence[Bit], depth: int, allowance: int) -> bool:
    space = _reordered(present, order)
    space.allowance = allowance
    try:
        search = Machine(space).search
        search.before_step = lambda: None
        while len(search.rings) < depth and search.advance():
            pass
    except TooMuchWork:
        return False
    return True


class _BetterOrder(Exception):
    pass


def with_machine(
    problem: SystemProblem, options: Options, deadline: Deadline, work: Callable[[Machine], T]
) -> T:
    """Do some work on the system's machine, and start it again on a new one if the order improves."""
    if "machine" not in problem.kept:
        problem.kept["machine"] = _first_machine(problem.system, options.memory_bytes, deadline)
    while True:
        machine: Machine = problem.kept["machine"]
        machine.space.deadline = deadline
        try:
            return work(machine)
        except _BetterOrder as better:
            space, review_at = _reordered(machine.space, better.args[0]), machine.review_at
        del machine, problem.kept["machine"]
        problem.kept["machine"] = Machine(space)
        problem.kept["machine"].review_at = review_at


def _first_machine(system: System, memory_bytes: int, deadline: Deadline) -> Machine:
    """With the first order in which the model is built cheaply, or else the one that got furthest."""
    blaster, failed = Blaster(system.terms, system.variables), []
    for order in candidate_orders(blaster, system):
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


def _reordered(space: Space, order: Sequence[Bit]) -> Space:
    return Space(space.system, space.blaster, order, space.memory_bytes, space.deadline)
