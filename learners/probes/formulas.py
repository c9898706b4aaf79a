"""Measures of a formula's shape."""

from __future__ import annotations

from riata.learners.probes.measures import FormulaMeasures, log, share
from riata.logic.formula import TEMPORAL, UNBOUNDED, Formula, Op
from riata.logic.polarity import DUALS, Signed, is_conjunction, polarities, signed_operands
from riata.runtime.deadline import polling

_EVENTUAL = (Op.EVENTUALLY, Op.UNTIL, Op.STRONG_RELEASE)
_LASTING = tuple(DUALS[op] for op in _EVENTUAL)
_LONGEST = 50_000
"""A longer formula is only counted."""


def measure_formula(formula: Formula) -> FormulaMeasures:
    counted = FormulaMeasures(length=log(formula.length))
    if formula.length > _LONGEST:
        return counted
    nodes, depths = formula.nodes, list[int]()
    for node in polling(nodes):
        depths.append((node.op in TEMPORAL) + max((depths[each] for each in node.operands), default=0))
    signed = [(nodes[number].op, sign) for number, sign in polarities(formula, positive=False)]
    plain = [(UNBOUNDED.get(op, op), sign) for op, sign in signed if op in TEMPORAL]
    ops = [op if sign else DUALS[op] for op, sign in plain]
    return counted._replace(
        temporal_depth=log(depths[-1]),
        conjuncts=log(_conjuncts(formula)),
        eventualities=share(sum(op in _EVENTUAL for op in ops), len(ops)),
        invariances=share(sum(op in _LASTING for op in ops), len(ops)),
    )


def _conjuncts(formula: Formula) -> int:
    """Of its negation."""
    pending, seen, found = [(formula.root, False)], set[Signed](), 0
    while pending:
        number, sign = pending.pop()
        node = formula.nodes[number]
        if node.op is Op.NOT or (node.op in (Op.AND, Op.OR, Op.IMPLIES) and is_conjunction(node.op, sign)):
            fresh = set(signed_operands(node, sign)) - seen
            seen |= fresh
            pending += fresh
        else:
            found += 1
    return found
