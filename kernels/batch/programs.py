"""A batch's formulas as straight-line programs for a GPU, in an eighth of the bytes that their nodes take.

A program is a circuit of AND, XOR, NEXT and UNTIL gates with negation on the wires. It keeps its values in a
few slots, so that they fit in shared memory. Slot 0 is false, a stack of gates' values grows upwards from
slot 1, and the atoms lie from the last slot downwards. A literal is twice a slot, plus one if it is negated.

In `code`, a program is a word for each gate, and then the number of each atom that it reads. The bytes of a
gate, from the lowest, are its left literal, its right literal, the slot for its value, and its operator.
"""

from __future__ import annotations

import numpy as np

from riata.kernels.batch.layout import ATOMS, ROWS, Batch
from riata.kernels.compilation import Array, compiled, subroutine
from riata.kernels.compositional.circuit import AND, ATOM, FALSE, NEXT, TRUE, UNTIL, XOR
from riata.kernels.operators import FIRST_BINARY, FIRST_UNARY, LEFT, OPERATOR, RIGHT, Op

SLOTS = 32
MOST_NODES = 2**16
STATES_PER_LANE = 16

FIRST_GATE, FIRST_ATOM, END, ROOT, MODEL, STATES, PROBLEM = range(7)
"""The columns of `programs`: three places in `code`, the formula's literal, and whose program it is."""


def _normal_forms() -> Array:
    """For each operator its gate, and whether the left operand, right operand and result are negated."""
    forms = np.zeros((len(Op), 4), np.uint8)
    forms[Op.AND], forms[Op.OR], forms[Op.IMPLIES] = (AND, 0, 0, 0), (AND, 1, 1, 1), (AND, 0, 1, 1)
    forms[Op.XOR], forms[Op.IFF] = (XOR, 0, 0, 0), (XOR, 0, 0, 1)
    # A unary operator has its operand on the right. Its left is false, and is negated to true.
    forms[Op.NEXT] = NEXT, 1, 0, 0
    forms[Op.EVENTUALLY], forms[Op.ALWAYS] = (UNTIL, 1, 0, 0), (UNTIL, 1, 1, 1)
    forms[[Op.UNTIL, Op.STRONG_RELEASE]] = UNTIL, 0, 0, 0
    forms[[Op.RELEASE, Op.WEAK_UNTIL]] = UNTIL, 1, 1, 1
    return forms


_FORMS = _normal_forms()


@subroutine
def _gate(op: int, left: int, right: int, slot: int) -> int:
    return left | right << 8 | slot << 16 | op << 24


@subroutine
def _translate(nodes: Array, atoms: int, code: Array, stack: Array, slot_of: Array, read: Array) -> tuple:
    """Write the gates to `code` and the atoms to `read`. Return how many of each, and the root's literal.

    That is -1 unless the nodes are a tree in postfix order that fits the slots. `stack` has rows of a node,
    its literal, and the first slot that is free above it.
    """
    gates = count = size = deepest = 0
    stack[0, 0], stack[0, 1], stack[0, 2] = -1, FALSE, 1
    for node in range(len(nodes)):
        op, operand = nodes[node, OPERATOR], nodes[node, LEFT]
        if op < FIRST_UNARY:
            literal = TRUE if op == Op.TRUE.value else FALSE
            if op == ATOM and operand < atoms:
                if not slot_of[operand]:
                    if count == SLOTS - 1:
                        return gates, count, -1
                    read[count], slot_of[operand] = operand, SLOTS - 1 - count
                    count += 1
                literal = 2 * slot_of[operand]
            size += 1
            stack[size, 0], stack[size, 1], stack[size, 2] = node, literal, stack[size - 1, 2]
            continue
        left, right = FALSE, stack[size, 1]
        if op >= FIRST_BINARY:
            if size < 2 or nodes[node, RIGHT] != node - 1:
                return gates, count, -1
            size -= 1
            left = stack[size, 1]
        if not size or operand != stack[size, 0]:
            return gates, count, -1
        if op == Op.NOT.value:
            stack[size, 0], stack[size, 1] = node, right ^ 1
            continue
        if not _FORMS[op, 0]:
            return gates, count, -1
        slot = stack[size - 1, 2]
        left, right = left ^ _FORMS[op, 1], right ^ _FORMS[op, 2]
        if op in (Op.WEAK_UNTIL.value, Op.STRONG_RELEASE.value):
            # `a M b` is `b U (a & b)`. The conjunction goes above both operands, since `b` is read again.
            spare = stack[size + 1, 2]
            code[gates], gates, deepest = _gate(AND, left, right, spare), gates + 1, max(deepest, spare)
            left, right = right, 2 * spare
        code[gates], gates, deepest = _gate(_FORMS[op, 0], left, right, slot), gates + 1, max(deepest, slot)
        stack[size, 0], stack[size, 1], stack[size, 2] = node, 2 * slot + _FORMS[op, 3], slot + 1
    return gates, count, stack[1, 1] if size == 1 and deepest + count < SLOTS else -1


@compiled
def translate_problems(batch: Batch, first: int, last: int, lanes: int) -> tuple[Array, Array]:
    """`code` and `programs` for the problems from `first` up to `last` that fit a warp of `lanes`."""
    extents, node_ends = batch.models.extents, batch.node_ends
    code = np.empty(2 * (node_ends[last] - node_ends[first]), np.uint32)
    programs = np.empty((last - first, PROBLEM + 1), np.int32)
    stack, read = np.empty((MOST_NODES + 1, 3), np.int32), np.empty(SLOTS, np.int32)
    most_atoms = size = count = 0
    for problem in range(first, last):
        most_atoms = max(most_atoms, extents[batch.model_of[problem], ATOMS])
    slot_of = np.zeros(most_atoms, np.uint8)
    for problem in range(first, last):
        nodes, model = batch.nodes[node_ends[problem] : node_ends[problem + 1]], batch.model_of[problem]
        states = extents[model + 1, ROWS] - extents[model, ROWS] - 1
        if states > STATES_PER_LANE * lanes or len(nodes) > MOST_NODES:
            continue
        gates, atoms, root = _translate(nodes, extents[model, ATOMS], code[size:], stack, slot_of, read)
        for index in range(atoms):
            code[size + gates + index], slot_of[read[index]] = read[index], 0
        if root >= 0:
            row = programs[count]
            row[FIRST_GATE], row[FIRST_ATOM], row[END] = size, size + gates, size + gates + atoms
            row[ROOT], row[MODEL], row[STATES], row[PROBLEM] = root, model, states, problem
            size, count = row[END], count + 1
    return code[:size], programs[:count]


@compiled(allocates=False)
def assign_lanes(programs: Array, lanes: int, owners: Array) -> int:
    """Give each program in turn a lane for each state, or a whole warp of `lanes`. Return the threads used.

    `owners`, which starts at -1, gets for each thread `lanes` times its program, plus its rank in that.
    """
    thread = 0
    for program in range(len(programs)):
        size = min(programs[program, STATES], lanes)
        if (thread & (lanes - 1)) + size > lanes:
            thread = (thread | (lanes - 1)) + 1
        for rank in range(size):
            owners[thread + rank] = program * lanes + rank
        thread += size
    return thread
