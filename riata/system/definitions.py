"""The constraints that only give a variable its value, and so can never block a path.

A *definition* is an assignment, or an equation whose right side always fits its variable. Each variable
has at most one for each instant, and definitions for one instant do not depend on each other in a circle.
Whatever else holds, values for the defined variables can therefore be chosen one after another. This is
the proof that a system is total, and what lets the cone of influence drop a constraint.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple
from weakref import WeakKeyDictionary

from riata.system import types
from riata.system.terms import FALSE, NEXT, PARTIAL, STATE, TRUE, conjuncts, subterms
from riata.system.transition_system import System

INITIAL, INVARIANT, TRANSITION = range(3)


class Definition(NamedTuple):
    kind: int
    constraint: int
    variable: int
    value: int
    """A term, which may be a set of choices."""


class Definitions(NamedTuple):
    at_start: Sequence[Sequence[Definition]]
    """Initial and invariant ones, in layers that read only earlier layers."""
    in_moves: Sequence[Sequence[Definition]]
    """Transition and invariant ones, likewise."""
    others: Sequence[tuple[int, int]]
    """The kind and term of every other conjunct."""

    @property
    def all(self) -> list[Definition]:
        return list(dict.fromkeys(each for layer in (*self.at_start, *self.in_moves) for each in layer))


_known: WeakKeyDictionary[System, Definitions] = WeakKeyDictionary()


def definitions(system: System) -> Definitions:
    if system not in _known:
        _known[system] = _find(system)
    return _known[system]


def is_total(system: System) -> bool:
    """Whether its form proves that every state has a successor. False says nothing."""
    return all(kind == INITIAL for kind, _ in definitions(system).others)


def _find(system: System) -> Definitions:
    sections = enumerate((system.initial, system.invariant, system.transition))
    parts = [(kind, part) for kind, section in sections for part in conjuncts(system.terms, section)]
    found = [each for part in parts if (each := _as_definition(system, *part))]
    reads = {each: _same_instant_reads(system, each) for each in found}
    while True:
        at_start, in_moves = (
            _layers([each for each in found if each.kind != absent], reads)
            for absent in (TRANSITION, INITIAL)
        )
        placed = Counter(each for layer in (*at_start, *in_moves) for each in layer)
        kept = [each for each in found if placed[each] == 1 + (each.kind == INVARIANT)]
        if len(kept) == len(found):
            defining = {each[:2] for each in found}
            return Definitions(at_start, in_moves, [part for part in parts if part not in defining])
        found = kept


def _as_definition(system: System, kind: int, constraint: int) -> Definition | None:
    terms, term = system.terms, system.terms[constraint]
    if term.op in ("assign", "=", "<->", "xnor"):
        sides = [term.args] if term.op == "assign" else [term.args, term.args[::-1]]
    else:
        sides = [(term.args[0], FALSE) if term.op == "!" else (constraint, TRUE)]
    for target, value in sides:
        if terms[target].op == ("next" if kind == TRANSITION else "var"):
            variable, type = system.variables[terms[target].value], terms[value].type
            if term.op == "assign" or (
                not term.uses & PARTIAL
                and types.assignable(variable.type, type)
                and variable.admits_all(type)
            ):
                return Definition(kind, constraint, terms[target].value, value)
    return None


def _same_instant_reads(system: System, definition: Definition) -> list[int]:
    op, uses = ("next", NEXT) if definition.kind == TRANSITION else ("var", STATE)
    below = subterms(system.terms, [definition.value], enter=lambda term: term.uses & uses)
    return [system.terms[number].value for number in below if system.terms[number].op == op]


def _layers(candidates: list[Definition], reads: dict[Definition, list[int]]) -> list[list[Definition]]:
    """Those that share their variable with another, or that rest on a circle, are left out."""
    counts = Counter(each.variable for each in candidates)
    single = {each.variable: each for each in candidates if counts[each.variable] == 1}
    sorter = TopologicalSorter({v: [r for r in reads[each] if r in single] for v, each in single.items()})
    with suppress(CycleError):
        sorter.prepare()
    layers = []
    while ready := sorter.get_ready():
        layers.append([single[variable] for variable in ready])
        sorter.done(*ready)
    return layers
