"""The search for an accepting lasso in a product: explore, write out the core, trim it, test components.

A large product is also tested while it grows, so that a near violation does not wait for the whole. Once
the automaton's sink is reached, every way on is accepting, and the search starts afresh from there.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.errors import LimitReached
from riata.kernels.compilation import Array
from riata.kernels.graphs.components import components_unless_acyclic
from riata.kernels.graphs.frontier import END, FOUND, HEAD, LEVEL, TAIL
from riata.kernels.graphs.machine import Machine
from riata.kernels.graphs.steps import LOW_HALF, NONE, Int32s
from riata.kernels.product.acceptance import Components, nearest_entry
from riata.kernels.product.core import build_core
from riata.kernels.product.cycles import accepting_cycle
from riata.kernels.product.exploration import EXPLORATION, Exploration, path_to, start_exploring
from riata.kernels.product.layout import Product
from riata.kernels.product.visited import SLOT_BYTES, Visited, hashed_bitmap, whole_bitmap

FIRST_TEST = 2**15
"""A product of up to this many vertices is explored whole before it is tested."""
_GROWTH = 8
_MOST_VERTICES = 2**31 - 3
_QUEUED_BYTES = 12


class Run(NamedTuple):
    """The model states of an accepting lasso."""

    prefix: Array
    cycle: Array


def find_accepting_run(machine: Machine, product: Product, initial: Int32s, memory: int) -> Run | None:
    """A run of the model from one of the `initial` states that the automaton accepts, if there is one.

    The model has no dead ends. Raises `LimitReached` rather than take more than `memory` bytes.
    """
    if not product.automaton.core_states:
        return None
    product = machine.upload_all(product)
    found = _Search(machine, product, memory).run(initial)
    if found is None or len(found.cycle):
        return found
    in_sink = product._replace(automaton=product.automaton._replace(initial=product.automaton.sink, sink=-1))
    rest = _Search(machine, in_sink, memory).run(found.prefix[-1:].astype(np.int32))
    assert rest is not None, "the model has a dead end"
    return Run(np.concatenate([found.prefix[:-1], rest.prefix]), rest.cycle)


class _Search:
    def __init__(self, machine: Machine, product: Product, memory: int) -> None:
        self.machine, self.memory = machine, memory
        visited, self.capacity = self._plan(len(product.automaton.first_leaving), len(product.letters))
        self.visited_bytes = 4 * len(visited.words) + 8 * len(visited.tags)
        self.exploration = Exploration(*product, visited)
        self.frontier = machine.frontier(self.capacity, keep_levels=True)

    def _plan(self, automaton_states: int, model_states: int) -> tuple[Visited, int]:
        """An eighth of the memory may go to a whole bitmap, and half to the queue."""
        pairs = automaton_states * model_states
        capacity = min(pairs, self.memory // 2 // _QUEUED_BYTES, _MOST_VERTICES)
        if automaton_states * max(model_states, 32) <= self.memory:
            return whole_bitmap(self.machine, automaton_states, model_states), capacity
        slots = 1 << min(max((self.memory // 4 // SLOT_BYTES).bit_length() - 1, 1), 31)
        return hashed_bitmap(self.machine, slots), min(capacity, slots // 2)

    def run(self, initial: Int32s) -> Run | None:
        """A run with no cycle ends where the sink was reached."""
        machine, frontier, exploration = self.machine, self.frontier, self.exploration
        machine.run(start_exploring, len(initial), machine.upload(initial), frontier, exploration)
        # Unless its sink is reached, a terminal automaton has no core to test.
        terminal = exploration.automaton.core_states == 1 and exploration.automaton.sink == 0
        pause = next_test = FIRST_TEST
        while True:
            counters = machine.traverse(EXPLORATION, frontier, exploration, items=pause)
            reached, complete = counters[TAIL], counters[HEAD] == counters[END]
            if reached > self.capacity:
                raise self._out_of_memory()
            if counters[FOUND] != NONE:
                prefix = path_to(machine, counters[FOUND], counters[LEVEL], frontier, exploration)
                return Run(np.append(prefix, counters[FOUND] & LOW_HALF), prefix[:0])
            if not terminal and (complete or next_test < reached <= self.capacity // _GROWTH):
                next_test = _GROWTH * reached
                if (run := self._test(reached, counters[LEVEL] + 1)) is not None:
                    return run
            if complete:
                return None
            machine.deadline.report(f"exploring the product: {reached:,} states")
            pause = 2 * reached

    def _test(self, reached: int, levels: int) -> Run | None:
        def require(core_bytes: int) -> None:
            if self.visited_bytes + 8 * reached + 4 * levels + core_bytes > self.memory:
                raise self._out_of_memory()

        machine = self.machine
        machine.deadline.report(f"looking for an accepting cycle among {reached:,} product states")
        core = build_core(machine, self.exploration, require)
        if core is None or (members := components_unless_acyclic(machine, core.graph)) is None:
            return None
        components = Components(core, members, self.exploration)
        entry = nearest_entry(machine, components, self.frontier, levels)
        if entry is None:
            return None
        prefix = path_to(machine, entry.key, entry.level, self.frontier, self.exploration)
        return Run(prefix, accepting_cycle(machine, entry.vertex, components))

    def _out_of_memory(self) -> LimitReached:
        return LimitReached(f"the product needs more than the memory limit of {self.memory / 2**30:.3g} GiB")
