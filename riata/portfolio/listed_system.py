"""A system whose states are written out once and kept, so that each further property is one about a graph.

The graph has the states on fair paths, or all reachable ones for invariants. If formulas read inputs, it is
made for those, and a vertex is a state with their values.
"""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary, proxy

import numpy as np

from riata.encodings.circuit.codes import Code, code_of, distinct_values
from riata.encodings.circuit.gates import Bit
from riata.engines.notices import NO_FAIR_PATH, idle_trigger
from riata.engines.protocol import SystemProblem
from riata.errors import LimitReached
from riata.kernels.compilation import Array
from riata.logic.formula import PAST, Formula, FormulaBuilder, uses
from riata.models.kripke import Kripke
from riata.options import Options
from riata.portfolio.workers import LISTED, call
from riata.runtime.deadline import Deadline
from riata.system.cone import is_finite, whole
from riata.system.propositions import atom_terms
from riata.system.terms import INPUT, NEXT, subterms
from riata.system.transition_system import System, Trace
from riata.system.valuations import Valuations

if TYPE_CHECKING:
    from riata.engines.bdd.moves import Bits, MoveList

MOST = 250_000, 2_000_000
"""States and transitions. Past these, a search of the graph is seldom quicker than the kept BDDs."""
_MOST_LISTINGS = 8
_STEPS_KEPT = 2**15
Key = tuple[str, tuple[int, ...]]
"""A logic, and the inputs that a vertex has."""

_listing = threading.Lock()
_seconds_lost: WeakKeyDictionary[System, float] = WeakKeyDictionary()
"""In the last try that ran out of time. Another is made only with more than twice as much."""


class ListedSystem:
    def __init__(self, system: System, logic: str, moves: MoveList) -> None:
        self.system: System = proxy(system)  # or it would be kept for ever, as the key of its own value
        self.justice = () if logic == "INVAR" else tuple(system.justice)
        self.compassion = tuple(system.compassion) if logic == "LTL" else ()
        self.graph = Kripke.from_edges(len(moves.vertices.rows), moves.edges, moves.initial, {})
        self._warnings, self._width = moves.warnings, len(system.variables)
        self._vertices, self._inputs = (_Values(system, bits) for bits in (moves.vertices, moves.inputs))
        self.truth = Valuations(self.system, self.graph.states, functools.cache(self._vertices.column)).truth
        self._steps: dict[tuple[int, int], tuple[Any, ...]] = {}

    def labelled(self, formula: Formula) -> Kripke:
        graph, labels = (
            self.graph,
            dict(zip(formula.atoms, map(self.truth, atom_terms(formula)), strict=True)),
        )
        return Kripke(graph.indptr, graph.indices, graph.initial, labels, copy=False)

    def is_fair(self, cycle: Array) -> bool:
        def recurs(term: int) -> bool:
            return bool(self.truth(term)[cycle].any())

        return all(map(recurs, self.justice)) and all(recurs(q) or not recurs(p) for p, q in self.compassion)

    def trace(self, path: Sequence[int], loop: int | None) -> Trace:
        """The values of all variables along a path of the graph."""
        if len(self._steps) > _STEPS_KEPT:
            self._steps = {}
        known, edges = self._steps, zip(path, [*path[1:], -1 if loop is None else path[loop]], strict=True)
        trace = Trace([known.get(edge) or known.setdefault(edge, self._step(*edge)) for edge in edges], loop)
        return self.system.cut(trace, len(path)) if loop is None else trace

    def warnings(self, triggers: Iterable[tuple[str, int]], holds: bool) -> list[str]:
        """Those that the BDDs would give."""
        found = self._warnings[holds]
        if not holds or NO_FAIR_PATH in found:
            return [*found]
        return [*found, *(idle_trigger(text) for text, term in triggers if not self.truth(term).any())]

    def shortest_path(self, targets: Array) -> list[int] | None:
        order, parents = self._tree
        if not (found := targets[order]).any():
            return None
        path = [int(order[found.argmax()])]
        while (parent := int(parents[path[-1]])) >= 0:
            path.append(parent)
        return path[::-1]

    @functools.cached_property
    def _tree(self) -> tuple[Array, Array]:
        """The vertices in breadth-first order, and the parent of each."""
        from riata.kernels.graphs import bfs_distances

        graph, sources = self.graph, self.graph.sources()
        depths = bfs_distances(graph.indptr, graph.indices, graph.initial, device="cpu")
        parents, onward = np.full(graph.states, -1), depths[graph.indices] == depths[sources] + 1
        parents[graph.indices[onward]] = sources[onward]
        return np.argsort(depths, kind="stable"), parents

    def _step(self, source: int, target: int) -> tuple[Any, ...]:
        step: list[Any] = [None] * self._width
        if target >= 0:
            edge = self.graph.indptr[source] + self.graph.successors(source).tolist().index(target)
            self._inputs.fill(step, edge)
        self._vertices.fill(step, source)
        return tuple(step)


