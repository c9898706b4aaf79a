"""Specifications in linear time: the part of CTL that LTL shares, conjuncts, and polarities."""

from __future__ import annotations

from collections.abc import Sequence

from riata.errors import LimitReached
from riata.frontends.smv.specifications import Specification
from riata.frontends.smv.syntax import CTL_OPERATORS
from riata.system.terms import TEMPORAL, Term, Terms, skeleton

Signed = tuple[int, bool]
"""A term, and whether it stands plain or negated."""


def signed_operands(term: Term, positive: bool) -> list[Signed]:
    """The operands as they stand in negation normal form."""
    if term.op in ("xor", "xnor", "<->"):
        return [(operand, sign) for operand in term.args for sign in (True, False)]
    flipped = term.op in ("!", "->")
    return [(operand, positive != (flipped and place == 0)) for place, operand in enumerate(term.args)]


def polarities(terms: Sequence[Term], formula: int, positive: bool = True) -> list[Signed]:
    """The temporal parts and atoms with each sign that they have, operands first."""
    found = {(formula, positive)}
    for number in reversed(skeleton(terms, formula)):
        for sign in (True, False):
            if (number, sign) in found and terms[number].uses & TEMPORAL:
                found.update(signed_operands(terms[number], sign))
    return sorted(found)


def quantifiers(terms: Sequence[Term], formula: int) -> set[str]:
    """Which of A and E occur once negations are pushed to the atoms."""
    signed = ((terms[number].op, positive) for number, positive in polarities(terms, formula))
    return {"A" if (op[0] == "A") == positive else "E" for op, positive in signed if op in CTL_OPERATORS}


def is_conjunction(op: str, positive: bool) -> bool:
    """For `&`, `|` and `->`."""
    return (op == "&") == positive


def conjuncts(terms: Terms, formula: int, always: str) -> list[int]:
    """Parts that all hold just when the formula does. `always` is G or AG, which distributes over `&`."""
    parts: dict[int, None] = {}
    pending, seen = [(formula, False)], set()
    while pending:
        if (entry := pending.pop()) in seen:
            continue
        seen.add(entry)
        number, under = entry
        term = terms[number]
        if term.op == always or (term.op == "&" and term.uses & TEMPORAL):
            pending += [(operand, under or term.op == always) for operand in reversed(term.args)]
        else:
            parts[terms.logic(always, number) if under else number] = None
    return list(parts)


def invariant_of(terms: Sequence[Term], formula: int) -> int | None:
    """The `p` of `G p` or `AG p`, if it has no temporal operator."""
    term = terms[formula]
    return term.args[0] if term.op in ("G", "AG") and not terms[term.args[0]].uses & TEMPORAL else None


def ctl_as_ltl(terms: Terms, formula: int) -> int | None:
    """An equivalent LTL formula, for CTL in a simple part of the common fragment (Maidl 2000)."""
    linear: dict[Signed, int] = {}
    for number, positive in polarities(terms, formula):
        term = terms[number]
        if not term.uses & TEMPORAL:
            linear[number, positive] = number if positive else terms.negation(number)
            continue
        operands = [linear[signed] for signed in signed_operands(term, positive)]
        temporal = sum(bool(terms[operand].uses & TEMPORAL) for operand in term.args)
        if term.op == "!":
            op = None
        elif term.op in ("&", "|", "->"):
            op = "&" if is_conjunction(term.op, positive) else "|"
        elif term.op[0] == ("A" if positive else "E"):
            op = term.op[1] if positive else {"X": "X", "F": "G", "G": "F", "U": "V"}[term.op[1]]
        else:
            return None
        if temporal > (op == "|") and op in ("|", "F", "U", "V"):
            return None
        linear[number, positive] = terms.logic(op, *operands) if op else operands[0]
    return linear[formula, True]


def as_ltl(terms: Terms, specification: Specification) -> int:
    """The specification as a formula about paths, or `LimitReached` if it is none."""
    if specification.term is None:
        raise LimitReached(f"Riata does not check {specification.logic}")
    if specification.logic != "CTL":
        return specification.term if specification.logic == "LTL" else terms.logic("G", specification.term)
    if (formula := ctl_as_ltl(terms, specification.term)) is None:
        raise LimitReached("this CTL formula is not one about single paths; use --engine bdd")
    return formula
