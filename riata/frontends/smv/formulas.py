"""The temporal part of a specification as a `Formula`, whose atoms are the largest expressions under it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from riata.frontends.smv import limits
from riata.frontends.smv.elaboration import Elaborator
from riata.frontends.smv.hierarchy import Instance
from riata.frontends.smv.lexer import text_of
from riata.frontends.smv.syntax import CONNECTIVES, CTL_OPERATORS, TEMPORAL_OPERATORS, UNWRITTEN, Node
from riata.logic.formula import Formula, FormulaBuilder, Op, TermAtom
from riata.logic.intervals import add_counted
from riata.system.terms import FALSE, TRUE
from riata.system.types import BOOLEAN

OPS = {"!": Op.NOT, "&": Op.AND, "|": Op.OR, "xor": Op.XOR, "->": Op.IMPLIES, "<->": Op.IFF, "xnor": Op.IFF}
OPS |= {"X": Op.NEXT, "F": Op.EVENTUALLY, "G": Op.ALWAYS, "U": Op.UNTIL, "V": Op.RELEASE}
OPS |= {"Y": Op.YESTERDAY, "Z": Op.WEAK_YESTERDAY, "O": Op.ONCE, "H": Op.HISTORICALLY}
OPS |= {"S": Op.SINCE, "T": Op.TRIGGERED, "A": Op.ALL_PATHS, "E": Op.SOME_PATH}
OPS |= {"W": Op.WEAK_UNTIL, "R": Op.RELEASE, "M": Op.STRONG_RELEASE}
OPS |= {"not": Op.NOT, "and": Op.AND, "or": Op.OR}
_ABOVE_ATOMS = TEMPORAL_OPERATORS | UNWRITTEN


def logical_parts(node: Node) -> Iterator[Node]:
    """The connectives, the temporal operators and the expressions under them, each before its operands."""
    pending = [node]
    while pending:
        part = pending.pop()
        yield part
        if part.op in CONNECTIVES or part.op in _ABOVE_ATOMS:
            pending += reversed(part.args)


def temporal_parts(parts: list[Node]) -> set[Node]:
    """Those of the logical parts that have a temporal operator in them."""
    temporal: set[Node] = set()
    for part in reversed(parts):
        if part.op in _ABOVE_ATOMS or not temporal.isdisjoint(part.args):
            temporal.add(part)
    return temporal


def formula_of(elaborator: Elaborator, scope: Instance, parts: list[Node], temporal: set[Node]) -> Formula:
    builder, copies = FormulaBuilder(), dict[Node, int]()
    holders = {operand: part for part in temporal for operand in part.args}
    for part in parts:  # atoms are numbered, and their errors found, from left to right
        if part not in temporal and (part in holders or part is parts[0]):
            term = elaborator.term(part, scope)
            if (type := elaborator.terms[term].type) != BOOLEAN:
                raise part.error(f"{_written(holders[part])} takes a boolean, not {type}")
            atom = TermAtom(unbracketed(text_of(part)), term)
            copies[part] = builder.constant(term == TRUE) if term in (FALSE, TRUE) else builder.atom(atom)
    for part in reversed(parts):
        if part in temporal:
            copies[part] = add_operator(builder, part, [copies[operand] for operand in part.args])
    return builder.build(copies[parts[0]])


def add_operator(builder: FormulaBuilder, part: Node, operands: list[int]) -> int:
    is_ctl = part.op in CTL_OPERATORS
    op, quantifier = (OPS[part.op[-1]], OPS[part.op[0]]) if is_ctl else (OPS[part.op], None)
    if part.value:
        low, high = part.value
        made = add_counted(builder, op, operands, low, high, quantifier)
    else:
        made = builder.add(op, *operands)
        made = builder.add(quantifier, made) if quantifier else made
    if len(builder.nodes) > limits.TERMS:
        raise part.error(f"the formula expands to more than the limit of {limits.TERMS:,} operators")
    return made


def _written(operator: Node) -> str:
    """As the text has it: PSL's `always` for G."""
    word = re.compile(r"\w+").match(operator.source.text, operator.at)
    return word[0] if word else operator.op


def unbracketed(text: str) -> str:
    return text[1:-1].strip() if text.startswith("(") and text.find(")") == len(text) - 1 else text
