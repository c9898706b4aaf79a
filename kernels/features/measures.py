"""The numbers that boosted trees see. Each function fills a row in the order of the names above it."""

from __future__ import annotations

import numpy as np

from riata.kernels.compilation import Array, compiled, subroutine
from riata.kernels.features.bounds import ALL_FALSE, ALL_TRUE, SOME_FALSE, SOME_TRUE
from riata.kernels.operators import FIRST_BINARY, FIRST_UNARY, FUTURE_OPS, LEFT, OPERATOR, RIGHT, Op

_OPS = len(FUTURE_OPS)
_DISCOUNT = 0.7


@compiled(allocates=False)
def operators_in(nodes: Array) -> int:
    """The set of operators, with bit `op` for each."""
    found = 0
    for number in range(len(nodes)):
        found |= 1 << nodes[number, OPERATOR]
    return found


FORMULA_NAMES = (
    *("length", "depth", "head", "head sign"),
    *(f"share of {op.name.lower()}" for op in FUTURE_OPS),
    *(f"signed weight of {op.name.lower()}" for op in FUTURE_OPS),
)


@compiled
def measure_formula(nodes: Array, row: Array) -> Array:
    """Returns each node's weight, which falls with its depth. The head is the first node below any `!`
    and `X`, and a sign is -1 under an odd number of negations and 0 under `<->` or `xor`.
    """
    weight, sign, depth = np.zeros(len(nodes)), np.zeros(len(nodes)), np.zeros(len(nodes))
    head = len(nodes) - 1
    weight[head] = sign[head] = depth[head] = 1
    for number in range(len(nodes) - 1, -1, -1):
        op = nodes[number, OPERATOR]
        row[1] = max(row[1], depth[number])
        row[4 + op] += 1 / len(nodes)
        row[4 + _OPS + op] += sign[number] * weight[number]
        transparent = op == Op.NOT.value or op == Op.NEXT.value
        for column in range(LEFT, LEFT + (op >= FIRST_UNARY) + (op >= FIRST_BINARY)):
            operand = nodes[number, column]
            negated = op == Op.NOT.value or (op == Op.IMPLIES.value and column == LEFT)
            sign[operand] = sign[number] * (-1 if negated else op != Op.IFF.value and op != Op.XOR.value)
            weight[operand] = weight[number] * (1.0 if transparent else _DISCOUNT)
            depth[operand] = depth[number] + 1
        if number == head and transparent:
            head = nodes[number, LEFT]
    row[0], row[2], row[3] = len(nodes), nodes[head, OPERATOR], sign[head]
    return weight


GRAPH_NAMES = (
    *("states", "initial states", "atoms", "graph depth", "mean degree", "largest degree"),
    *("share of self-loops", "share of sinks", "rarest atom", "commonest atom", "label density"),
    "initial label density",
)


@compiled(allocates=False)
def measure_graph(
    indptr: Array, indices: Array, parent: Array, starts: int, valuation: Array, row: Array
) -> None:
    states, atoms = valuation.shape
    depth, state = 0, states - 1
    while state >= 0:
        depth, state = depth + 1, parent[state]
    row[0], row[1], row[2], row[3], row[4] = states, starts, atoms, depth, len(indices) / states
    loops = sinks = 0
    for state in range(states):
        degree = indptr[state + 1] - indptr[state]
        row[5] = max(row[5], degree)
        for edge in range(indptr[state], indptr[state + 1]):
            loops += indices[edge] == state
            sinks += indices[edge] == state and degree == 1
    row[6], row[7], row[8] = loops / states, sinks / states, 1
    for atom in range(atoms):
        labelled = at_start = 0
        for state in range(states):
            labelled += valuation[state, atom]
            at_start += valuation[state, atom] and state < starts
        row[8], row[9] = min(row[8], labelled / states), max(row[9], labelled / states)
        row[10] += labelled / states / atoms
        row[11] += at_start / starts / atoms


_FACTS = ("all true", "all false", "some true", "some false")
BOUNDS_NAMES = (
    *(f"initial states {fact}" for fact in _FACTS),
    *(f"states {fact}" for fact in _FACTS),
    *("share open", "weight open", "weight branching", "first operand open", "last operand open"),
)


@compiled(allocates=False)
def measure_bounds(nodes: Array, table: Array, starts: int, weight: Array, row: Array) -> None:
    """A node is open at a state where it is known neither on all paths, nor to differ between paths."""
    root, states = len(table) - 1, table.shape[1]
    for fact in range(4):
        initial = anywhere = 0
        for state in range(states):
            anywhere += table[root, state] >> fact & 1
            initial += table[root, state] >> fact & 1 and state < starts
        row[fact], row[4 + fact] = initial / starts, anywhere / states
    for number in range(len(table)):
        settled = branching = 0
        for state in range(states):
            settled += table[number, state] & (ALL_TRUE | ALL_FALSE) != 0
            branching += table[number, state] == SOME_TRUE | SOME_FALSE
        share = 1 - (settled + branching) / states
        row[8] += share / len(table)
        row[9] += share * weight[number]
        row[10] += branching / states * weight[number]
        for column in range(LEFT, RIGHT + 1):
            if nodes[root, OPERATOR] >= FIRST_UNARY and nodes[root, column] == number:
                row[11 + column - LEFT] = share


LASSO_NAMES = ("found", "refuting", "false somewhere", "share varying", "weight varying", "weight rare")


@subroutine
def _count_bits(word: int) -> int:
    count = 0
    while word:
        word &= word - 1
        count += 1
    return count


@compiled(allocates=False)
def measure_lassos(truth: Array, found: int, ever_false: int, weight: Array, row: Array) -> None:
    """A node varies if the lassos disagree on it, and is rare if at most four of them dissent."""
    lassos = _count_bits(found)
    row[0], row[1], row[2] = lassos, _count_bits(found & ~truth[len(truth) - 1]), _count_bits(ever_false)
    for number in range(len(truth)):
        true = _count_bits(truth[number])
        if 0 < true < lassos:
            row[3] += 1 / len(truth)
            row[4] += weight[number]
            row[5] += weight[number] * (min(true, lassos - true) <= 4)
