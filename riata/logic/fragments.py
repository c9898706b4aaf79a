"""Formulas that say something simpler than their logic allows: an invariant, LTL, or nothing at all."""

from __future__ import annotations

from riata.logic.conjuncts import conjuncts
from riata.logic.formula import QUANTIFIERS, Formula, FormulaBuilder, Op, applied, temporal_nodes
from riata.logic.polarity import Signed, is_conjunction, polarities, signed_operands
from riata.logic.unrolling import unroll_bounds

_DISTRIBUTING = {(op, True): op for op in (Op.NEXT, Op.ALWAYS, Op.BOUNDED_ALWAYS)}
_DISTRIBUTING |= {(Op.NEXT, False): Op.NEXT, (Op.EVENTUALLY, False): Op.ALWAYS}
_DISTRIBUTING |= {(Op.BOUNDED_EVENTUALLY, False): Op.BOUNDED_ALWAYS}
"""The operators that a universal quantifier passes through, by the sign under which they stand."""
_KEEPING_CONSTANTS = {*QUANTIFIERS, Op.NEXT, Op.EVENTUALLY, Op.ALWAYS, Op.ONCE, Op.HISTORICALLY}
_KEEPING_CONSTANTS |= {Op.UNTIL, Op.RELEASE, Op.SINCE, Op.TRIGGERED}
"""With a constant as its last operand, each of these is that constant."""


def under_always(formula: Formula) -> int | None:
    """The node of the `f` in `G f` or `AG f`."""
    node = formula.nodes[formula.root]
    node = formula.nodes[node.left] if node.op is Op.ALL_PATHS else node
    return node.left if node.op is Op.ALWAYS else None


def invariant_of(formula: Formula) -> int | None:
    """The node of the `p` in `G p` or `AG p`, if it has no temporal operator."""
    inner = under_always(formula)
    return None if inner is None or temporal_nodes(formula)[inner] else inner


def as_ltl(formula: Formula, logic: str) -> Formula | None:
    """The same property as a formula about paths, if it is one. An invariant's paths may end."""
    if logic == "CTL":
        return ctl_as_ltl(formula)
    return applied(Op.ALWAYS, formula) if logic == "INVAR" else formula


def is_linear(formula: Formula, logic: str) -> bool:
    """Whether an engine that looks at single paths can decide it."""
    return logic != "CTL" or is_true_by_form(formula) or ctl_as_ltl(unroll_bounds(formula)) is not None


def without_fairness(formula: Formula) -> tuple[list[Formula], Formula]:
    """Read LTL as `G F p & G F q & ... -> rest`. Returns the propositions and the rest."""
    recurring, others, builder = [], [], FormulaBuilder()
    for part in conjuncts(formula.negated()):
        if (condition := _recurring(part)) is not None:
            recurring.append(condition)
        else:
            others.append(builder.include(part))
    return recurring, builder.build(builder.join(Op.AND, others)).negated() if recurring else formula


def _recurring(formula: Formula) -> Formula | None:
    """The proposition `p` in `G F p`, or `!p` in `G !G p`."""
    if (inner := under_always(formula)) is None:
        return None
    is_negated = formula.nodes[inner].op is Op.NOT
    node = formula.nodes[formula.nodes[inner].left if is_negated else inner]
    if node.op is not (Op.ALWAYS if is_negated else Op.EVENTUALLY) or temporal_nodes(formula)[node.left]:
        return None
    return formula.subformula(node.left).negated() if is_negated else formula.subformula(node.left)


def ctl_as_ltl(formula: Formula) -> Formula | None:
    """An equivalent LTL formula, for CTL in a simple part of the common fragment (Maidl 2000)."""
    builder, temporal, nodes = FormulaBuilder(), temporal_nodes(formula), formula.nodes
    copies, linear = builder.copies(formula), dict[Signed, int]()
    for number, positive in polarities(formula):
        node = nodes[number]
        branching = sum(temporal[operand] for operand in node.operands)
        operands = [linear[signed] for signed in signed_operands(node, positive)] if branching else []
        if node.op in QUANTIFIERS and (node.op is Op.ALL_PATHS) != positive:
            return None
        if not branching:
            made = copies[number] if positive else builder.add(Op.NOT, copies[number])
        elif node.op is Op.NOT or node.op in QUANTIFIERS:
            made = operands[0]
        elif node.op in (Op.AND, Op.OR, Op.IMPLIES) and (is_conjunction(node.op, positive) or branching == 1):
            made = builder.add(Op.AND if is_conjunction(node.op, positive) else Op.OR, *operands)
        elif (node.op, positive) in _DISTRIBUTING:
            made = builder.add(_DISTRIBUTING[node.op, positive], operands[0], bound=node.bound)
        else:
            return None
        linear[number, positive] = made
    return builder.build(linear[formula.root, True])


def without_quantifiers(formula: Formula) -> Formula:
    """CTL read on one path. If the formula is universal, it implies that all paths meet the result."""
    builder, copies = FormulaBuilder(), list[int]()
    for node in formula.nodes:
        copies.append(
            copies[node.left] if node.op in QUANTIFIERS else builder.copy_node(formula, node, copies)
        )
    return builder.build(copies[-1])


def is_true_by_form(formula: Formula) -> bool:
    """Whether its constants alone make it true, as in `AG (EX TRUE | p)`.

    Formulas are read only on infinite paths, so there is always a next state.
    """
    values: list[bool | None] = []
    for node in formula.nodes:
        operands = [values[operand] for operand in node.operands]
        if node.op in (Op.NOT, Op.IMPLIES) and operands[0] is not None:
            operands[0] = not operands[0]
        if node.op in (Op.AND, Op.OR, Op.IMPLIES):
            settling = node.op is not Op.AND
            values.append(settling if settling in operands else None if None in operands else not settling)
        elif node.op is Op.NOT or node.op in _KEEPING_CONSTANTS:
            values.append(operands[-1])
        else:
            values.append({Op.TRUE: True, Op.FALSE: False}.get(node.op))
    return values[-1] is True
