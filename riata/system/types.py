"""The types of terms. A numeric type carries an interval that holds every value an expression can take."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from riata.system import limits


class Type(NamedTuple):
    kind: str
    """`boolean`, `integer`, `real`, `symbolic`, `mixed` (integers and symbols), `word` or `array`."""
    low: int = 0
    high: int = -1
    unbounded: bool = False
    symbols: frozenset[str] = frozenset()
    width: int = 0
    signed: bool = False
    is_set: bool = False
    shape: tuple[int, int] | None = None
    """The widths of an array's indices and elements, which are unsigned words."""

    @property
    def is_number(self) -> bool:
        return self.kind in ("integer", "real")

    def spans(self, other: Type) -> bool:
        """Whether this interval holds all of the other."""
        return not other.unbounded and self.low <= other.low and other.high <= self.high

    def __str__(self) -> str:
        names = {
            "mixed": "integer-and-symbolic",
            "word": f"{'un' * (not self.signed)}signed word[{self.width}]",
        }
        return names.get(self.kind, self.kind) + " set" * self.is_set


BOOLEAN = Type("boolean")
INTEGER = Type("integer", unbounded=True)
REAL = Type("real", unbounded=True)
MACHINE_INTEGER = Type("integer", -(2**31), 2**31 - 1)


def interval(low: int, high: int) -> Type:
    return Type("integer", low, high)


def word(width: int, signed: bool = False) -> Type:
    low = -(1 << width - 1) if signed else 0
    return Type("word", low, low + (1 << width) - 1, width=width, signed=signed)


def array(index_width: int, element_width: int) -> Type:
    """Its interval is that of all its elements as one word. If that is too wide, it counts as unbounded."""
    bits, shape = element_width << index_width, (index_width, element_width)
    if bits > limits.ARRAY_BITS:
        return Type("array", unbounded=True, shape=shape)
    return Type("array", 0, (1 << bits) - 1, shape=shape)


def enumeration(values: Iterable[int | str]) -> Type:
    symbols = frozenset(value for value in values if isinstance(value, str))
    numbers = [value for value in values if isinstance(value, int)]
    kind = "mixed" if symbols and numbers else "symbolic" if symbols else "integer"
    return Type(kind, min(numbers, default=0), max(numbers, default=-1), symbols=symbols)


def common(members: Iterable[Type]) -> Type | None:
    """The least type that holds them all, if there is one."""
    distinct = set(members)
    kinds, is_set = {member.kind for member in distinct}, any(member.is_set for member in distinct)
    if "array" in kinds:
        return None
    if kinds & {"boolean", "word"}:
        elements = {member._replace(is_set=is_set) for member in distinct}
        return elements.pop() if len(elements) == 1 else None
    if "real" in kinds:
        return REAL._replace(is_set=is_set) if kinds <= {"real", "integer"} else None
    numeric = [member for member in distinct if member.kind != "symbolic"]
    return Type(
        kinds.pop() if len(kinds) == 1 else "mixed",
        min((member.low for member in numeric), default=0),
        max((member.high for member in numeric), default=-1),
        any(member.unbounded for member in numeric),
        frozenset().union(*(member.symbols for member in distinct)),
        is_set=is_set,
    )


def comparable(left: Type, right: Type) -> bool:
    """Whether `=` or `in` may join them."""
    kinds = {left.kind, right.kind}
    if kinds & {"word", "array"}:
        return (left.width, left.signed, left.shape) == (right.width, right.signed, right.shape)
    return len(kinds) == 1 or kinds in ({"mixed", "integer"}, {"mixed", "symbolic"}, {"real", "integer"})


def assignable(target: Type, value: Type) -> bool:
    return comparable(target, value) and (target.kind == value.kind or target.kind in ("mixed", "real"))


def arithmetic(op: str, operands: list[Type]) -> Type:
    """The type of `+ - * / mod neg abs min max` on numbers, before any wrapping."""
    if any(operand.unbounded for operand in operands):
        return REAL if any(operand.kind == "real" for operand in operands) else INTEGER
    left, right = operands[0], operands[-1]
    size = max(-left.low, left.high)
    match op:
        case "+":
            return interval(left.low + right.low, left.high + right.high)
        case "-":
            return interval(left.low - right.high, left.high - right.low)
        case "neg":
            return interval(-left.high, -left.low)
        case "abs":
            return interval(0, size)
        case "*":
            corners = [a * b for a in (left.low, left.high) for b in (right.low, right.high)]
            return interval(min(corners), max(corners))
        case "/":
            size //= max(1, right.low)
            return interval(0 if left.low >= 0 and right.low >= 0 else -size, size)
        case "mod":
            most = max(1, -right.low, right.high) - 1
            return interval(max(min(left.low, 0), -most), min(max(left.high, 0), most))
    choose = min if op == "min" else max
    return interval(choose(left.low, right.low), choose(left.high, right.high))
