"""A safety formula read on only some positions of a run, as sampling by a clock is in PSL.

Where those positions run out, nothing more is asked (Eisner and others 2003), so the result is a safety
formula too.
"""

from __future__ import annotations

from riata.logic.formula import Formula, FormulaBuilder, Op, temporal_nodes
from riata.logic.polarity import Signed, polarities, signed_operands


def projected(formula: Formula, atom: str) -> Formula:
    """The claim that the positions at which the atom is true, taken alone, satisfy the formula.

    The formula is safety by its form, and has only connectives other than `xor`, and X, F, G, U and W.
    """
    builder, temporal = FormulaBuilder(), temporal_nodes(formula)
    add, copies, visible = builder.add, builder.copies(formula), builder.atom(atom)

    def at_first_visible(node: int, positive: bool) -> int:
        return add(Op.WEAK_UNTIL if positive else Op.UNTIL, add(Op.NOT, visible), add(Op.AND, visible, node))

    made: dict[Signed, int] = {}
    for number, positive in polarities(formula):
        node = formula.nodes[number]
        operands = [made[signed] for signed in signed_operands(node, positive)] if temporal[number] else []
        if not operands:
            result = copies[number]
        elif node.op is Op.NEXT:
            result = add(Op.NEXT, at_first_visible(operands[0], positive))
        elif node.op in (Op.ALWAYS, Op.EVENTUALLY):
            result = add(node.op, add(Op.IMPLIES if node.op is Op.ALWAYS else Op.AND, visible, operands[0]))
        elif node.op in (Op.UNTIL, Op.WEAK_UNTIL):
            result = add(node.op, add(Op.IMPLIES, visible, operands[0]), add(Op.AND, visible, operands[1]))
        elif node.op is Op.IFF:
            ways = (node.left, node.right), (node.right, node.left)
            result = add(
                Op.AND, *(add(Op.IMPLIES, made[p, not positive], made[q, positive]) for p, q in ways)
            )
        else:
            result = add(node.op, *operands)
        made[number, positive] = result
    return builder.build(at_first_visible(made[formula.root, True], True))
