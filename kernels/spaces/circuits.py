"""The successors that a circuit gives, for 64 states at once: each is one bit, or lane, of every word.

The circuit reads the state and some choices, and gives the next state, a label, and whether that is a move.
It is simulated in three values, with choices unknown until they are made. As in PODEM (Goel 1981), a state
branches on a choice only if a path of unknown gates leads from it to an output, and drops a branch as soon
as it is no move. The states share one walk through the tree of choices, with a mask of those that follow.
"""

from __future__ import annotations

from typing import NamedTuple

from numpy import uint64

from riata.kernels.compilation import Array, inlined, subroutine
from riata.kernels.graphs.steps import Booleans, Int64s, WordRows, Words, wide
from riata.kernels.spaces.successors import ERROR, Room, Successors

LANES = 64
_UNKNOWN = -1
_WORTH_TRANSPOSING = 600
"""Bits to move."""
_CHOICE, _VALUE, _NEEDING, _FRAME = range(4)


class Program(NamedTuple):
    """A literal is twice a node, plus one if negated. Node 0 is false. Then come `LANES` nodes for each word
    of the state, the bits of the choices, and the gates."""

    gates: WordRows
    """The literals of condition, then and else."""
    choice_nodes: Int64s
    """The first node of each choice, and in the end that of the gates."""
    choice_sizes: Int64s
    cone_starts: Int64s
    """Row pointers into `cones`: for each choice the gates that depend on it, and in the end all gates."""
    cones: Words
    is_output: Booleans
    """By node: whether a state must branch until this is known."""
    output_starts: Int64s
    """Row pointers into `outputs`: the label, and then each word of the key."""
    outputs: Words
    is_move: int
    is_error: int
    """It reads the state alone. Such a state has one transition, into the error state."""


def circuit_successors(program: Program) -> Successors:
    words = 3 * len(program.is_output) + 2 * LANES + _FRAME * len(program.choice_sizes)
    return Successors(expand_circuit, program, LANES, words)


@subroutine
def _transpose(matrix: Array) -> None:
    """Of 64 by 64 bits, by swapping ever smaller blocks."""
    width, mask = 32, 0xFFFFFFFF
    while width:
        for start in range(0, LANES, 2 * width):
            for place in range(start, start + width):
                upper, lower = uint64(place), uint64(place + width)
                swapped = ((matrix[upper] >> width) ^ matrix[lower]) & mask
                matrix[upper] ^= swapped << width
                matrix[lower] ^= swapped
        width >>= 1
        mask ^= mask << width


@inlined
def _load(program: Program, states: Array, first: int, count: int, may: Array, matrix: Array) -> None:
    may[0], may[1] = 0, -1
    for word in range(states.shape[1]):
        for lane in range(LANES):
            matrix[lane] = states[first + lane, word] if lane < count else 0
        _transpose(matrix)
        for bit in range(LANES):
            literal = 2 * (1 + LANES * word + bit)
            may[literal], may[literal + 1] = matrix[bit], ~matrix[bit]
    for literal in range(2 * program.choice_nodes[0], 2 * program.choice_nodes[-1]):
        may[literal] = -1


@subroutine
def _simulate(gates: Array, cone: Array, first_gate: int, may: Array) -> None:
    for gate in cone:
        condition, then, otherwise = gates[gate, 0], gates[gate, 1], gates[gate, 2]
        taken, passed = may[condition], may[condition ^ 1]
        true = taken & may[then] | passed & may[otherwise]
        false = taken & may[then ^ 1] | passed & may[otherwise ^ 1]
        literal = 2 * (first_gate + wide(gate))
        may[uint64(literal)], may[uint64(literal + 1)] = true, false


@inlined
def _choose(program: Program, choice: int, value: int, may: Array) -> None:
    first = program.choice_nodes[choice]
    for node in range(first, program.choice_nodes[choice + 1]):
        true = -((value >> (node - first)) & 1)
        may[2 * node], may[2 * node + 1] = true, -1 if value == _UNKNOWN else ~true
    cone = program.cones[program.cone_starts[choice] : program.cone_starts[choice + 1]]
    _simulate(program.gates, cone, program.choice_nodes[-1], may)


