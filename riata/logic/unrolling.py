"""Bounded operators written out step by step, for engines that know only the unbounded ones."""

from __future__ import annotations

from riata import limits
from riata.errors import LimitReached
from riata.kernels.operators import BOUND
from riata.logic.formula import QUANTIFIERS, UNBOUNDED, Formula, FormulaBuilder, Node, Op, uses

STEPS = {Op.ONCE: Op.YESTERDAY, Op.SINCE: Op.YESTERDAY, Op.HISTORICALLY: Op.WEAK_YESTERDAY}
STEPS |= {Op.TRIGGERED: Op.WEAK_YESTERDAY} | dict.fromkeys(
    (Op.EVENTUALLY, Op.ALWAYS, Op.UNTIL, Op.RELEASE), Op.NEXT
)
"""The one-step operator in each operator's expansion law."""


def unroll_bounds(formula: Formula) -> Formula:
    """The formula without bounds: `F<=2 p` becomes `p | X(p | X p)`, and in CTL each X has its A or E."""
    if not uses(formula, UNBOUNDED):
        return formula
    if 3 * int(formula.array[:, BOUND].sum()) > limits.UNROLLED_LENGTH:
        raise LimitReached(f"the bounds unroll to more than {limits.UNROLLED_LENGTH:,} operators")
    builder, is_ctl = FormulaBuilder(), uses(formula, QUANTIFIERS)
    copies: list[int] = []
    for node in formula.nodes:
        if node.op in QUANTIFIERS and formula.nodes[node.left].op in UNBOUNDED:
            copies.append(_unrolled(builder, formula.nodes[node.left], copies, node.op))
        elif node.op in UNBOUNDED:
            copies.append(-1 if is_ctl else _unrolled(builder, node, copies, None))
        else:
            copies.append(builder.copy_node(formula, node, copies))
    return builder.build(copies[-1])


def _unrolled(builder: FormulaBuilder, node: Node, copies: list[int], quantifier: Op | None) -> int:
    op = UNBOUNDED[node.op]
    unrolled = now = copies[node.operands[-1]]
    for _ in range(node.bound):
        step = builder.add(STEPS[op], unrolled)
        if quantifier:
            step = builder.add(quantifier, step)
        if len(node.operands) == 2:
            step = builder.add(Op.AND, copies[node.left], step)
        unrolled = builder.add(Op.AND if op in (Op.ALWAYS, Op.HISTORICALLY) else Op.OR, now, step)
    return unrolled
