"""Events: parts of a transition relation in which only a few variables change.

Firing one event after another, each as often as it can, reaches the states of an asynchronous system in
far fewer steps and smaller BDDs than breadth-first search (chaining: Roig, Cortadella and Pastor 1995).
An event is the relation itself with all other variables held still, so a poor guess of what changes
together costs time but adds no move.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from oxidd.util import BooleanOperator

from riata.encodings.bdd.space import Bdd, Part, Space
from riata.system.terms import INPUT, Terms, conjuncts
from riata.system.transition_system import System

_WINDOW_BITS = 16
_MOST_EVENTS = 2000


class Event(NamedTuple):
    relation: Bdd
    changed: Bdd
    """The cube of the bits that may change."""
    to_current: Any

    def image(self, sources: Bdd) -> Bdd:
        return sources.apply_exists(BooleanOperator.AND, self.relation, self.changed).substitute(
            self.to_current
        )


def events(space: Space, moves: Sequence[Part], reached: Bdd) -> list[Event]:
    """For the relation that is the conjunction of `moves`. A synchronous system has none."""
    system = space.system
    changing = _by_process(system) or _by_disjunct(system)
    if not changing and reached.imp(_holding_still(space, moves, 0, space.true)).valid():
        changing = _windows(space)
    found = []
    for variables, guard in changing[:_MOST_EVENTS]:
        bits = space.bits_of(variables)
        relation = _holding_still(space, moves, bits, space.true if guard is None else space.of(guard))
        if relation.satisfiable():
            found.append(Event(relation, space.cube(bits), space.renaming(bits, 1, 0)))
    return sorted(found, key=lambda event: -(event.changed.node_level() or 0))


Changing = list[tuple[Iterable[int], int | None]]
"""For each event: its variables, and perhaps a condition on the inputs that picks it."""


def _holding_still(space: Space, moves: Sequence[Part], free: int, guard: Bdd) -> Bdd:
    still, product = space.renaming(space.states & ~free, 1, 0), guard
    for part in moves:
        space.tick(product)
        product &= (guard & part.bdd).substitute(still)
    return product.exists(space.cube(space.inputs))


def _by_process(system: System) -> Changing:
    """Where an input chooses which assignments apply, and the other variables keep their values."""
    terms, written = system.terms, defaultdict(list)
    for constraint in map(terms.__getitem__, system.transition):
        if constraint.op == "assign" and (value := terms[constraint.args[1]]).op == "case":
            variable = terms[constraint.args[0]].value
            guards = value.args[:-2:2]
            if value.args[-1] == system.read(variable) and all(_is_choice(terms, guard) for guard in guards):
                for guard in guards:
                    written[guard].append(variable)
    assigned = {variable for variables in written.values() for variable in variables}
    others = [n for n, variable in enumerate(system.variables) if not variable.is_input and n not in assigned]
    if len(written) < 2 or len(others) > len(assigned):
        return []
    return [([*variables, *others], guard) for guard, variables in written.items()]


def _is_choice(terms: Terms, guard: int) -> bool:
    return terms[guard].op == "=" and terms[guard].uses == INPUT


def _by_disjunct(system: System) -> Changing:
    """Where a constraint is a disjunction, and each disjunct says that most variables keep their values."""
    terms, state = system.terms, {n for n, variable in enumerate(system.variables) if not variable.is_input}
    best: list[frozenset[int]] = []
    for constraint in conjuncts(terms, system.transition):
        changed = (frozenset(state - _kept(terms, part)) for part in conjuncts(terms, [constraint], "|"))
        best = max(
            best, [each for each in dict.fromkeys(changed) if 0 < 2 * len(each) <= len(state)], key=len
        )
    return [(variables, None) for variables in best] if len(best) > 1 else []


def _kept(terms: Terms, disjunct: int) -> set[int]:
    equations = (terms[part] for part in conjuncts(terms, [disjunct]) if terms[part].op in ("=", "<->"))
    sides = ([terms[side] for side in equation.args] for equation in equations)
    return {a.value for a, b in sides if {a.op, b.op} == {"var", "next"} and a.value == b.value}


def _windows(space: Space) -> Changing:
    """Where every variable may wait, those declared side by side are taken to belong together."""
    windows: list[list[int]] = [[]]
    for number, variable in enumerate(space.system.variables):
        if sum(space.blaster.code(other).width for other in windows[-1]) >= _WINDOW_BITS:
            windows.append([])
        windows[-1] += [] if variable.is_input else [number]
    return [(window, None) for window in windows] if len(windows) > 2 else []
