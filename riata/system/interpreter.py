"""The value of a term in a state, straight from the language's definition.

It judges every trace, so it works on plain Python values and shares nothing with the encodings into
BDDs, SAT and SMT. As in NuSMV, a failure is a value that `case`, `&`, `|` and `->` can mask.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from riata.system.arrays import Array
from riata.system.terms import PARTIAL, Term, subterms
from riata.system.transition_system import Variable, show
from riata.system.types import Type


class Failure(NamedTuple):
    term: int
    cause: str


class _Undefined(Exception):
    pass


def wrap(value: int, type: Type) -> int:
    """The member of a word type, or of the 32-bit integers, with the same low bits as `value`."""
    return (value - type.low) % (type.high - type.low + 1) + type.low


def _quotient(left: Any, right: Any) -> Any:
    if right == 0:
        raise _Undefined("division by zero")
    exact = Fraction(left) / right
    return exact if isinstance(left, Fraction) or isinstance(right, Fraction) else math.trunc(exact)


def _members(value: Any) -> list[Any]:
    """A set is a list of values and ranges, and any other value is the set of itself."""
    return value if isinstance(value, list) else [value]


def _contains(members: list[Any], value: Any) -> bool:
    return any(
        not isinstance(value, str) and value % 1 == 0 and int(value) in member
        if isinstance(member, range)
        else member == value
        for member in members
    )


def choose_member(value: Any, preferred: Any) -> Any:
    """One member of a set: the preferred one if it is there."""
    members = _members(value)
    return preferred if _contains(members, preferred) else next(iter(_each(members)))


def _each(members: list[Any]) -> Iterable[Any]:
    return (value for member in members for value in (member if isinstance(member, range) else [member]))


def _choose(*parts: Any) -> Any:
    for place in range(0, len(parts), 2):
        if isinstance(parts[place], Failure):
            return parts[place]
        if parts[place]:
            return parts[place + 1]
    raise _Undefined("the conditions of this case are not exhaustive")


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{"=": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt, "<=": operator.le},
    **{">=": operator.ge, "+": operator.add, "-": operator.sub, "*": operator.mul, "neg": operator.neg},
    **{"&": operator.and_, "|": operator.or_, "xor": operator.xor, "abs": abs, "min": min, "max": max},
    "/": _quotient,
    "mod": lambda left, right: left - right * _quotient(left, right),
    "!": operator.not_,
    "xnor": operator.eq,
    "<->": operator.eq,
    "->": operator.le,
    "floor": math.floor,
    "count": lambda *truths: sum(truths),
    "case": _choose,
    "set": lambda *parts: list(dict.fromkeys(member for part in parts for member in _members(part))),
    "in": lambda left, right: all(_contains(_members(right), value) for value in _each(_members(left))),
}
_TOTAL: dict[str, Callable[..., Any]] = {
    "word1": int,
    "parity": lambda value: value.bit_count() % 2 == 1,
    "urem": lambda left, right: left % right if right else left,
    "lshr": operator.rshift,
    "read": Array.read,
    "write": lambda array, index, element, enabled: array.write(index, element) if enabled else array,
}
"""With `udiv`, `shl`, `ashr`, `bit` and `fill`: SMT-LIB's operators on unsigned words and arrays of them."""
_BITWISE: dict[str, Callable[..., int]] = {
    "!": operator.invert,
    "xnor": lambda left, right: ~(left ^ right),
    "<->": lambda left, right: ~(left ^ right),
    "->": lambda left, right: ~left | right,
}
_MASKING = {"&": (False, False, False), "|": (True, True, True), "->": (False, True, True)}
"""The left and right operands that settle a connective, and its value then."""


