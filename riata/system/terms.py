"""Typed expressions as one table in which operands come before their operator and equal terms are shared.

`interpreter` has the table of operators and their meaning. Names are resolved, SMV's arrays are taken apart,
and `next` stands only on variables. A term is known by its number, and a pass is a loop over rising numbers.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from riata.errors import InputError
from riata.runtime.deadline import POLL_EVERY, in_force
from riata.system import limits
from riata.system.types import BOOLEAN, Type, enumeration

STATE, INPUT, NEXT, PARTIAL = 1, 2, 4, 8
"""What a term or any of its operands uses. A partial term may have no value, as `x / y` may."""

FALSE, TRUE = 0, 1


class Term(NamedTuple):
    op: str
    args: tuple[int, ...]
    type: Type
    value: Any
    """A constant's value, a variable's number, an operator's parameters, or if `assign` needs checking."""
    uses: int


class Terms(list[Term]):
    def __init__(self) -> None:
        super().__init__()
        self._numbers: dict[Term, int] = {}
        self.add("const", (), BOOLEAN, False)
        self.add("const", (), BOOLEAN, True)

    def add(
        self, op: str, args: Sequence[int], type: Type = BOOLEAN, value: Any = None, uses: int = 0
    ) -> int:
        for operand in args:
            uses |= self[operand].uses
        term = Term(op, tuple(args), type, value, uses)
        number = self._numbers.setdefault(term, len(self))
        if number == len(self):
            if number >= limits.TERMS:
                raise InputError(f"the model expands to more than the limit of {limits.TERMS:,} operators")
            self.append(term)
            if not len(self) % POLL_EVERY:
                in_force().check()
        return number

    def include(
        self,
        source: Sequence[Term],
        roots: Iterable[int],
        variables: Mapping[int, int],
        copies: dict[int, int],
    ) -> list[int]:
        """Add terms of another table, with their variables renumbered. `copies` records what is here."""
        roots = list(roots)
        for number in subterms(source, roots, copies):
            op, args, type, value, uses = source[number]
            value = variables[value] if op in ("var", "next") else value
            copies[number] = self.add(op, [copies[operand] for operand in args], type, value, uses)
        return [copies[root] for root in roots]

    def constant(self, value: int | str) -> int:
        return self.add("const", (), enumeration([value]), value)

    def logic(self, op: str, *args: int) -> int:
        """A connective on Booleans."""
        return self.add(op, args)

    def negation(self, term: int) -> int:
        return self[term].args[0] if self[term].op == "!" else self.add("!", (term,))

    def join(self, op: str, terms: Iterable[int]) -> int:
        """The conjunction or disjunction of any number of terms."""
        parts = list(terms) or [TRUE if op == "&" else FALSE]
        joined = parts[0]
        for part in parts[1:]:
            joined = self.add(op, (joined, part))
        return joined


def subterms(
    terms: Sequence[Term],
    roots: Iterable[int],
    known: Container[int] = (),
    enter: Callable[[Term], object] | None = None,
) -> list[int]:
    """The roots and all below them, operands first, less the `known`. Only terms that pass `enter` open."""
    pending = [root for root in set(roots) if root not in known]
    found = set(pending)
    while pending:
        term = terms[pending.pop()]
        if enter is None or enter(term):
            for operand in term.args:
                if operand not in found and operand not in known:
                    found.add(operand)
                    pending.append(operand)
    return sorted(found)


def conjuncts(terms: Sequence[Term], roots: Iterable[int], op: str = "&") -> list[int]:
    """The same conjunction, split as far as it goes; or with `|`, the same disjunction."""
    pending, seen, parts = list(roots)[::-1], {TRUE if op == "&" else FALSE}, []
    while pending:
        if (number := pending.pop()) not in seen:
            seen.add(number)
            if terms[number].op == op:
                pending += reversed(terms[number].args)
            else:
                parts.append(number)
    return parts
