"""Writing a system out once for all its properties: its states, and inputs that make each transition."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from riata.encodings.bdd.space import Bdd, Space, indices_of
from riata.encodings.circuit.gates import Bit
from riata.engines.bdd.engine import find_warnings
from riata.engines.bdd.enumeration import Array, bytes_for, edges_of, keys_of, members_of, require_few
from riata.engines.bdd.machine import machine_for
from riata.engines.protocol import SystemProblem
from riata.options import Options
from riata.runtime.deadline import Deadline


class Bits(NamedTuple):
    columns: list[Bit]
    rows: Array


class MoveList(NamedTuple):
    """A vertex is a state together with the values of some inputs. `edges` are sorted."""

    vertices: Bits
    initial: Array
    edges: Array
    inputs: Bits
    """For each edge, values of the other inputs with which it is taken."""
    warnings: dict[bool, list[str]]
    """For a property that holds, and for one that does not."""


def write_out_moves(
    problem: SystemProblem,
    options: Options,
    deadline: Deadline,
    inputs: Collection[int],
    most_states: int,
    most_edges: int,
) -> MoveList:
    """The reachable states for an invariant, and otherwise those on a fair path, with these `inputs`."""
    with machine_for(problem, options, deadline) as machine:
        space, states = machine.space, machine.relation.states

        def require_few_states(reached: Bdd) -> None:
            require_few(space.count(reached, states), most_states, "states")

        require_few_states(machine.search.complete(observe=lambda _, __, seen: require_few_states(seen)))
        kept = machine.search.reached if problem.logic == "INVAR" else machine.fair()
        shown = space.bits_of(inputs)
        hidden = space.inputs & ~shown
        moves = machine.relation.pairs(kept, 0)
        assert moves is not None
        moves &= space.to_next(kept)
        vertices = moves.exists(space.cube(hidden | states << 1)) if shown else kept
        require_few(space.count(vertices, states | shown), most_states, "states")
        pairs = moves.exists(space.cube(hidden))
        require_few(space.count(pairs, states | shown | states << 1), most_edges, "transitions")
        moves = _with_least(space, moves, hidden)
    rows, state_bytes = _sorted(members_of(space, vertices, [states, shown])), bytes_for(states)
    taken = _sorted(members_of(space, moves, [states, shown, states << 1, hidden]))
    ends, chosen = np.hsplit(taken, [rows.shape[1] + state_bytes])
    edges = edges_of(rows, ends, state_bytes, most_edges)
    move_of = np.searchsorted(
        keys_of(ends), keys_of(np.hstack([rows[edges[:, 0]], rows[edges[:, 1], :state_bytes]]))
    )
    starts = members_of(space, machine.initial & kept, [states])
    return MoveList(
        _unpacked(space, rows, [states, shown]),
        np.flatnonzero(np.isin(keys_of(rows[:, :state_bytes]), keys_of(starts))),
        edges,
        _unpacked(space, chosen[move_of], [hidden]),
        {holds: find_warnings(problem, options, deadline, holds) for holds in (True, False)},
    )


def _with_least(space: Space, moves: Bdd, inputs: int) -> Bdd:
    """Of the moves that differ only in these inputs, the one that comes first in lexicographic order."""
    cube = space.cube(inputs)
    for index in indices_of(inputs):
        space.tick()
        low = moves & space.manager.not_var(index)
        moves = low | (moves & ~low.exists(cube))
    return moves


def _sorted(rows: Array) -> Array:
    return rows[np.argsort(keys_of(rows))]


def _unpacked(space: Space, rows: Array, fields: list[int]) -> Bits:
    bit_at, places, start = {index: bit for bit, index in space.indices.items()}, list[int](), 0
    for field in fields:
        places += range(start, start + field.bit_count())
        start += 8 * bytes_for(field)
    columns = [bit_at[index] for field in fields for index in indices_of(field)]
    return Bits(columns, np.unpackbits(rows, axis=1).view(np.bool_)[:, places])
