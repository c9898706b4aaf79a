"""The terms of a formula's atoms, and of its other subformulas that have no temporal operator."""

from __future__ import annotations

from collections.abc import Sequence

from riata.logic.formula import Formula, FormulaBuilder, Op, TermAtom
from riata.system.terms import FALSE, TRUE, Terms

_CONNECTIVES = {Op.NOT: "!", Op.AND: "&", Op.OR: "|", Op.XOR: "xor", Op.IMPLIES: "->", Op.IFF: "<->"}


def atom_terms(formula: Formula) -> list[int]:
    terms = [atom.term for atom in formula.atoms if isinstance(atom, TermAtom)]
    assert len(terms) == len(formula.atoms)
    return terms


def with_atom_terms(formula: Formula, terms: Sequence[int]) -> Formula:
    """The same formula, with these terms for its atoms."""
    return Formula(formula.array, tuple(map(TermAtom, formula.atoms, terms)))


def negated_atom(text: str, term: int) -> Formula:
    builder = FormulaBuilder()
    return builder.build(builder.add(Op.NOT, builder.atom(TermAtom(text, term))))


def propositions(formula: Formula, terms: Terms) -> dict[int, int]:
    """By node."""
    atoms, found = atom_terms(formula), dict[int, int]()
    for number, node in enumerate(formula.nodes):
        if not node.operands:
            found[number] = atoms[node.left] if node.op is Op.ATOM else TRUE if node.op is Op.TRUE else FALSE
        elif node.op in _CONNECTIVES and all(operand in found for operand in node.operands):
            found[number] = terms.logic(_CONNECTIVES[node.op], *(found[operand] for operand in node.operands))
    return found