class _Values:
    """Rows of bits as the values of variables. One with a single value has no bits, and is in every row."""

    def __init__(self, system: System, bits: Bits) -> None:
        place_of, self._rows = {bit: place for place, bit in enumerate(bits.columns)}, bits.rows
        self._fields: dict[int, tuple[Code, list[int]]] = {
            number: (code, [place_of[Bit(number, position)] for position in range(code.width)])
            for number, code in enumerate(map(code_of, system.variables))
            if not code.width or Bit(number, 0) in place_of
        }

    def fill(self, step: list[Any], row: int) -> None:
        bits = self._rows[row].tolist()
        for number, (code, places) in self._fields.items():
            step[number] = code.decode([bits[place] for place in places])

    def column(self, variable: int) -> tuple[list[Any], Array]:
        code, places = self._fields[variable]
        return distinct_values(code, self._rows[:, places])


def key_for(system: System, formula: Formula, logic: str) -> Key | None:
    """Of the graph that the formula would be checked on, if there can be one."""
    terms, roots = system.terms, [*atom_terms(formula), *(system.fairness if logic != "INVAR" else ())]
    used = functools.reduce(int.__or__, (terms[root].uses for root in roots), 0)
    if logic not in ("LTL", "CTL", "INVAR") or used & NEXT or (logic != "LTL" and uses(formula, PAST)):
        return None
    if not used & INPUT:
        return logic, ()
    below = map(terms.__getitem__, subterms(terms, roots, enter=lambda term: term.uses & INPUT))
    inputs = sorted(term.value for term in below if term.op == "var" and term.uses & INPUT)
    return None if logic == "INVAR" else (logic, tuple(inputs))


def kept(system: System, key: Key | None) -> ListedSystem | None:
    return key and LISTED.get(system, {}).get(key)


def keep(
    system: System, key: Key, options: Options, deadline: Deadline, meanwhile: Callable[[], None]
) -> ListedSystem | None:
    """Write the states out, unless that has been done or tried. None if they are too many.

    `meanwhile` is called if this has to wait for another thread's worker.
    """
    with ExitStack() as held:
        if not _listing.acquire(blocking=False):
            meanwhile()
            _listing.acquire()
        held.callback(_listing.release)
        known = LISTED.setdefault(system, {})
        is_hopeless = known.get((key[0], ()), True) is None
        is_worth_trying = not is_hopeless and deadline.seconds > 2 * _seconds_lost.get(system, 0.0)
        if key not in known and is_worth_trying and sum(map(bool, known.values())) < _MOST_LISTINGS:
            limit = deadline.renewed(deadline.seconds)
            try:
                known[key] = _listed(system, key, options, limit)
            except LimitReached:
                if limit.expired:
                    _seconds_lost[system] = limit.elapsed
                else:
                    known[key] = None
        return known.get(key)


def _listed(system: System, key: Key, options: Options, deadline: Deadline) -> ListedSystem | None:
    (logic, inputs), cone, builder = key, whole(system), FormulaBuilder()
    if not is_finite(system, cone, ()) or any(v.type.shape or v.type.unbounded for v in system.variables):
        return None
    problem = SystemProblem(system, builder.build(builder.constant(True)), logic)
    function = "riata.engines.bdd.moves:write_out_moves"
    moves: MoveList = call("bdd", function, problem, cone, options, deadline, inputs, *MOST)
    return ListedSystem(system, logic, moves) if len(moves.initial) else None
