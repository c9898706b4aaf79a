"""Terms as Z3 expressions: words are bit-vectors, and integers, reals and arrays are themselves.

Symbol number k is the real k + 1/2, so that an enumeration may mix symbols with integers.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import z3

from riata.errors import LimitReached
from riata.runtime.deadline import Deadline
from riata.system import limits
from riata.system.arrays import Array
from riata.system.interpreter import wrap
from riata.system.terms import PARTIAL, Term, subterms
from riata.system.transition_system import Variable
from riata.system.types import BOOLEAN, Type

Expression = Any
_PLAIN: dict[str, Callable[..., Expression]] = {
    **{"=": operator.eq, "!=": operator.ne, "+": operator.add, "-": operator.sub, "*": operator.mul},
    **{"neg": operator.neg, "!": operator.invert, "&": operator.and_, "|": operator.or_, "xor": operator.xor},
    **dict.fromkeys(["xnor", "<->"], lambda left, right: ~(left ^ right)),
    "->": lambda left, right: ~left | right,
    **{"udiv": z3.UDiv, "urem": z3.URem, "shl": operator.lshift, "lshr": z3.LShR, "ashr": operator.rshift},
    "word1": lambda truth: z3.If(truth, z3.BitVecVal(1, 1, truth.ctx), z3.BitVecVal(0, 1, truth.ctx)),
    "parity": lambda word: reduce(operator.xor, [z3.Extract(k, k, word) for k in range(word.size())]) == 1,
    "read": z3.Select,
    "write": lambda array, index, element, enabled: z3.If(enabled, z3.Store(array, index, element), array),
    "floor": z3.ToInt,
    "count": lambda *truths: z3.Sum([z3.If(truth, 1, 0) for truth in truths]),
}


class SmtTerms:
    """Each variable has one constant for its value now and one for the next state."""

    def __init__(self, terms: Sequence[Term], variables: Sequence[Variable]) -> None:
        self.terms, self.variables, self.context = terms, variables, z3.Context()
        self._symbols: dict[str, int] = {}
        self._values: dict[int, Any] = {}
        self._true, self._false = z3.BoolVal(True, self.context), z3.BoolVal(False, self.context)

    def unknown(self, number: int, time: object) -> Expression:
        type, name = self.variables[number].type, f"{number}@{time}"
        if type.kind == "word":
            return z3.BitVec(name, type.width, self.context)
        if type.shape:
            return z3.Array(name, *(z3.BitVecSort(width, self.context) for width in type.shape))
        return {"boolean": z3.Bool, "integer": z3.Int}.get(type.kind, z3.Real)(name, self.context)

    def admits(self, number: int, value: Expression) -> Expression:
        type, values = self.variables[number].type, self.variables[number].values
        if values is not None:
            return z3.Or([value == self.constant(member, type) for member in values])
        is_range = type.kind == "integer" and not type.unbounded
        return z3.And(type.low <= value, value <= type.high) if is_range else self._true

    def decode(self, model: z3.ModelRef, number: int, time: object) -> Any:
        type, value = (
            self.variables[number].type,
            model.eval(self.unknown(number, time), model_completion=True),
        )
        if type.kind == "boolean":
            return z3.is_true(value)
        if type.kind == "word":
            return wrap(value.as_long(), type)
        if type.shape:
            return _array(value, 1 << type.shape[0])
        if not z3.is_int_value(value) and not z3.is_rational_value(value):
            raise LimitReached("the solver's trace has an irrational value, which Riata cannot replay")
        try:
            fraction = Fraction(value.as_string())
        except ValueError:
            raise LimitReached("a number in the solver's trace has too many digits") from None
        if type.kind == "real":
            return fraction
        return list(self._symbols)[int(fraction)] if fraction.denominator == 2 else int(fraction)

    def value(self, term: int) -> Any:
        """An expression, or for a set a list of members, each with its condition."""
        for number in subterms(self.terms, [term], self._values):
            self._values[number] = self._translate(self.terms[number])
        return self._values[term]

    def failures(self, roots: Iterable[int]) -> dict[int, Expression]:
        """Where each root, and each term below it, has no value."""
        fails: dict[int, Expression] = {}
        for number in subterms(self.terms, roots, enter=lambda term: term.uses & PARTIAL):
            term = self.terms[number]
            fails[number] = (
                self._failure(term, [fails[a] for a in term.args]) if term.uses & PARTIAL else self._false
            )
        return fails

    def constant(self, value: Any, type: Type) -> Expression:
        if isinstance(value, str):
            value = self._symbols.setdefault(value, len(self._symbols)) + Fraction(1, 2)
        if isinstance(value, Array) and type.shape:
            indices, elements = (z3.BitVecSort(width, self.context) for width in type.shape)
            filled = z3.K(indices, z3.BitVecVal(value.default, elements))
            return reduce(lambda array, cell: z3.Store(array, *cell), value.cells.items(), filled)
        if type.kind == "word":
            return z3.BitVecVal(value, type.width, self.context)
        return {"boolean": z3.BoolVal, "integer": z3.IntVal}.get(type.kind, z3.RealVal)(value, self.context)

    def _translate(self, term: Term) -> Any:
        op, operands = term.op, [self._values[operand] for operand in term.args]
        match op:
            case "const":
                return self.constant(term.value, term.type)
            case "var" | "next":
                return self.unknown(term.value, op)
            case "..":
                return [(self._true, range(term.value[0], term.value[1] + 1))]
            case "set":
                return [member for operand in operands for member in self._members(operand)]
            case "case":
                return self._first(operands[::2], operands[1::2], term.type)
            case "[]":
                return self._first(self._hits(term), operands[1:], term.type)
            case "in" | "assign":
                return self._subset(*operands)
            case "bit":
                return z3.Extract(term.value, term.value, operands[0]) == 1
            case "fill":
                return z3.K(z3.BitVecSort(term.value, self.context), operands[0])
        if op in _PLAIN:
            return _PLAIN[op](*operands)
        source = self.terms[term.args[0]].type
        if op in ("cast", "toword", "narrow", "::", "[:]", "<<", ">>"):
            return _on_bits(term, source, operands[0], operands[-1])
        return _ordered(op, source if source.width else term.type, operands[0], operands[-1])

    def _members(self, value: Any) -> list[tuple[Expression, Any]]:
        return value if isinstance(value, list) else [(self._true, value)]

    def _hits(self, term: Term) -> list[Expression]:
        return [self.value(term.args[0]) == term.value + k for k in range(len(term.args) - 1)]

    def _first(self, conditions: list[Expression], arms: list[Any], type: Type) -> Any:
        if type.is_set:
            members, none = [], self._true
            for condition, arm in zip(conditions, arms, strict=True):
                members += [(none & condition & guard, member) for guard, member in self._members(arm)]
                none &= ~condition
            return members
        chosen = arms[-1]
        for condition, arm in zip(conditions[-2::-1], arms[-2::-1], strict=False):
            chosen = z3.If(condition, arm, chosen)
        return chosen

    def _subset(self, left: Any, right: Any) -> Expression:
        def contains(value: Expression) -> Expression:
            return z3.Or([guard & _matches(value, member) for guard, member in self._members(right)])

        return z3.And(
            [z3.Implies(g, contains(v)) for g, member in self._members(left) for v in self._each(member)]
        )

    def _each(self, member: Any) -> list[Expression]:
        if isinstance(member, range) and member.stop - member.start > limits.SUBSET_RANGE:
            raise LimitReached(f"a range on the left of in has more than {limits.SUBSET_RANGE:,} values")
        return [z3.IntVal(k, self.context) for k in member] if isinstance(member, range) else [member]

    def _failure(self, term: Term, below: list[Expression]) -> Expression:
        operands, inherited = [self.value(operand) for operand in term.args], z3.Or(below)
        match term.op:
            case "case":
                fails = self._true
                for place in reversed(range(0, len(below), 2)):
                    fails = below[place] | z3.If(operands[place], below[place + 1], fails)
                return fails
            case "[]":
                return below[0] | ~z3.Or(
                    [hit & ~bad for hit, bad in zip(self._hits(term), below[1:], strict=True)]
                )
            case "&" | "|" | "->" if term.type == BOOLEAN:
                left, right = operands[0] == (term.op == "|"), operands[1] == (term.op != "&")
                return inherited & ~(left & ~below[0]) & ~(right & ~below[1])
            case "/" | "mod":
                return inherited | (operands[1] == 0)
            case "<<" | ">>":
                amount = z3.BV2Int(operands[1]) if z3.is_bv(operands[1]) else operands[1]
                return inherited | (amount < 0) | (amount > term.type.width)
            case "toword":
                return inherited | (operands[1] < term.type.low) | (operands[1] > term.type.high)
            case "assign" if term.value:
                number = self.terms[term.args[0]].value
                return z3.Or(
                    [inherited, *(g & ~self._admits_all(number, m) for g, m in self._members(operands[1]))]
                )
        return inherited

    def _admits_all(self, number: int, member: Any) -> Expression:
        if not isinstance(member, range):
            return self.admits(number, member)
        variable = self.variables[number]
        return z3.BoolVal(
            all(map(variable.admits, member if variable.values else (member[0], member[-1]))), self.context
        )


def satisfiable(solver: z3.Solver, assumptions: Sequence[Expression], deadline: Deadline) -> bool:
    deadline.check()
    solver.set(timeout=int(min(1000 * deadline.remaining + 1, 2**32 - 1)))
    if (answer := solver.check(*assumptions)) == z3.unknown:
        deadline.check()
        if solver.reason_unknown() == "interrupted from keyboard":
            raise KeyboardInterrupt
        raise LimitReached(f"Z3 gave up: {solver.reason_unknown()}")
    return bool(answer == z3.sat)


def _array(value: Expression, size: int) -> Array:
    """From a model that is not compact, in which no array is a lambda."""
    cells: dict[int, int] = {}
    while z3.is_store(value):
        value, index, element = value.children()
        cells.setdefault(index.as_long(), element.as_long())
    if not z3.is_const_array(value):
        raise LimitReached("the solver's trace has an array that Riata cannot list")
    return Array(size, value.arg(0).as_long(), cells)


def _matches(value: Expression, member: Any) -> Expression:
    if not isinstance(member, range):
        return value == member
    within = (member[0] <= value) & (value <= member[-1])
    return within if value.is_int() else within & z3.IsInt(value)


def _ordered(op: str, type: Type, left: Expression, right: Expression) -> Expression:
    """The operators that read words differently with and without a sign."""
    unsigned = type.kind == "word" and not type.signed
    less = z3.ULT if unsigned else operator.lt
    match op:
        case "<" | ">=":
            return less(left, right) if op == "<" else ~less(left, right)
        case ">" | "<=":
            return less(right, left) if op == ">" else ~less(right, left)
        case "min" | "max":
            return z3.If(less(left, right), *((left, right) if op == "min" else (right, left)))
        case "abs":
            return left if unsigned else z3.If(left < 0, -left, left)
    if type.kind == "word":
        divide, remainder = (z3.UDiv, z3.URem) if unsigned else (operator.truediv, z3.SRem)
        return (divide if op == "/" else remainder)(left, right)
    if type.kind == "real":
        return left / right
    euclidean = operator.truediv if op == "/" else operator.mod
    return z3.If(left >= 0, euclidean(left, right), -euclidean(-left, right))


def _on_bits(term: Term, source: Type, left: Expression, right: Expression) -> Expression:
    type, width = term.type, term.type.width
    match term.op:
        case "toword":
            return z3.Int2BV(right, width)
        case "::":
            return z3.Concat(left, right)
        case "[:]":
            return z3.Extract(term.value + width - 1, term.value, left)
        case "narrow":
            sign = z3.Extract(source.width - 1, source.width - 1, left)
            return z3.Concat(sign, z3.Extract(width - 2, 0, left)) if width > 1 else sign
        case "<<" | ">>":
            amount = _resized(right, width, False) if z3.is_bv(right) else z3.Int2BV(right, width)
            return (
                left << amount
                if term.op == "<<"
                else left >> amount
                if type.signed
                else z3.LShR(left, amount)
            )
    if source.width:
        return _resized(left, width, source.signed) if width else z3.BV2Int(left, source.signed)
    return z3.Int2BV(left, width) if width else (left - type.low) % (type.high - type.low + 1) + type.low


def _resized(word: Expression, width: int, signed: bool) -> Expression:
    if width <= word.size():
        return z3.Extract(width - 1, 0, word)
    return (z3.SignExt if signed else z3.ZeroExt)(width - word.size(), word)
