"""Counting the reachable part of a model, and writing it out as arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from riata.encodings.bdd.space import Bdd, Space, indices_of
from riata.encodings.circuit.failures import failure_literals
from riata.encodings.circuit.gates import Bit
from riata.engines.bdd.machine import Machine, machine_for
from riata.engines.protocol import SystemProblem
from riata.errors import LimitReached
from riata.options import Options
from riata.results import ModelInfo
from riata.runtime.deadline import Deadline
from riata.system.propositions import atom_terms
from riata.system.transition_system import show_count

Array = NDArray[Any]
_COUNTED_NODES = 300_000


class StateList(NamedTuple):
    """A vertex is a state together with the values of those inputs that the atoms read."""

    columns: list[Bit]
    bits: Array
    """Vertices × columns."""
    edges: Array
    initial: Array
    labels: Array
    """Vertices × atoms. An atom is false where it has no value."""


def count(problem: SystemProblem, options: Options, deadline: Deadline) -> ModelInfo:
    machine = _explored(problem, options, deadline)
    space, reached = machine.space, machine.search.complete()
    states, dead_ends = machine.relation.states, machine.dead_ends
    pairs = machine.relation.pairs(reached, space.inputs, _COUNTED_NODES)
    transitions = None if pairs is None else space.count(pairs, states | states << 1)
    return ModelInfo(space.count(reached, states), transitions, space.count(dead_ends, states))


def write_out(
    problem: SystemProblem,
    options: Options,
    deadline: Deadline,
    only_fair: bool,
    most_states: int,
    most_edges: int,
) -> StateList:
    """The reachable states, or only those on a fair path. Inputs may be read only with `only_fair`."""
    machine = _explored(problem, options, deadline)
    space, states, atoms = machine.space, machine.relation.states, atom_terms(problem.formula)
    fails = failure_literals(space.blaster, atoms)
    literals = [space.blaster.circuit.both(space.blaster.value(atom), fails[atom] ^ 1) for atom in atoms]
    leaves = space.blaster.circuit.leaves
    read = {leaves[node].variable for node in space.blaster.circuit.cone(literals) if node in leaves}
    shown = space.inputs & sum(1 << index for bit, index in space.indices.items() if bit.variable in read)
    kept = machine.fair() if only_fair else machine.search.complete()
    require_few(space.count(kept, states), most_states, "states")
    pairs = machine.relation.pairs(kept, space.inputs & ~shown)
    assert pairs is not None
    pairs &= space.to_next(kept)
    vertices = pairs.exists(space.cube(states << 1)) if shown else kept
    require_few(space.count(vertices, states | shown), most_states, "states")
    require_few(space.count(pairs, states | shown | states << 1), most_edges, "transitions")
    rows = members_of(space, vertices, [states, shown])
    rows = rows[np.argsort(keys_of(rows))]
    state_bytes = bytes_for(states)
    edges = edges_of(rows, members_of(space, pairs, [states, shown, states << 1]), state_bytes, most_edges)
    starts = members_of(space, machine.initial & kept, [states])
    initial = np.flatnonzero(np.isin(keys_of(rows[:, :state_bytes]), keys_of(starts)))
    unpacked = np.unpackbits(rows, axis=1).view(np.bool_)
    bits = np.hstack(
        [unpacked[:, : states.bit_count()], unpacked[:, 8 * state_bytes :][:, : shown.bit_count()]]
    )
    bit_at = {index: bit for bit, index in space.indices.items()}
    columns = [bit_at[index] for indices in (states, shown) for index in indices_of(indices)]
    return StateList(columns, bits, edges, initial, _simulate(space, literals, columns, bits))


def fill_inputs(
    problem: SystemProblem,
    options: Options,
    deadline: Deadline,
    columns: Sequence[Bit],
    bits: Array,
    loop: int,
) -> list[list[Any]]:
    """The values of all variables along a path of vertices. A last move that does not exist has no inputs."""
    machine = _explored(problem, options, deadline)
    space, indices = machine.space, [machine.space.indices[bit] for bit in columns]
    mask = sum(1 << index for index in indices)
    rows = [dict(zip(indices, row, strict=True)) for row in bits.tolist()]
    steps = []
    for row, successor in zip(rows, [*rows[1:], rows[loop]], strict=True):
        vertex = space.cube(mask, row)
        move = machine.relation.moves(vertex, space.cube(machine.relation.states, successor))
        steps.append(space.values(move if move.satisfiable() else vertex))
    return steps


def _explored(problem: SystemProblem, options: Options, deadline: Deadline) -> Machine:
    with machine_for(problem, options, deadline) as machine:
        machine.search.complete()
    return machine


def require_few(amount: int, most: int, what: str) -> None:
    if amount > most:
        raise LimitReached(
            f"the model has {show_count(amount)} {what}, and at most {most:,} are written out; "
            "use --engine bdd"
        )


def bytes_for(indices: int) -> int:
    return indices.bit_count() // 8 + 1


def keys_of(rows: Array) -> Array:
    return np.ascontiguousarray(rows).view(f"S{rows.shape[1]}").ravel()


def members_of(space: Space, bdd: Bdd, fields: Sequence[int]) -> Array:
    """A row of bytes for each satisfying assignment, with each field of indices packed by itself."""
    nodes, numbers, children = [space.false, space.true], {space.false: 0, space.true: 1}, [(0, 0), (1, 1)]
    if numbers.setdefault(bdd, 2) == 2:
        nodes.append(bdd)
    while len(children) < len(nodes):
        cofactors = nodes[len(children)].cofactors()
        assert cofactors is not None
        high, low = cofactors
        for child in (low, high):
            if numbers.setdefault(child, len(nodes)) == len(nodes):
                nodes.append(child)
        children.append((numbers[low], numbers[high]))
    index_of = np.array([-1, -1, *(node.node_var() for node in nodes[2:])])
    below, places, size = np.array(children, np.int32), dict[int, int](), 0
    for field in fields:
        places |= {index: 8 * size + offset for offset, index in enumerate(indices_of(field))}
        size += bytes_for(field)
    if space.count(bdd, sum(fields)) * (3 * size + 32) > space.memory_bytes:
        raise MemoryError
    at = np.array([numbers[bdd]] * bdd.satisfiable(), np.int32)
    rows = np.zeros((len(at), size), np.uint8)
    for index, place in sorted(places.items(), key=lambda pair: space.level(pair[0])):
        space.tick()
        branches = np.where((index_of[at] == index)[:, None], below[at], at[:, None])
        parents, values = np.nonzero(branches)
        at, rows = branches[parents, values], rows[parents]
        rows[:, place // 8] |= values.astype(np.uint8) << 7 - place % 8
    return rows


def edges_of(vertices: Array, moves: Array, state_bytes: int, most: int) -> Array:
    """A move leads to every vertex of its target state, and those are neighbours in the sorted rows."""
    sources = np.searchsorted(keys_of(vertices), keys_of(moves[:, :-state_bytes]))
    states, targets = keys_of(vertices[:, :state_bytes]), keys_of(moves[:, -state_bytes:])
    first = np.searchsorted(states, targets)
    counts = np.searchsorted(states, targets, side="right") - first
    require_few(int(counts.sum()), most, "transitions")
    offsets = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.column_stack([np.repeat(sources, counts), np.repeat(first, counts) + offsets]).astype(np.int32)


def _simulate(space: Space, literals: Sequence[int], columns: Sequence[Bit], bits: Array) -> Array:
    """Run the circuit on all vertices at once, with one bit of a Python integer for each."""
    circuit, size = space.blaster.circuit, (len(bits) + 7) // 8
    inputs = {
        bit: int.from_bytes(np.packbits(column).tobytes())
        for bit, column in zip(columns, bits.T, strict=True)
    }
    values, ones = {0: 0}, (1 << 8 * size) - 1

    def value(literal: int) -> int:
        return values[literal >> 1] ^ ones * (literal & 1)

    for node in circuit.cone(literals, values):
        if circuit.gates[node]:
            test, then, otherwise = map(value, circuit.gates[node])
            values[node] = test & then | ~test & otherwise
        else:
            values[node] = inputs[circuit.leaves[node]]
    packed = np.frombuffer(b"".join(value(literal).to_bytes(size) for literal in literals), np.uint8)
    return np.unpackbits(packed.reshape(len(literals), size), axis=1, count=len(bits)).view(np.bool_).T
