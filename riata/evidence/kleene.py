"""What one path settles about a formula, in Kleene's three-valued logic.

A finite path leaves open what follows it. A single path can witness an E and refute an A, and otherwise
leaves a quantifier open. The formula is read as it was written, with its past and bounded operators.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from riata.errors import InternalError
from riata.logic.formula import PAST, UNBOUNDED, Formula, Node, Op
from riata.logic.fragments import ctl_as_ltl
from riata.runtime.deadline import Deadline

FALSE, OPEN, TRUE = 0, 1, 2
"""In this order, `and` is the minimum and `or` the maximum."""

Row = NDArray[Any]
_DROPPED = np.zeros(0, np.uint8)
_DUALS = {Op.ALWAYS: Op.EVENTUALLY, Op.RELEASE: Op.UNTIL, Op.WEAK_UNTIL: Op.STRONG_RELEASE}
_DUALS |= {Op.HISTORICALLY: Op.ONCE, Op.TRIGGERED: Op.SINCE, Op.WEAK_YESTERDAY: Op.YESTERDAY}


def truth_on_path(
    formula: Formula, word: Row, loop: int | None, deadline: Deadline | None = None
) -> list[Row]:
    """The value of every node at every position. `word[position, i]` is that of `formula.atoms[i]`.

    Where the formula looks into the past of a loop, the rows are longer than the word.
    """
    return _rows(formula, word, loop, deadline, {})


def truth_at_start(formula: Formula, word: Row, loop: int | None, deadline: Deadline | None = None) -> int:
    """The whole formula's value. A row goes after its last use, as `X[50000] p` has as many rows as steps."""
    last_users = {operand: number for number, node in enumerate(formula.nodes) for operand in node.operands}
    return int(_rows(formula, word, loop, deadline, last_users)[-1][0])


def _rows(
    formula: Formula, word: Row, loop: int | None, deadline: Deadline | None, last_users: dict[int, int]
) -> list[Row]:
    if word.dtype == np.bool_:
        word = word * np.uint8(TRUE)
    if loop is not None:  # the past repeats only after some turns of the loop, so write those out
        more = steps_evaluated(formula, len(word), loop) - len(word)
        word, loop = (
            np.concatenate([word, np.tile(word[loop:], (more // (len(word) - loop), 1))]),
            loop + more,
        )
    rows: list[Row] = []
    for number, node in enumerate(formula.nodes):
        if deadline:
            deadline.check()
        if operands := node.operands:
            rows.append(_apply(node, rows[node.left], rows[operands[-1]], loop))
            for operand in operands:
                if last_users.get(operand) == number:
                    rows[operand] = _DROPPED
        elif node.op is Op.ATOM:
            rows.append(word[:, node.left])
        else:
            rows.append(np.full(len(word), TRUE if node.op is Op.TRUE else FALSE, np.uint8))
    return rows


def steps_evaluated(formula: Formula, steps: int, loop: int | None) -> int:
    """The length of the rows that `truth_on_path` gives for a word of so many steps."""
    if loop is None:
        return steps
    period = steps - loop
    return steps + -(-_delay(formula, period) // period) * period


def require_false(
    formula: Formula, logic: str, word: Row, loop: int | None, deadline: Deadline, may_be_open: bool = False
) -> None:
    """Raise `InternalError` unless the path refutes the formula, as far as one path can."""
    may_be_open |= logic == "CTL" and ctl_as_ltl(formula) is None
    if not len(word) or truth_at_start(formula, word, loop, deadline) > (OPEN if may_be_open else FALSE):
        raise InternalError("a counterexample did not refute the formula")


def _delay(formula: Formula, period: int) -> int:
    """The steps in a loop after which every subformula's values repeat."""
    delays: list[int] = []
    for node in formula.nodes:
        is_step = node.op in (Op.YESTERDAY, Op.WEAK_YESTERDAY)
        own = 0 if node.op not in PAST else 1 if is_step else node.bound if node.op in UNBOUNDED else period
        delays.append(own + max((delays[operand] for operand in node.operands), default=0))
    return delays[-1]


def _apply(node: Node, left: Row, right: Row, loop: int | None) -> Row:
    op, bound = UNBOUNDED.get(node.op, node.op), node.bound if node.op in UNBOUNDED else None
    if op in _DUALS:
        return TRUE - _temporal(_DUALS[op], bound, TRUE - left, TRUE - right, loop)
    match op:
        case Op.NOT:
            return TRUE - left
        case Op.AND:
            return np.minimum(left, right)
        case Op.OR:
            return np.maximum(left, right)
        case Op.IMPLIES:
            return np.maximum(TRUE - left, right)
        case Op.XOR | Op.IFF:
            same = np.maximum(np.minimum(left, right), TRUE - np.maximum(left, right))
            return same if op is Op.IFF else TRUE - same
        case Op.ALL_PATHS:
            return np.minimum(left, OPEN)
        case Op.SOME_PATH:
            return np.maximum(left, OPEN)
    return _temporal(op, bound, left, right, loop)


def _temporal(op: Op, bound: int | None, left: Row, right: Row, loop: int | None) -> Row:
    if op is Op.NEXT:
        return np.append(left[1:], np.uint8(OPEN) if loop is None else left[loop])
    if op is Op.YESTERDAY:
        return np.append(np.uint8(FALSE), left[:-1])
    if op in (Op.EVENTUALLY, Op.ONCE):
        left = np.full_like(right, TRUE)
    elif op is Op.STRONG_RELEASE:
        left, right = right, np.minimum(left, right)
    if op in (Op.ONCE, Op.SINCE):
        return _until(left[::-1], right[::-1], bound, FALSE)[::-1]
    if loop is None:
        return _until(left, right, bound, OPEN)
    return _until(np.append(left, left[loop:]), np.append(right, right[loop:]), bound, FALSE)[: len(left)]


def _until(guard: Row, goal: Row, bound: int | None, beyond: int) -> Row:
    """An until is settled by the nearest position that meets its goal or breaks its guard."""
    guard, goal = np.append(guard, np.uint8(FALSE)), np.append(goal, np.uint8(beyond))
    positions, value = np.arange(len(goal)), np.zeros(len(goal), np.uint8)
    for level in (OPEN, TRUE):
        settling = np.where((goal >= level) | (guard < level), positions, len(goal))
        nearest = np.minimum.accumulate(settling[::-1])[::-1]
        value += (goal[nearest] >= level) & (bound is None or nearest - positions <= bound)
    return value[:-1]
