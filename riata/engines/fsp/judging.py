"""Whether a trace, as the user will read it, refutes an assert. This shares no code with the searches."""

from __future__ import annotations

from riata.errors import InternalError
from riata.evidence.lassos import holds_on_lasso
from riata.frontends.fsp.properties import Assertion
from riata.kernels.compilation import Array
from riata.logic.formula import Formula, Op
from riata.results import Counterexample

_FALSE, _OPEN, _TRUE = -1, 0, 1


def require_refutation(prop: Assertion, trace: Counterexample) -> None:
    word = prop.word(trace.steps)
    if trace.loop is None:
        refuted = _truth_on_prefix(prop.formula, word) == _FALSE
    else:
        refuted = not holds_on_lasso(prop.formula, word, trace.loop)
    if not refuted:
        raise InternalError("a trace did not refute the formula")


def _truth_on_prefix(formula: Formula, word: Array) -> int:
    """The formula's value in Kleene's logic, where all that follows the word is open."""
    later = [_OPEN] * formula.length
    for letter in word[::-1].tolist():
        now: list[int] = []
        for number, node in enumerate(formula.nodes):
            operands = [now[operand] for operand in node.operands]
            if node.op is Op.ATOM:
                now.append(_TRUE if letter[node.left] else _FALSE)
            else:
                now.append(
                    later[node.left] if node.op is Op.NEXT else _value(node.op, later[number], *operands)
                )
        later = now
    return later[-1]


def _value(op: Op, later: int, left: int = _OPEN, right: int = _OPEN) -> int:
    match op:
        case Op.TRUE | Op.FALSE:
            return _TRUE if op is Op.TRUE else _FALSE
        case Op.NOT:
            return -left
        case Op.AND | Op.ALWAYS:
            return min(left, right if op is Op.AND else later)
        case Op.OR | Op.EVENTUALLY:
            return max(left, right if op is Op.OR else later)
        case Op.IMPLIES:
            return max(-left, right)
        case Op.IFF:
            return left * right
    return max(right, min(left, later))
