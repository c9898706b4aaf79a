"""Which subformulas a counterexample must make true, and which false."""

from __future__ import annotations

from riata.logic.formula import Formula, Op

Goal = tuple[int, bool]
"""A node of a formula, and the truth value that is wanted of it."""

_TEMPORAL = (Op.NEXT, Op.EVENTUALLY, Op.ALWAYS, Op.UNTIL, Op.WEAK_UNTIL)
_FOR_EVER = ((Op.ALWAYS, True), (Op.WEAK_UNTIL, True), (Op.EVENTUALLY, False), (Op.UNTIL, False))


def temporal_nodes(formula: Formula) -> list[bool]:
    """For each node, whether it has a temporal operator in it."""
    temporal: list[bool] = []
    for node in formula.nodes:
        temporal.append(node.op in _TEMPORAL or any(temporal[operand] for operand in node.operands))
    return temporal


def refutation_goals(formula: Formula) -> list[Goal]:
    """The goals that making the formula false can lead to, operands first. Propositions are not opened."""
    temporal, goals = temporal_nodes(formula), {(formula.root, False)}
    for number in reversed(range(len(temporal))):
        op, operands = formula.nodes[number].op, formula.nodes[number].operands
        for wanted in (False, True):
            if temporal[number] and (number, wanted) in goals:
                signs = (wanted != (op in (Op.NOT, Op.IMPLIES)), wanted)
                goals.update(zip(operands, signs, strict=False))
                if op is Op.IFF:
                    goals.update((operand, not wanted) for operand in operands)
    return sorted(goals)


def is_safety(formula: Formula) -> bool:
    """Whether its form shows that a finite prefix of every violating run refutes it (Sistla 1994)."""
    return not any(
        (formula.nodes[node].op, wanted) in _FOR_EVER for node, wanted in refutation_goals(formula)
    )