class Interpreter:
    """Evaluates some terms, and all below them, in one state after another."""

    def __init__(self, terms: Sequence[Term], variables: Sequence[Variable], roots: Iterable[int]) -> None:
        self._terms, self._variables = terms, variables
        numbers = subterms(terms, roots)
        self._constants = {n: _constant(terms[n]) for n in numbers if terms[n].op in ("const", "..")}
        self.reads = [
            (n, terms[n].value, terms[n].op == "next") for n in numbers if terms[n].op in ("var", "next")
        ]
        self._steps = []
        for number in filter(lambda number: terms[number].args, numbers):
            function, args = self._function(number), terms[number].args
            if terms[number].uses & ~PARTIAL:
                self._steps.append((number, function, args))
            else:
                self._constants[number] = function(*(self._constants[operand] for operand in args))

    def evaluate(self, state: Sequence[Any], successor: Sequence[Any] = ()) -> dict[int, Any]:
        values = dict(self._constants)
        for number, variable, shifted in self.reads:
            values[number] = (successor if shifted else state)[variable]
        value_of = values.__getitem__
        for number, function, args in self._steps:
            values[number] = function(*map(value_of, args))
        return values

    def _function(self, number: int) -> Callable[..., Any]:
        term = self._terms[number]
        function = self._total_function(term)
        if not term.uses & PARTIAL:
            return function
        masking = _MASKING.get(term.op) if term.type.kind == "boolean" else None

        def guarded(*values: Any) -> Any:
            failure = next((value for value in values if isinstance(value, Failure)), None)
            if term.op == "[]" and not isinstance(values[0], Failure):
                failure = None
            if failure and term.op != "case":
                masked = masking and (values[0] is masking[0] or values[1] is masking[1])
                return masking[2] if masking and masked else failure
            try:
                return function(*values)
            except _Undefined as cause:
                return Failure(number, str(cause))

        return guarded

    def _total_function(self, term: Term) -> Callable[..., Any]:
        if term.op in _TOTAL:
            return _TOTAL[term.op]
        if term.op == "bit":
            return lambda value: value >> term.value & 1 == 1
        if term.op == "fill":
            return lambda element: Array(1 << term.value, element)
        if term.op == "assign":
            return _assignment(self._variables[self._terms[term.args[0]].value], term.value)
        if term.op == "[]":
            return lambda index, *elements: _element(index, term.value, elements)
        if term.op == "cast":
            return lambda value: wrap(value, term.type)
        if term.op == "/" and term.type.kind == "real":
            return lambda left, right: _quotient(Fraction(left), right)
        if term.type.kind != "word" or term.op in ("case", "set"):
            return _FUNCTIONS[term.op]
        exact = _on_words(term)
        return lambda *values: wrap(exact(*values), term.type)


def constant_value(terms: Sequence[Term], term: int) -> Any:
    return Interpreter(terms, (), [term]).evaluate(())[term]


def _constant(term: Term) -> Any:
    return [range(term.value[0], term.value[1] + 1)] if term.op == ".." else term.value


def _on_words(term: Term) -> Callable[..., int]:
    width = term.type.width

    def shift(value: int, amount: int) -> int:
        if not 0 <= amount <= width:
            raise _Undefined(f"a shift by {amount} is outside 0..{width}")
        return value << amount if term.op == "<<" else value >> amount

    def fit(_width: int, value: int) -> int:
        if not term.type.low <= value <= term.type.high:
            raise _Undefined(f"{value} does not fit in {term.type}")
        return value

    match term.op:
        case "<<" | ">>":
            return shift
        case "udiv":
            return lambda left, right: left // right if right else -1
        case "shl":
            return lambda value, amount: value << min(amount, width)
        case "ashr":
            return lambda value, amount: value - (value >> width - 1 << width) >> amount
        case "toword":
            return fit
        case "::":
            return lambda high, low: high << term.value | low % (1 << term.value)
        case "[:]":
            return lambda value: value >> term.value
        case "narrow":
            return lambda value: value % (1 << width - 1) | (value < 0) << width - 1
    return _BITWISE.get(term.op) or _FUNCTIONS[term.op]


def _element(index: int, low: int, elements: Sequence[Any]) -> Any:
    if not 0 <= index - low < len(elements):
        raise _Undefined(f"the index {index} is outside {low}..{low + len(elements) - 1}")
    return elements[index - low]


def _assignment(variable: Variable, checked: bool) -> Callable[[Any, Any], bool]:
    def assign(target: Any, value: Any) -> bool:
        for member in _members(value) if checked else ():
            is_plain_range = isinstance(member, range) and variable.values is None
            for candidate in (member[0], member[-1]) if is_plain_range else _each([member]):
                if not variable.admits(candidate):
                    raise _Undefined(f"cannot assign the value {show(candidate)} to {variable.name}")
        return _contains(_members(value), target)

    return assign
