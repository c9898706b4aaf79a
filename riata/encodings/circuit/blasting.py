"""Bit-blasting: each finite term as literals of one circuit.

A Boolean is a literal. An integer or word is a signed vector just wide enough for its type's interval.
An array is the bits of its elements, one after another, as one unsigned word.
A symbolic value has a literal for each symbol. A set is a list of members, each with a condition.
Where a term fails, its value here is arbitrary: `failures` says where that is.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

from riata.encodings.circuit import vectors
from riata.encodings.circuit.codes import Code, code_of
from riata.encodings.circuit.gates import ONE, ZERO, Bit
from riata.encodings.circuit.vectors import Arithmetic, Vector, aligned, resized, signed_width
from riata.errors import LimitReached
from riata.system import limits
from riata.system.terms import Term, subterms
from riata.system.transition_system import Variable
from riata.system.types import BOOLEAN, Type

_UNBOUNDED = {"real": "real numbers", "array": f"arrays of more than {limits.ARRAY_BITS:,} bits"}


class Scalar(NamedTuple):
    """A value that may be a symbol, or else `number` where `is_number` holds."""

    symbols: dict[str, int]
    number: Vector
    is_number: int


class Choices(NamedTuple):
    members: list[tuple[int, Any]]


class Blaster:
    def __init__(self, terms: Sequence[Term], variables: Sequence[Variable]) -> None:
        self.terms, self.circuit = terms, Arithmetic()
        self._variables, self._codes = variables, [code_of(variable) for variable in variables]
        self._values: dict[int, Any] = {}

    def variable(self, number: int) -> Variable:
        """Numbers past the model's own are the Boolean monitors that a tableau adds."""
        return self._variables[number] if number < len(self._variables) else Variable("", BOOLEAN)

    def code(self, number: int) -> Code:
        return self._codes[number] if number < len(self._codes) else code_of(self.variable(number))

    def bits(self, number: int, shifted: bool = False) -> Vector:
        return [self.circuit.leaf(Bit(number, place, shifted)) for place in range(self.code(number).width)]

    def domain(self, number: int, shifted: bool = False) -> int:
        """Where the variable's bits spell one of its values."""
        code, type, bits = self.code(number), self.variable(number).type, self.bits(number, shifted)
        if code.table is None and type.high - type.low + 1 == 1 << code.width:
            return ONE
        if code.table is not None:
            return self.circuit.within([*bits, ZERO], 0, len(code.table) - 1)
        return self.circuit.within(
            bits + [ZERO] * (not code.signed), type.low - code.offset, type.high - code.offset
        )

    def value(self, term: int) -> Any:
        if term not in self._values:
            for number in subterms(self.terms, [term], self._values):
                value = self._blast(self.terms[number])
                if len(members(value)) > limits.SET_MEMBERS:
                    raise LimitReached(f"a set expands to more than {limits.SET_MEMBERS:,} members")
                self._values[number] = value
        return self._values[term]

    def exclusive(self, conditions: Sequence[int]) -> list[int]:
        """Where each condition is the first to hold, and then where none does."""
        guards, none = [], ONE
        for condition in conditions:
            guards.append(self.circuit.both(none, condition))
            none = self.circuit.both(none, condition ^ 1)
        return [*guards, none]

    def hits(self, term: Term) -> list[int]:
        """For an array access: where the index is that of each element."""
        index = self.value(term.args[0])
        return [
            self.circuit.equal(index, vectors.constant(term.value + k)) for k in range(len(term.args) - 1)
        ]

    def contains(self, collection: Any, value: Any) -> int:
        circuit = self.circuit
        return circuit.any(
            circuit.both(guard, self._equal(value, member)) for guard, member in members(collection)
        )

    def _blast(self, term: Term) -> Any:
        op, type, operands = term.op, term.type, [self._values[operand] for operand in term.args]
        if type.unbounded:  # it has no width, so any vector would cut it short
            raise LimitReached(f"{_UNBOUNDED.get(type.kind, 'unbounded numbers')} need --engine smt")
        match op:
            case "const" if type.kind == "symbolic":
                return Scalar({term.value: ONE}, [ZERO], ZERO)
            case "const":
                return int(term.value) if type == BOOLEAN else self._fit(vectors.constant(term.value), type)
            case "var" | "next":
                return self._read(term.value, op == "next")
            case "word1":
                return [operands[0], ZERO]
            case "bit":
                return operands[0][term.value]
            case "parity":
                return reduce(self.circuit.differ, operands[0])
            case "..":
                return Choices([(ONE, range(type.low, type.high + 1))])
            case "set":
                return Choices([member for operand in operands for member in members(operand)])
            case "case":
                return self._first(operands[::2], operands[1::2], type)
            case "[]":
                return self._first(self.hits(term), operands[1:], type)
        if type == BOOLEAN:
            return self._truth(op, *operands)
        return self._fit(self._vector(term, operands), type)

    def _read(self, number: int, shifted: bool) -> Any:
        code, type, bits = self.code(number), self.variable(number).type, self.bits(number, shifted)
        if type == BOOLEAN:
            return bits[0]
        if code.table is None:
            width = signed_width(type.low, type.high)
            spelled = resized(bits + [ZERO] * (not code.signed), width)
            return self._fit(self.circuit.add(spelled, vectors.constant(code.offset, width)), type)
        hits = {
            value: self.circuit.equal([*bits, ZERO], vectors.constant(k))
            for k, value in enumerate(code.table)
        }
        numbers = {value: hit for value, hit in hits.items() if isinstance(value, int)}
        positions = range(signed_width(type.low, type.high))
        number_bits = [
            self.circuit.any(hit for value, hit in numbers.items() if value >> p & 1) for p in positions
        ]
        symbols = {value: hit for value, hit in hits.items() if isinstance(value, str)}
        return Scalar(symbols, number_bits, self.circuit.any(numbers.values())) if symbols else number_bits

    @staticmethod
    def _fit(vector: Vector, type: Type) -> Vector:
        """The low bits that the type has, which is also how words and 32-bit integers wrap."""
        width = signed_width(type.low, type.high)
        return resized(vector, width) if type.low < 0 else [*resized(vector, width - 1), ZERO]

    def _first(self, conditions: list[int], arms: list[Any], type: Type) -> Any:
        circuit = self.circuit
        if type.is_set:
            guarded = zip(self.exclusive(conditions), arms, strict=False)
            return Choices(
                [(circuit.both(g, h), m) for g, arm in guarded if g != ZERO for h, m in members(arm)]
            )
        if type.kind in ("symbolic", "mixed"):
            return self._first_scalar(conditions, [as_scalar(arm) for arm in arms], type)
        rows = [[arm] if type == BOOLEAN else resized(arm, signed_width(type.low, type.high)) for arm in arms]
        chosen = rows[-1]
        for condition, row in zip(conditions[-2::-1], rows[-2::-1], strict=False):
            chosen = circuit.select(condition, row, chosen)
        return chosen[0] if type == BOOLEAN else chosen

    def _first_scalar(self, conditions: list[int], arms: list[Scalar], type: Type) -> Scalar:
        cases = defaultdict(list)
        for guard, arm in zip(self.exclusive(conditions), arms, strict=False):
            for symbol, hit in arm.symbols.items():
                cases[symbol].append(self.circuit.both(guard, hit))
        symbols = {symbol: self.circuit.any(hits) for symbol, hits in cases.items()}
        number = self._first(conditions, [arm.number for arm in arms], type._replace(kind="integer"))
        return Scalar(symbols, number, self._first(conditions, [arm.is_number for arm in arms], BOOLEAN))

    def _truth(self, op: str, left: Any, right: Any = None) -> int:
        circuit = self.circuit
        match op:
            case "=" | "!=":
                return self._equal(left, right) ^ (op == "!=")
            case "<" | ">=":
                return circuit.less(left, right) ^ (op == ">=")
            case ">" | "<=":
                return circuit.less(right, left) ^ (op == "<=")
            case "in" | "assign":
                return circuit.all(
                    circuit.either(g ^ 1, self.contains(right, m)) for g, m in _spelled_out(left)
                )
        return self._connect(op, left, right)

    def _connect(self, op: str, left: int, right: int) -> int:
        match op:
            case "!":
                return left ^ 1
            case "&":
                return self.circuit.both(left, right)
            case "|" | "->":
                return self.circuit.either(left ^ (op == "->"), right)
        return self.circuit.differ(left, right) ^ {"xor": 0, "xnor": 1, "<->": 1}[op]

    def _equal(self, left: Any, right: Any) -> int:
        circuit = self.circuit
        if isinstance(left, int):
            return circuit.differ(left, right) ^ 1
        left = as_scalar(left)
        if isinstance(right, range):
            return circuit.both(left.is_number, circuit.within(left.number, right[0], right[-1]))
        few, many = sorted((left, as_scalar(right)), key=lambda scalar: len(scalar.symbols))
        same = [circuit.both(hit, many.symbols.get(symbol, ZERO)) for symbol, hit in few.symbols.items()]
        if (numbers := circuit.both(few.is_number, many.is_number)) != ZERO:
            same.append(circuit.both(numbers, circuit.equal(few.number, many.number)))
        return circuit.any(same)

    def _vector(self, term: Term, operands: list[Any]) -> Vector:
        circuit, op, left, right = self.circuit, term.op, operands[0], operands[-1]
        width = signed_width(term.type.low, term.type.high)
        match op:
            case "+" | "-" | "*":
                combine = {"+": circuit.add, "-": circuit.subtract, "*": circuit.multiply}[op]
                return combine(resized(left, width), resized(right, width))
            case "neg" | "abs":
                return circuit.negate_if(ONE if op == "neg" else left[-1], resized(left, width))
            case "/" | "mod":
                return circuit.divide(left, right)[op == "mod"]
            case "min" | "max":
                return circuit.select(circuit.less(left, right) ^ (op == "max"), *aligned(left, right))
            case "count":
                total = [ZERO] * width
                for truth in operands:
                    total = circuit.add(total, [ZERO] * width, truth)
                return total
            case "<<" | ">>":
                return circuit.shift(left, right, op == "<<")
            case "udiv" | "urem":
                return [*circuit.divide_unsigned(left[:-1], right[:-1])[op == "urem"], ZERO]
            case "shl" | "lshr" | "ashr":
                return circuit.shift_by_any([*left[:-1], left[-1 - (op == "ashr")]], right, op == "shl")
            case "fill":
                return left[:-1] * (1 << term.value)
            case "read":
                return circuit.read(left[:-1], right[:-1])
            case "write":
                return circuit.write(left, operands[1][:-1], operands[2][:-1], operands[3])
            case "::":
                return right[: term.value] + left
            case "[:]":
                return left[term.value :]
            case "narrow":
                return left[: width - 1] + left[-1:]
            case "cast" | "toword":
                return right
        return [self._connect(op, a, b) for a, b in zip(left, right, strict=True)]


def members(value: Any) -> list[tuple[int, Any]]:
    return value.members if isinstance(value, Choices) else [(ONE, value)]


def _spelled_out(value: Any) -> list[tuple[int, Any]]:
    spelled: list[tuple[int, Any]] = []
    for guard, member in members(value):
        if isinstance(member, range) and member.stop - member.start > limits.SUBSET_RANGE:
            raise LimitReached(f"a range on the left of in has more than {limits.SUBSET_RANGE:,} values")
        spelled += (
            [(guard, vectors.constant(k)) for k in member] if isinstance(member, range) else [(guard, member)]
        )
    return spelled


def as_scalar(value: Scalar | Vector) -> Scalar:
    return value if isinstance(value, Scalar) else Scalar({}, value, ONE)
