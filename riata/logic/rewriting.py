"""Negation normal form over a model's letters, simplified as it is built.

A Boolean combination of atoms becomes the set of letters that satisfy it, held as the bits of an integer.
So an atom that is constant on the model, or two that exclude each other there, simplify like `true` and
`false`. The temporal rules rest on two classes (Etessami and Holzmann 2000): an *eventual* formula is
equivalent to F of itself, and a *universal* one to G of itself. One that is both ignores any finite
prefix (Babiak, Křetínský, Řehák and Strejček 2012), and can wait until the others have been met.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from riata.logic.budget import Budget
from riata.logic.formula import PAST, Formula, Op
from riata.logic.polarity import DUALS, Signed

FALSE, TRUE = 0, 1


class Term(NamedTuple):
    """A subformula in normal form. An `Op.ATOM` stands for a set of letters."""

    op: Op
    operands: tuple[int, ...]
    letters: int
    eventual: bool
    universal: bool


class NormalForms:
    """Numbered terms. Equal terms get one number, which is higher than those of their operands."""

    def __init__(self, alphabet: int, budget: Budget) -> None:
        self.alphabet = alphabet
        self.terms = [Term(Op.ATOM, (), letters, True, True) for letters in (0, alphabet)]
        self._numbers: dict[object, int] = {0: FALSE, alphabet: TRUE}
        self._budget = budget

    def proposition(self, letters: int) -> int:
        return self._number(letters, Term(Op.ATOM, (), letters, False, False))

    def temporal(self, op: Op, *operands: int) -> int:
        if op in PAST:
            raise ValueError(f"{op.name} is not a future operator")
        if op is Op.NEXT:
            term = self.terms[operands[0]]
            ignores_prefix = term.eventual and term.universal
            return operands[0] if ignores_prefix else self._add(op, operands, term.eventual, term.universal)
        if op is Op.EVENTUALLY:
            return self._eventually(*operands)
        if op is Op.ALWAYS:
            return self._always(*operands)
        return self._until(op, *operands) if op in (Op.UNTIL, Op.WEAK_UNTIL) else self._release(op, *operands)

    def junction(self, op: Op, operands: Iterable[int]) -> int:
        """A conjunction or disjunction, in which operands under F are gathered under as few as will do."""
        parts = self._flattened(op, operands)
        if op is Op.OR:
            return self._plain_junction(op, self._gathered(op, parts, self._waiting(parts)))
        # F a & F b is F(a & b) only if both last, but F a & s is F(a & s) whenever s ignores prefixes.
        parts = self._gathered(
            op, parts, [part for part in self._waiting(parts) if self.terms[part].universal]
        )
        fleeting = [part for part in self._waiting(parts) if not self.terms[part].universal]
        return self._plain_junction(op, self._gathered(op, parts, fleeting[:1]))

    def _waiting(self, parts: list[int]) -> list[int]:
        return [part for part in parts if self.terms[part].op is Op.EVENTUALLY]

    def _gathered(self, op: Op, parts: list[int], waiting: list[int]) -> list[int]:
        """Put the goals of `waiting`, and the parts that ignore prefixes, under one F."""
        goals = {part: part for part in parts if self._ignores_prefix(part)}
        goals |= {part: self.terms[part].operands[0] for part in waiting}
        if not waiting or len(goals) == 1:
            return parts
        together = self._eventually(self._plain_junction(op, goals.values()))
        return [*(part for part in parts if part not in goals), together]

    def _plain_junction(self, op: Op, operands: Iterable[int]) -> int:
        parts = self._flattened(op, operands)
        if len(parts) == 1:
            return parts[0]
        eventual = all(self.terms[part].eventual for part in parts)
        return self._add(op, tuple(parts), eventual, all(self.terms[part].universal for part in parts))

    def _flattened(self, op: Op, operands: Iterable[int]) -> list[int]:
        """At least one operand, none of them `op` itself, and at most one a proposition."""
        neutral, absorbing = (TRUE, FALSE) if op is Op.AND else (FALSE, TRUE)
        letters, parts = self.terms[neutral].letters, set()
        for operand in operands:
            for part in self.terms[operand].operands if self.terms[operand].op is op else (operand,):
                term = self.terms[part]
                if term.op is not Op.ATOM:
                    parts.add(part)
                else:
                    letters = letters & term.letters if op is Op.AND else letters | term.letters
        now = self.proposition(letters)
        if now == absorbing or not parts:
            return [now]
        return sorted(parts if now == neutral else parts | {now})

    def _eventually(self, operand: int) -> int:
        while self.terms[operand].op is Op.UNTIL:
            operand = self.terms[operand].operands[1]
        if self.terms[operand].op is Op.STRONG_RELEASE:
            operand = self._plain_junction(Op.AND, self.terms[operand].operands)
        term = self.terms[operand]
        return operand if term.eventual else self._add(Op.EVENTUALLY, (operand,), True, term.universal)

    def _always(self, operand: int) -> int:
        while self.terms[operand].op is Op.RELEASE:
            operand = self.terms[operand].operands[1]
        if self.terms[operand].op is Op.WEAK_UNTIL:
            operand = self._plain_junction(Op.OR, self.terms[operand].operands)
        term = self.terms[operand]
        return operand if term.universal else self._add(Op.ALWAYS, (operand,), term.eventual, True)

    def _until(self, op: Op, left: int, right: int) -> int:
        first, second = self.terms[left], self.terms[right]
        repeats = second.op is op and second.operands[0] == left
        if repeats or self._implies(left, right) or (op is Op.UNTIL and second.eventual):
            return right
        if self._cover_alphabet(left, right):
            return self._eventually(right) if op is Op.UNTIL else TRUE
        if op is Op.WEAK_UNTIL and right == FALSE:
            return self._always(left)
        if op is Op.WEAK_UNTIL and first.universal:
            return self._plain_junction(Op.OR, (left, right))
        return self._add(op, (left, right), False, False)

    def _release(self, op: Op, left: int, right: int) -> int:
        first, second = self.terms[left], self.terms[right]
        repeats = second.op is op and second.operands[0] == left
        if repeats or self._implies(right, left) or (op is Op.RELEASE and second.universal):
            return right
        if self._exclude_each_other(left, right):
            return self._always(right) if op is Op.RELEASE else FALSE
        if op is Op.STRONG_RELEASE and right == TRUE:
            return self._eventually(left)
        if op is Op.STRONG_RELEASE and first.eventual:
            return self._plain_junction(Op.AND, (left, right))
        return self._add(op, (left, right), False, False)

    def _ignores_prefix(self, number: int) -> bool:
        return self.terms[number].eventual and self.terms[number].universal

    def _surely(self, number: int) -> int:
        """Letters on which the term is true whatever follows."""
        return self.terms[number].letters

    def _possibly(self, number: int) -> int:
        """Letters outside which the term is false whatever follows."""
        return self.terms[number].letters if self.terms[number].op is Op.ATOM else self.alphabet

    def _implies(self, premise: int, conclusion: int) -> bool:
        return premise == conclusion or not self._possibly(premise) & ~self._surely(conclusion)

    def _cover_alphabet(self, left: int, right: int) -> bool:
        return self._surely(left) | self._surely(right) == self.alphabet

    def _exclude_each_other(self, left: int, right: int) -> bool:
        return not self._possibly(left) & self._possibly(right)

    def _add(self, op: Op, operands: tuple[int, ...], eventual: bool, universal: bool) -> int:
        return self._number((op, operands), Term(op, operands, 0, eventual, universal))

    def _number(self, key: object, term: Term) -> int:
        number = self._numbers.setdefault(key, len(self.terms))
        if number == len(self.terms):
            self.terms.append(term)
            self._budget.keep(objects=1, letter_sets=term.op is Op.ATOM, members=len(term.operands))
        return number


def rewrite(formula: Formula, atom_letters: Sequence[int], forms: NormalForms) -> int:
    """The term for an LTL formula without bounds, whose atom `i` is true on the letters `atom_letters[i]`."""
    done: dict[Signed, int] = {}
    operands_of: dict[Signed, tuple[Op, list[Signed]]] = {}
    pending = [(formula.root, True)]
    while pending:
        signed = pending.pop()
        if signed in done:
            continue
        if signed not in operands_of:
            operands_of[signed] = _signed_operands(formula, signed)
            pending += [signed, *reversed(operands_of[signed][1])]
            continue
        op, operands = operands_of.pop(signed)
        node, positive = formula.nodes[signed[0]], signed[1]
        parts = [done[operand] for operand in operands]
        if op is Op.ATOM:
            done[signed] = forms.proposition(atom_letters[node.left] ^ (0 if positive else forms.alphabet))
        elif op in (Op.TRUE, Op.FALSE):
            done[signed] = TRUE if (op is Op.TRUE) == positive else FALSE
        elif op is Op.IFF:
            done[signed] = forms.junction(
                Op.OR, [forms.junction(Op.AND, case) for case in (parts[:2], parts[2:])]
            )
        elif op in (Op.AND, Op.OR):
            done[signed] = forms.junction(op, parts)
        else:
            done[signed] = forms.temporal(op, *parts)
    return done[formula.root, True]


def _signed_operands(formula: Formula, signed: Signed) -> tuple[Op, list[Signed]]:
    """Push the sign one operator down, or through a whole chain of conjunctions or disjunctions."""
    op, operands = _push_sign(formula, signed)
    if op not in (Op.AND, Op.OR):
        return op, operands
    seen, leaves, pending = set(), [], operands[::-1]
    while pending:
        operand = pending.pop()
        if operand not in seen:
            seen.add(operand)
            inner_op, inner = _push_sign(formula, operand)
            if inner_op is op or formula.nodes[operand[0]].op is Op.NOT:
                pending += reversed(inner)
            else:
                leaves.append(operand)
    return op, leaves


def _push_sign(formula: Formula, signed: Signed) -> tuple[Op, list[Signed]]:
    """`Op.IFF` comes back with two pairs of operands, of which one pair must hold."""
    node, positive = formula.nodes[signed[0]], signed[1]
    if node.op is Op.NOT:
        return Op.AND, [(node.left, not positive)]
    if node.op is Op.IMPLIES:
        return Op.OR if positive else Op.AND, [(node.left, not positive), (node.right, positive)]
    if node.op in (Op.IFF, Op.XOR):
        agree = positive == (node.op is Op.IFF)
        return Op.IFF, [(node.left, True), (node.right, agree), (node.left, False), (node.right, not agree)]
    if node.operands and node.op not in DUALS:
        raise ValueError(f"{node.op.name} is not an operator of LTL without bounds")
    op = node.op if positive or not node.operands else DUALS[node.op]
    return op, [(operand, positive) for operand in node.operands]
