"""Contracting paths and trees, so that a deep graph takes only logarithmically many rounds.

A vertex with a sole predecessor can be bypassed: the predecessor takes over its edges, and all other vertices
reach what they reached before. A round bypasses most such vertices at once. Random priorities keep a few on
every path, so that each walk to a kept ancestor is short, and one on every cycle. The same round drops the
edges of sources and sinks. On the reversed graph it bypasses vertices with a sole successor.

Afterwards a bypassed vertex joins the component of its kept ancestor if an edge leads back into that
component from it, or from a vertex that was bypassed below it. Otherwise it is on no cycle.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.kernels.atomics import atomic_add, atomic_max
from riata.kernels.compilation import inlined
from riata.kernels.graphs.reductions.remainder import BACKWARD, FORWARD, Remainder, add_edge, ends, priority
from riata.kernels.graphs.steps import LOW_HALF, Int32s, Int64s, step

_SEVERAL = LOW_HALF
_WINDOW = 3
"""On a path, a vertex is kept if its priority is above those of so many ancestors."""
_LEAST_GAIN = 8
"""A round must remove one edge in so many."""
_REMOVED, _MOST_EXITS, _KEPT, _EXITS = range(4)


class Round(NamedTuple):
    number: int
    """An entry for a neighbour counts only with this in its high half, so none has to be cleared."""
    direction: int
    parents: Int64s
    """The sole predecessor of each bypassed vertex. The high half is the `_stamp`."""
    counts: Int64s


@inlined
def _stamp(round_: Round) -> int:
    """A round that was given up may have chosen parents, before that of the other direction."""
    return 2 * round_.number + round_.direction


@inlined
def _note(neighbours: Int64s, slot: int, neighbour: int, number: int) -> None:
    mine, several, seen = number << 32 | neighbour, number << 32 | _SEVERAL, neighbours[slot]
    if seen != several and seen != mine:
        seen = atomic_max(neighbours, slot, mine)
        if seen >> 32 == number and seen != mine:
            atomic_max(neighbours, slot, several)


@step
def _note_neighbours(edge: int, edges: Int64s, number: int, neighbours: Int64s) -> None:
    """Give each vertex two entries: its sole predecessor and its sole successor, or `_SEVERAL`."""
    source, target = ends(edges[edge], FORWARD)
    _note(neighbours, 2 * target + FORWARD, source, number)
    _note(neighbours, 2 * source + BACKWARD, target, number)


@inlined
def _is_dead(source: int, target: int, neighbours: Int64s, round_: Round) -> bool:
    """Whether no edge comes before this one, or none after it."""
    before, after = neighbours[2 * source + round_.direction], neighbours[2 * target + 1 - round_.direction]
    return min(before, after) >> 32 != round_.number


@inlined
def _is_bypassed(vertex: int, parent: int, neighbours: Int64s, round_: Round) -> bool:
    ancestor = parent
    for _ in range(_WINDOW):
        if ancestor == vertex:
            return False
        if priority(ancestor, round_.number) > priority(vertex, round_.number):
            return True
        entry = neighbours[2 * ancestor + round_.direction]
        ancestor = entry & LOW_HALF
        if entry >> 32 != round_.number or ancestor == _SEVERAL:
            return True
    return False


@step
def _choose(edge: int, edges: Int64s, neighbours: Int64s, round_: Round) -> None:
    source, target = ends(edges[edge], round_.direction)
    is_sole = neighbours[2 * target + round_.direction] & LOW_HALF != _SEVERAL
    if _is_dead(source, target, neighbours, round_):
        atomic_add(round_.counts, _REMOVED, 1)
    elif is_sole and _is_bypassed(target, source, neighbours, round_):
        round_.parents[target] = _stamp(round_) << 32 | source
        atomic_add(round_.counts, _REMOVED, 1)
    elif neighbours[2 * source + round_.direction] & LOW_HALF != _SEVERAL:
        atomic_add(round_.counts, _MOST_EXITS, 1)


@inlined
def _kept_ancestor(vertex: int, round_: Round) -> int:
    ancestor, entry = vertex, round_.parents[vertex]
    while entry >> 32 == _stamp(round_):
        ancestor = entry & LOW_HALF
        entry = round_.parents[ancestor]
    return ancestor


@step
def _bypass(edge: int, edges: Int64s, neighbours: Int64s, round_: Round, kept: Int64s, exits: Int64s) -> None:
    """An exit is an edge from a bypassed vertex to a kept one."""
    source, target = ends(edges[edge], round_.direction)
    if round_.parents[target] >> 32 != _stamp(round_) and not _is_dead(source, target, neighbours, round_):
        ancestor = _kept_ancestor(source, round_)
        add_edge(ancestor, target, round_.direction, kept, round_.counts, _KEPT)
        if ancestor != source:
            add_edge(source, target, FORWARD, exits, round_.counts, _EXITS)


@step
def _rejoin(edge: int, exits: Int64s, round_: Round, members: Int32s) -> None:
    vertex, target = ends(exits[edge], FORWARD)
    component = members[target]
    if members[_kept_ancestor(vertex, round_)] == component:
        while members[vertex] != component:
            members[vertex] = component
            vertex = round_.parents[vertex] & LOW_HALF


def contract(remainder: Remainder) -> None:
    """Go on for as long as a round, in one direction or the other, removes enough edges."""
    if not remainder.size:
        return
    machine = remainder.machine
    neighbours = machine.full(2 * remainder.vertices, 0, np.int64)
    parents, direction = machine.full(remainder.vertices, 0, np.int64), FORWARD
    while remainder.size:
        number = remainder.fresh_salt()
        machine.run(_note_neighbours, remainder.size, remainder.edges, number, neighbours)
        for tried in (direction, 1 - direction):
            if _try_round(remainder, neighbours, Round(number, tried, parents, machine.full(4, 0, np.int64))):
                direction = tried
                break
        else:
            return


def _try_round(remainder: Remainder, neighbours: Int64s, round_: Round) -> bool:
    machine, edges, size = remainder.machine, remainder.edges, remainder.size
    machine.run(_choose, size, edges, neighbours, round_)
    counts = machine.download(round_.counts).tolist()
    if counts[_REMOVED] * _LEAST_GAIN < size:
        return False
    kept, exits = (
        machine.empty(size - counts[_REMOVED], np.int64),
        machine.empty(counts[_MOST_EXITS], np.int64),
    )
    machine.run(_bypass, size, edges, neighbours, round_, kept, exits)
    counts = machine.download(round_.counts).tolist()
    remainder.edges, remainder.size = kept, counts[_KEPT]
    remainder.restorers.append(lambda: machine.run(_rejoin, counts[_EXITS], exits, round_, remainder.members))
    return True
