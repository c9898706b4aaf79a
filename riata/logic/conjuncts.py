"""A formula as a conjunction of smaller ones, found by pushing `!`, `G`, `AG` and `X` through its top."""

from __future__ import annotations

from riata.logic.formula import Formula, FormulaBuilder, Op

_DEEPEST_CONTEXT = 8
_CONJUNCTIONS = {
    (Op.AND, True): (True, True),
    (Op.OR, False): (False, False),
    (Op.IMPLIES, False): (True, False),
}
_DISTRIBUTING = {
    (Op.ALWAYS, True): Op.ALWAYS,
    (Op.EVENTUALLY, False): Op.ALWAYS,
    (Op.NEXT, True): Op.NEXT,
    (Op.NEXT, False): Op.NEXT,
}
_EVERYWHERE = ((Op.ALL_PATHS, Op.ALWAYS, True), (Op.SOME_PATH, Op.EVENTUALLY, False))


def conjuncts(formula: Formula) -> list[Formula]:
    """Distinct formulas whose conjunction is equivalent to this one: `G(a & b)` gives `G a` and `G b`."""
    builder = FormulaBuilder()
    pending: list[tuple[int, bool, tuple[Op, ...]]] = [(builder.include(formula), True, ())]
    seen = set()
    parts = []
    while pending:
        number, positive, context = item = pending.pop()
        if item in seen:
            continue
        seen.add(item)
        node = builder.nodes[number]
        if node.op is Op.NOT:
            pending.append((node.left, not positive, context))
        elif signs := _CONJUNCTIONS.get((node.op, positive)):
            pending += [(node.right, signs[1], context), (node.left, signs[0], context)]
        elif node.operands and (node.op, builder.nodes[node.left].op, positive) in _EVERYWHERE:
            pending.append((builder.nodes[node.left].left, positive, (Op.ALWAYS, Op.ALL_PATHS)))
        elif (outer := _DISTRIBUTING.get((node.op, positive))) and len(context) < _DEEPEST_CONTEXT:
            repeats = outer is Op.ALWAYS and context[:1] == (outer,)
            pending.append((node.left, positive, context if repeats else (outer, *context)))
        else:
            part = number if positive else builder.add(Op.NOT, number)
            for op in context:
                part = builder.add(op, part)
            parts.append(builder.build(part))
    return parts