@inlined
def _needing(program: Program, choice: int, active: int, may: Array, reached: Array) -> int:
    """The lanes in which the choice may still change an output. `reached` is zero before and after."""
    gates, first_gate, needing = program.gates, program.choice_nodes[-1], wide(0)
    for node in range(program.choice_nodes[choice], program.choice_nodes[choice + 1]):
        reached[node] = active
        needing |= active if program.is_output[node] else 0
    start = place = program.cone_starts[choice]
    while place < program.cone_starts[choice + 1] and needing != active:
        gate = program.cones[uint64(place)]
        node = first_gate + wide(gate)
        condition, then, otherwise = gates[gate, 0], gates[gate, 1], gates[gate, 2]
        arms = reached[then >> 1] & may[condition] | reached[otherwise >> 1] & may[condition ^ 1]
        lanes = (reached[condition >> 1] | arms) & may[uint64(2 * node)] & may[uint64(2 * node + 1)]
        reached[uint64(node)] = lanes
        needing |= lanes if program.is_output[uint64(node)] else 0
        place += 1
    for gate in program.cones[start:place]:
        reached[uint64(first_gate + wide(gate))] = 0
    for node in range(program.choice_nodes[choice], program.choice_nodes[choice + 1]):
        reached[node] = 0
    return needing


@inlined
def _read_word(literals: Array, lanes: Array, may: Array, matrix: Array) -> None:
    """Set `matrix[lane]` to the word that the literals spell there. An unknown bit reads as 0."""
    if len(literals) * len(lanes) >= _WORTH_TRANSPOSING:
        for bit in range(LANES):
            matrix[bit] = ~may[literals[bit] ^ 1] if bit < len(literals) else 0
        _transpose(matrix)
        return
    for lane in lanes:
        word = wide(0)
        for bit in range(len(literals)):
            word |= ((~may[literals[bit] ^ 1] >> lane) & 1) << bit
        matrix[uint64(lane)] = word


@inlined
def _write(program: Program, active: int, count: int, room: Room, row: int, may: Array, spare: Array) -> int:
    """A transition for each active lane. Returns the lanes that need not be counted further."""
    matrix, writing, size, spent = spare[:LANES], spare[LANES:], 0, wide(0)
    for lane in range(count):
        follows = (active >> lane) & 1
        beyond = room.cursors[uint64(row + lane)] - room.limits[uint64(row + lane)]
        room.cursors[uint64(row + lane)] += follows
        writing[uint64(size)] = lane
        size += follows if beyond < 0 else 0
        spent |= (follows if beyond >= room.most else 0) << lane
    for word in range(-1, room.keys.shape[1] if size else -1):
        literals = program.outputs[program.output_starts[word + 1] : program.output_starts[word + 2]]
        _read_word(literals, writing[:size], may, matrix)
        for lane in writing[:size]:
            key = uint64(room.cursors[uint64(row + lane)] - 1)
            if word < 0:
                room.labels[key] = matrix[uint64(lane)]
            else:
                room.keys[key, uint64(word)] = matrix[uint64(lane)]
    return spent


@inlined
def _fail(failing: int, count: int, room: Room, row: int) -> None:
    for lane in range(count if failing else 0):
        if (failing >> lane) & 1:
            key = room.cursors[row + lane]
            room.cursors[row + lane] += 1
            if key < room.limits[row + lane]:
                room.keys[key, 0], room.labels[key] = ERROR, 0


@subroutine
def expand_circuit(
    program: Program, states: Array, first: int, count: int, room: Room, row: int, scratch: Array
) -> None:
    """`may[literal]` has the lanes in which the literal is not known to be false."""
    nodes, choices = len(program.is_output), len(program.choice_sizes)
    may, reached = scratch[: 2 * nodes], scratch[2 * nodes : 3 * nodes]
    spare, stack = scratch[3 * nodes : 3 * nodes + 2 * LANES], scratch[3 * nodes + 2 * LANES :]
    _load(program, states, first, count, may, spare[:LANES])
    for node in range(nodes if choices else 0):
        reached[node] = 0
    _simulate(program.gates, program.cones[program.cone_starts[choices] :], program.choice_nodes[-1], may)
    active, spent = ~(wide(-2) << (count - 1)), wide(0)
    _fail(active & may[program.is_error], count, room, row)
    active &= ~may[program.is_error]
    choice, top = 0, -_FRAME
    while True:
        active &= may[program.is_move] & ~spent
        if active and choice < choices:
            needing = _needing(program, choice, active, may, reached)
            if not needing:
                choice += 1
                continue
            top += _FRAME
            stack[top + _CHOICE], stack[top + _VALUE], stack[top + _NEEDING] = choice, 0, needing
        else:
            if active:
                spent |= _write(program, active, count, room, row, may, spare)
            if top < 0:
                return
            choice, active = stack[top + _CHOICE], stack[top + _NEEDING] & ~spent
            stack[top + _VALUE] += 1
            if stack[top + _VALUE] == program.choice_sizes[choice] or not active:
                stack[top + _VALUE], active = _UNKNOWN, wide(0)
        _choose(program, choice, stack[top + _VALUE], may)
        top -= _FRAME if stack[top + _VALUE] == _UNKNOWN else 0
        choice += 1
