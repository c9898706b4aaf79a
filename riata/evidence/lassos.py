"""The meaning of a formula on a lasso, straight from the definitions (Markey and Schnoebelen 2003).

It is compiled, for the long formulas of Kripke structures and batches, and takes future operators only.
It shares no code with any search, and reads the formula as it was written: nothing is rewritten or unrolled.
"""

from __future__ import annotations

import numpy as np

from riata.errors import InternalError
from riata.evidence.kleene import require_false
from riata.kernels.compilation import Array, allocating_subroutine, compiled, subroutine
from riata.kernels.operators import BOUND, FIRST_BINARY, FIRST_UNARY, LEFT, OPERATOR, RIGHT, Op
from riata.logic.formula import PAST, QUANTIFIERS, Formula, uses
from riata.runtime.deadline import Deadline

_NEVER = 2**40


@subroutine
def _unfold(op: int, left: bool, right: bool, later: bool) -> bool:
    """One step of a temporal operator's expansion law."""
    if op == Op.EVENTUALLY.value:
        return left | later
    if op == Op.ALWAYS.value:
        return left & later
    if op in (Op.UNTIL.value, Op.WEAK_UNTIL.value):
        return right | (left & later)
    return right & (left | later)


@subroutine
def _connect(op: int, left: bool, right: bool) -> bool:
    if op == Op.AND.value:
        return left & right
    if op == Op.OR.value:
        return left | right
    if op == Op.IMPLIES.value:
        return (not left) | right
    return (left == right) == (op == Op.IFF.value)


@subroutine
def _evaluate_bounded(op: int, bound: int, left: Array, right: Array, loop: int, value: Array) -> None:
    """`wait` counts the steps to the nearest position that settles the operator."""
    wait = _NEVER
    for first in (loop, 0):
        for position in range(len(value) - 1, first - 1, -1):
            if op == Op.BOUNDED_UNTIL.value:
                wait = 0 if right[position] else wait + 1 if left[position] else _NEVER
            else:
                wait = 0 if left[position] == (op == Op.BOUNDED_EVENTUALLY.value) else wait + 1
            value[position] = (wait <= bound) != (op == Op.BOUNDED_ALWAYS.value)


@subroutine
def _evaluate_node(node: Array, word: Array, loop: int, left: Array, right: Array, value: Array) -> None:
    op, size = node[OPERATOR], len(value)
    if op < FIRST_UNARY:
        for position in range(size):
            value[position] = word[position, node[LEFT]] if op == Op.ATOM.value else op == Op.TRUE.value
    elif op == Op.NOT.value:
        for position in range(size):
            value[position] = not left[position]
    elif op == Op.NEXT.value:
        for position in range(size):
            value[position] = left[position + 1 if position + 1 < size else loop]
    elif Op.AND.value <= op <= Op.IFF.value:
        for position in range(size):
            value[position] = _connect(op, left[position], right[position])
    elif op in (Op.BOUNDED_EVENTUALLY.value, Op.BOUNDED_ALWAYS.value, Op.BOUNDED_UNTIL.value):
        _evaluate_bounded(op, node[BOUND], left, right, loop, value)
    else:
        # One pass round the loop settles its first position, and a second pass everything.
        later = op in (Op.ALWAYS.value, Op.RELEASE.value, Op.WEAK_UNTIL.value)
        for first in (loop, 0):
            for position in range(size - 1, first - 1, -1):
                later = _unfold(op, left[position], right[position], later)
                value[position] = later


@subroutine
def _evaluate(nodes: Array, word: Array, loop: int, rows: Array, table: Array) -> None:
    """Put the truth of node `i` at every position in `table[rows[i]]`."""
    for number in range(len(nodes)):
        op = nodes[number, OPERATOR]
        left = rows[nodes[number, LEFT]] if op >= FIRST_UNARY else 0
        right = rows[nodes[number, RIGHT]] if op >= FIRST_BINARY else 0
        _evaluate_node(nodes[number], word, loop, table[left], table[right], table[rows[number]])


@allocating_subroutine
def _reuse_rows(nodes: Array) -> tuple[Array, int]:
    """A table row for each node, reused after the node's last use, and the number of rows."""
    last_use = np.zeros(len(nodes), np.int64)
    for number in range(len(nodes)):
        for column in range(LEFT, LEFT + _arity(nodes[number, OPERATOR])):
            last_use[nodes[number, column]] = 2 * number + column
    rows, free = np.empty(len(nodes), np.int64), np.empty(len(nodes), np.int64)
    used = spare = 0
    for number in range(len(nodes)):
        if spare:
            spare -= 1
            rows[number] = free[spare]
        else:
            rows[number] = used
            used += 1
        for column in range(LEFT, LEFT + _arity(nodes[number, OPERATOR])):
            if last_use[nodes[number, column]] == 2 * number + column:
                free[spare] = rows[nodes[number, column]]
                spare += 1
    return rows, used


@subroutine
def _arity(op: int) -> int:
    return int(op >= FIRST_UNARY) + int(op >= FIRST_BINARY)


@compiled
def nodes_hold_on_lasso(nodes: Array, word: Array, loop: int) -> bool:
    """`holds_on_lasso` for compiled callers."""
    rows, used = _reuse_rows(nodes)
    table = np.empty((used, len(word)), np.bool_)
    _evaluate(nodes, word, loop, rows, table)
    return table[rows[len(nodes) - 1], 0]


@compiled
def _truth_table(nodes: Array, word: Array, loop: int) -> Array:
    table = np.empty((len(nodes), len(word)), np.bool_)
    _evaluate(nodes, word, loop, np.arange(len(nodes)), table)
    return table


def holds_on_lasso(formula: Formula, word: Array, loop: int) -> bool:
    """Whether an LTL formula is true on the word that runs through `word` and repeats from row `loop`.

    `word[position, i]` is the truth of `formula.atoms[i]`.
    """
    return bool(nodes_hold_on_lasso(formula.array, _checked(formula, word, loop), int(loop)))


def require_refuted(
    formula: Formula, logic: str, word: Array, loop: int | None, deadline: Deadline, may_be_open: bool = False
) -> None:
    """`require_false` for a Boolean word, compiled wherever this module takes the formula and the path."""
    if logic == "CTL" or loop is None or uses(formula, PAST):
        require_false(formula, logic, word, loop, deadline, may_be_open)
    elif holds_on_lasso(formula, word, loop):
        raise InternalError("a counterexample did not refute the formula")


def truth_on_lasso(formula: Formula, word: Array, loop: int) -> Array:
    """The truth of every node (rows) at every position (columns) of such a word."""
    return _truth_table(formula.array, _checked(formula, word, loop), int(loop))


def _checked(formula: Formula, word: Array, loop: int) -> Array:
    word = np.array(word, np.bool_, order="C")
    if word.ndim != 2 or word.shape[1] != len(formula.atoms) or not 0 <= loop < len(word):
        raise ValueError("a lasso needs a column for each atom and a loop inside it")
    if uses(formula, QUANTIFIERS + PAST):
        raise ValueError("a path quantifier or a past operator needs the evaluator in three values")
    return word
