"""The signs under which subformulas stand once negations are pushed inwards."""

from __future__ import annotations

from riata.logic.formula import QUANTIFIERS, Formula, Node, Op, temporal_nodes

Signed = tuple[int, bool]
"""A node, and whether it stands plain or negated."""

DUALS = {Op.AND: Op.OR, Op.UNTIL: Op.RELEASE, Op.WEAK_UNTIL: Op.STRONG_RELEASE, Op.EVENTUALLY: Op.ALWAYS}
DUALS |= {Op.YESTERDAY: Op.WEAK_YESTERDAY, Op.ONCE: Op.HISTORICALLY, Op.SINCE: Op.TRIGGERED}
DUALS |= {dual: op for op, dual in DUALS.items()} | {Op.NEXT: Op.NEXT}
_FOR_EVER = {(Op.ALWAYS, True), (Op.WEAK_UNTIL, True), (Op.RELEASE, True)}
_FOR_EVER |= {(Op.EVENTUALLY, False), (Op.UNTIL, False), (Op.STRONG_RELEASE, False)}


def signed_operands(node: Node, positive: bool) -> list[Signed]:
    """The operands as they stand in negation normal form."""
    if node.op in (Op.XOR, Op.IFF):
        return [(operand, sign) for operand in node.operands for sign in (True, False)]
    flipped = node.op in (Op.NOT, Op.IMPLIES)
    return [(operand, positive != (flipped and place == 0)) for place, operand in enumerate(node.operands)]


def polarities(formula: Formula, positive: bool = True) -> list[Signed]:
    """Each node with each sign that it has, operands first. Propositions are not opened."""
    temporal, found = temporal_nodes(formula), {(formula.root, positive)}
    for number in reversed(range(formula.length)):
        for sign in (True, False):
            if temporal[number] and (number, sign) in found:
                found.update(signed_operands(formula.nodes[number], sign))
    return sorted(found)


def is_conjunction(op: Op, positive: bool) -> bool:
    """For `&`, `|` and `->`."""
    return (op is Op.AND) == positive


def quantifiers(formula: Formula) -> set[Op]:
    """Which of A and E occur in negation normal form."""
    signed = ((formula.nodes[number].op, positive) for number, positive in polarities(formula))
    return {QUANTIFIERS[(op is Op.ALL_PATHS) != positive] for op, positive in signed if op in QUANTIFIERS}


def is_safety(formula: Formula) -> bool:
    """Whether its form shows that a finite prefix of every violating run refutes it (Sistla 1994)."""
    return not any((formula.nodes[node].op, sign) in _FOR_EVER for node, sign in polarities(formula, False))
