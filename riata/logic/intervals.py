"""What an interval of steps means, for every grammar that has one.

`a U[l,u] b` holds when b holds at some step from l to u, and a at every step before that one, counted from
now. That is the until of metric temporal logic, and of PRISM and NuSMV. The other operators are its special
cases, its duals and its mirror images in the past.
"""

from __future__ import annotations

from collections.abc import Sequence

from riata.logic.formula import PAST, UNBOUNDED, Counted, Formula, FormulaBuilder, Node, Op
from riata.logic.unrolling import STEPS

SINGLE_STEPS = (Op.NEXT, Op.YESTERDAY, Op.WEAK_YESTERDAY)
"""These take one number, as in `X[3]`."""
FROM_NOW = (Op.WEAK_UNTIL, Op.STRONG_RELEASE)
"""These take an upper bound only, since their usual definitions disagree on what a lower one means."""

_BOUNDED = {op: bounded for bounded, op in UNBOUNDED.items()}
_DUALS = {Op.RELEASE: Op.UNTIL, Op.TRIGGERED: Op.SINCE, Op.WEAK_UNTIL: Op.STRONG_RELEASE}
_OTHER_QUANTIFIER = {None: None, Op.ALL_PATHS: Op.SOME_PATH, Op.SOME_PATH: Op.ALL_PATHS}


def interval_of(node: Node | Counted) -> tuple[int, int | None]:
    """The nearest and the farthest step that a temporal operator speaks of. None stands for no end."""
    if isinstance(node, Counted):
        return node.low, node.high
    return (1, 1) if node.op in SINGLE_STEPS else (0, node.bound if node.op in UNBOUNDED else None)


def add_counted(
    builder: FormulaBuilder,
    op: Op,
    operands: Sequence[int],
    low: int,
    high: int | None,
    quantifier: Op | None = None,
) -> int:
    """Add `op[low, high]` as `low` single steps over a bounded operator, and return its node.

    `op` is an operator without a bound, and `high` is None for an interval without an end. In CTL the
    `quantifier` is part of what is added.
    """
    made = _written_out(builder, op, operands, low, high, quantifier)
    is_plain = low < 2 if op in SINGLE_STEPS else low == 0 and (high is None or op in _BOUNDED)
    if not is_plain:
        builder.counted.setdefault(made, Counted(op, tuple(operands), low, high, quantifier))
    return made


def _written_out(
    builder: FormulaBuilder,
    op: Op,
    operands: Sequence[int],
    low: int,
    high: int | None,
    quantifier: Op | None,
) -> int:
    def add(op: Op, left: int, right: int = -1, bound: int = 0) -> int:
        path = builder.add(op, left, right, bound)
        return builder.add(quantifier, path) if quantifier else path

    left, right, *_ = *operands, -1
    if op in SINGLE_STEPS:
        made = left
    elif high is None:
        made = add(op, left, right)
    elif op in _DUALS:
        negated = [builder.add(Op.NOT, operand) for operand in operands]
        dual = _written_out(builder, _DUALS[op], negated, 0, high - low, _OTHER_QUANTIFIER[quantifier])
        made = builder.add(Op.NOT, dual)
    elif op is Op.STRONG_RELEASE:
        made = add(Op.BOUNDED_UNTIL, right, builder.add(Op.AND, left, right), high)
    else:
        made = add(_BOUNDED[op], left, right, high - low)
    for _ in range(low):
        made = add(STEPS.get(op, op), made)
        if right >= 0:
            made = builder.add(Op.OR if op in _DUALS else Op.AND, left, made)
    return made


def with_step_counter(formula: Formula) -> Formula:
    """A whole formula `a U>=l b`, or its kin, as `a U (b & late)`, where a past operator counts the steps.

    That takes one counter, where state splitting would refine the chain once for each of the l steps.
    """
    top = formula.counted.get(formula.root)
    if top is None or top.high is not None or top.op in PAST or top.quantifier:
        return formula
    builder = FormulaBuilder()
    *left, right = (builder.include(formula.subformula(operand)) for operand in top.operands)
    first = builder.add(Op.WEAK_YESTERDAY, builder.constant(False))
    late = builder.add(Op.NOT, builder.add(Op.BOUNDED_ONCE, first, bound=top.low - 1))
    goal = builder.add(Op.AND if top.op in (Op.EVENTUALLY, Op.UNTIL) else Op.IMPLIES, late, right)
    return builder.build(builder.add(top.op, left[0], goal) if left else builder.add(top.op, goal))
