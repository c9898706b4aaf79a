"""Simplifies a formula whose atoms are free, as they are when the question is its satisfiability.

The temporal rules are those of `rewriting`, over literals in place of sets of letters. An atom that occurs
with one sign only is fixed to that value, which loses no satisfiable formula, since every operator of the
normal form is monotone (Cimatti, Roveri, Schuppan and Tonetta 2007).
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from riata.logic.budget import Budget
from riata.logic.formula import PAST, Formula, Op
from riata.logic.rewriting import FALSE, TRUE, NormalForms, Term, rewrite
from riata.logic.unrolling import unroll_bounds

_MOST_ROUNDS = 8
_ONE_OPERAND = {(Op.SINCE, TRUE): Op.ONCE, (Op.TRIGGERED, FALSE): Op.HISTORICALLY}


class Simplified(NamedTuple):
    terms: list[Term]
    """Operands first, and the root last. The `letters` of an atom are FALSE, TRUE or a `literal`."""
    fixed: dict[int, bool]
    """By the number of an atom. A word of the terms satisfies the formula once these are put in."""


def literal(atom: int) -> int:
    """Its negation is one more."""
    return 2 * atom + 2


def atom_of(literal: int) -> int:
    return (literal >> 1) - 1


def simplified(formula: Formula, budget: Budget) -> Simplified:
    forms, plain, fixed = _LiteralForms(budget), unroll_bounds(formula), dict[int, bool]()
    numbers = {atom: number for number, atom in enumerate(formula.atoms)}
    root = rewrite(plain, [literal(numbers[atom]) for atom in plain.atoms], forms)
    for _ in range(_MOST_ROUNDS):
        used = forms.below(root)
        literals = {forms.terms[number].letters for number in used} - {FALSE, TRUE}
        pure = {each for each in literals if each ^ 1 not in literals}
        fixed |= {atom_of(each): not each & 1 for each in pure}
        root, earlier = forms.at_start(forms.rebuilt(used, pure)), root
        if root == earlier:
            break
    places = {number: place for place, number in enumerate(forms.below(root))}
    terms = (forms.terms[number] for number in places)
    renumbered = [term._replace(operands=tuple(places[each] for each in term.operands)) for term in terms]
    return Simplified(renumbered, fixed)


class _LiteralForms(NormalForms):
    """The alphabet is TRUE, so the complement of a literal's `letters` is its negation."""

    def __init__(self, budget: Budget) -> None:
        super().__init__(TRUE, budget)

    def below(self, root: int, through: tuple[Op, ...] = tuple(Op)) -> list[int]:
        found, opened = {root}, frozenset(through)
        for number in range(root, -1, -1):
            if number in found and self.terms[number].op in opened:
                found.update(self.terms[number].operands)
        return sorted(found)

    def rebuilt(self, used: list[int], true: set[int]) -> int:
        """The last of these terms with some literals true. Each rule gets another chance."""
        new: dict[int, int] = {}
        for number in used:
            op, operands, letters, *_ = self.terms[number]
            self._budget.work(1)
            if op is Op.ATOM:
                new[number] = TRUE if letters in true else number
            elif op in (Op.AND, Op.OR):
                new[number] = self.junction(op, [new[operand] for operand in operands])
            else:
                new[number] = self.temporal(op, *(new[operand] for operand in operands))
        return new[used[-1]]

    def at_start(self, root: int) -> int:
        """What the term says at the first step, which has no past."""
        new: dict[int, int] = {}
        for number in self.below(root, (Op.AND, Op.OR, *PAST)):
            op, operands, *_ = self.terms[number]
            if op in (Op.YESTERDAY, Op.WEAK_YESTERDAY):
                new[number] = FALSE if op is Op.YESTERDAY else TRUE
            elif op in (Op.AND, Op.OR):
                new[number] = self.junction(op, [new[operand] for operand in operands])
            else:
                new[number] = new[operands[-1]] if op in PAST else number
        return new[root]

    def temporal(self, op: Op, *operands: int) -> int:
        last = self.terms[operands[-1]]
        if op is Op.NEXT and last.op in (Op.YESTERDAY, Op.WEAK_YESTERDAY):
            return last.operands[0]
        if op not in PAST:
            return super().temporal(op, *operands)
        if op in (Op.YESTERDAY, Op.WEAK_YESTERDAY):
            is_same = operands[0] == (FALSE if op is Op.YESTERDAY else TRUE)
        elif len(operands) == 2 and (op, operands[0]) in _ONE_OPERAND:
            return self.temporal(_ONE_OPERAND[op, operands[0]], operands[1])
        elif len(operands) == 2:
            is_same = min(operands) <= TRUE or operands[0] == operands[1]
        else:
            is_same = operands[0] <= TRUE or last.op is op
        return operands[-1] if is_same else self._add(op, operands, False, False)

    def junction(self, op: Op, operands: Iterable[int]) -> int:
        """Operands that can share their outer operator do, as in `G a & G b` and `F G a & F G b`."""
        distributing, inner = (Op.ALWAYS, Op.EVENTUALLY) if op is Op.AND else (Op.EVENTUALLY, Op.ALWAYS)
        groups: dict[Op | None, list[int]] = {None: []}
        for part in self._flattened(op, operands):
            term = self.terms[part]
            lasts = term.op is inner and (term.universal if op is Op.AND else term.eventual)
            shares = lasts or term.op is distributing or (term.op, op) == (Op.NEXT, Op.OR)
            groups.setdefault(term.op if shares else None, []).append(part)
        parts = groups.pop(None)
        for outer, group in groups.items():
            assert outer is not None
            joined = self._plain_junction(op, [self.terms[part].operands[0] for part in group])
            parts.append(self.temporal(outer, joined))
        return self._plain_junction(op, parts)

    def _flattened(self, op: Op, operands: Iterable[int]) -> list[int]:
        neutral, absorbing = (TRUE, FALSE) if op is Op.AND else (FALSE, TRUE)
        parts: set[int] = set()
        for operand in operands:
            parts.update(self.terms[operand].operands if self.terms[operand].op is op else (operand,))
        parts.discard(neutral)
        literals = {self.terms[part].letters for part in parts} - {FALSE}
        if absorbing in parts or any(each ^ 1 in literals for each in literals):
            return [absorbing]
        return sorted(parts) or [neutral]

    def _implies(self, premise: int, conclusion: int) -> bool:
        return premise in (FALSE, conclusion) or conclusion == TRUE

    def _cover_alphabet(self, left: int, right: int) -> bool:
        return self._flattened(Op.OR, (left, right)) == [TRUE]

    def _exclude_each_other(self, left: int, right: int) -> bool:
        return self._flattened(Op.AND, (left, right)) == [FALSE]
