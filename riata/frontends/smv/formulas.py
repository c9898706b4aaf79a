"""The temporal part of a specification as a `Formula`, whose atoms are the largest expressions under it."""

from __future__ import annotations

from collections.abc import Iterator

from riata.frontends.smv import limits
from riata.frontends.smv.elaboration import Elaborator
from riata.frontends.smv.hierarchy import Instance
from riata.frontends.smv.lexer import text_of
from riata.frontends.smv.syntax import CONNECTIVES, CTL_OPERATORS, TEMPORAL_OPERATORS, Node
from riata.logic.formula import UNBOUNDED, Formula, FormulaBuilder, Op, TermAtom
from riata.logic.unrolling import STEPS
from riata.system.terms import FALSE, TRUE
from riata.system.types import BOOLEAN

_OPS = {"!": Op.NOT, "&": Op.AND, "|": Op.OR, "xor": Op.XOR, "->": Op.IMPLIES, "<->": Op.IFF, "xnor": Op.IFF}
_OPS |= {"X": Op.NEXT, "F": Op.EVENTUALLY, "G": Op.ALWAYS, "U": Op.UNTIL, "V": Op.RELEASE}
_OPS |= {"Y": Op.YESTERDAY, "Z": Op.WEAK_YESTERDAY, "O": Op.ONCE, "H": Op.HISTORICALLY}
_OPS |= {"S": Op.SINCE, "T": Op.TRIGGERED, "A": Op.ALL_PATHS, "E": Op.SOME_PATH}
_BOUNDED = {op: bounded for bounded, op in UNBOUNDED.items()}
_DUALS = {Op.RELEASE: Op.BOUNDED_UNTIL, Op.TRIGGERED: Op.BOUNDED_SINCE}


def logical_parts(node: Node) -> Iterator[Node]:
    """The connectives, the temporal operators and the expressions under them, each before its operands."""
    pending = [node]
    while pending:
        part = pending.pop()
        yield part
        if part.op in CONNECTIVES or part.op in TEMPORAL_OPERATORS:
            pending += reversed(part.args)


def temporal_parts(parts: list[Node]) -> set[Node]:
    """Those of the logical parts that have a temporal operator in them."""
    temporal: set[Node] = set()
    for part in reversed(parts):
        if part.op in TEMPORAL_OPERATORS or not temporal.isdisjoint(part.args):
            temporal.add(part)
    return temporal


def formula_of(elaborator: Elaborator, scope: Instance, parts: list[Node], temporal: set[Node]) -> Formula:
    builder, copies = FormulaBuilder(), dict[Node, int]()
    holders = {operand: part for part in temporal for operand in part.args}
    for part in parts:  # atoms are numbered, and their errors found, from left to right
        if part not in temporal and (part in holders or part is parts[0]):
            term = elaborator.term(part, scope)
            if (type := elaborator.terms[term].type) != BOOLEAN:
                raise part.error(f"{holders[part].op} takes a boolean, not {type}")
            atom = TermAtom(_unbracketed(text_of(part)), term)
            copies[part] = builder.constant(term == TRUE) if term in (FALSE, TRUE) else builder.atom(atom)
    for part in reversed(parts):
        if part in temporal:
            copies[part] = _operator(builder, part, [copies[operand] for operand in part.args])
    return builder.build(copies[parts[0]])


def _operator(builder: FormulaBuilder, part: Node, operands: list[int]) -> int:
    """As in NuSMV, `a U [1,3] b` is `a & X (a U<=2 b)`: the left operand holds from the first step."""
    is_ctl = part.op in CTL_OPERATORS
    op, (low, high) = _OPS[part.op[-1] if is_ctl else part.op], part.value or (0, None)

    def add(op: Op, *operands: int, bound: int = 0) -> int:
        path = builder.add(op, operands[0], operands[1] if operands[1:] else -1, bound)
        return builder.add(_OPS[part.op[0]], path) if is_ctl else path

    if high is None:
        made = add(op, *operands)
    elif op in _DUALS:
        negated = (builder.add(Op.NOT, operand) for operand in operands)
        made = builder.add(Op.NOT, add(_DUALS[op], *negated, bound=high - low))
    else:
        made = add(_BOUNDED[op], *operands, bound=high - low)
    for _ in range(low):
        made = add(STEPS[op], made)
        if len(operands) == 2:
            made = builder.add(Op.OR if op in _DUALS else Op.AND, operands[0], made)
    if len(builder.nodes) > limits.TERMS:
        raise part.error(f"the formula expands to more than the limit of {limits.TERMS:,} operators")
    return made


def _unbracketed(text: str) -> str:
    return text[1:-1].strip() if text.startswith("(") and text.find(")") == len(text) - 1 else text
