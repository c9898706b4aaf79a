"""NuSMV's rules for the operands of each operator, and the type of its result."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from riata.frontends.smv import limits
from riata.frontends.smv.syntax import CONNECTIVES, Node
from riata.system import types
from riata.system.interpreter import Failure, constant_value, wrap
from riata.system.terms import FALSE, PARTIAL, TRUE, Terms
from riata.system.types import BOOLEAN, MACHINE_INTEGER, Type

_ARITHMETIC = frozenset(["+", "-", "*", "/", "mod", "neg", "abs", "min", "max"])
SHOWN = {"neg": "-", "[:]": "bit selection", "set": "a set"}
NUSMV_WORD_BITS = 64
"""The size of the machine words in which NuSMV converts constants."""


class WideNumber(Exception):
    """Met where integers wrap: a number or a conversion that NuSMV's 32-bit integers do not have."""


def may_be_wide(node: Node) -> bool:
    """Whether this operator or literal can make a wide number."""
    if node.op == "number":
        return bool(node.value > MACHINE_INTEGER.high)
    return node.op in ("fraction", "toint", "uwconst", "swconst")


class TypedTerms:
    """Adds the term for an operator that the source applies, or raises a type error at its place."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.wraps = True
        """Integers wrap at 32 bits as in NuSMV, unless the model or the expression has a wide number."""
        self.skips_wide_words = False
        """`toint` of a word beyond 32 bits then has no value, which shows whether anything reads it."""
        self.origins: dict[int, Node] = {}
        """Where each term that can itself fail was written."""

    def literal(self, node: Node) -> int:
        if node.op == "wordconst":
            value, width, signed = node.value
            return self._word_constant(value, types.word(width, signed))
        if may_be_wide(node):
            self._require_true_integers()
        if node.op == "fraction":
            return self.terms.add("const", (), types.REAL, Fraction(node.value))
        return self.terms.constant(node.value)

    def integer(self, term: int, node: Node) -> int:
        """The value of an expression that must be a constant integer."""
        if (value := self.known_integer(term)) is None:
            raise node.error("a constant integer is needed here")
        return value

    def known_integer(self, term: int) -> int | None:
        type = self.terms[term].type
        if type.kind not in ("integer", "word") or type.is_set:
            return None
        if type.low == type.high and not type.unbounded and not self.terms[term].uses & PARTIAL:
            return type.low
        value = constant_value(self.terms, term) if self.terms[term].uses in (0, PARTIAL) else None
        return None if isinstance(value, Failure) else value

    def as_integer(self, term: int) -> int:
        """The true value of a word of any width, or an integer as it is."""
        type = self.terms[term].type
        return self.terms.add("cast", [term], types.interval(type.low, type.high)) if type.width else term

    def width(self, width: int, node: Node) -> int:
        if not 0 < width <= limits.WORD_WIDTH:
            raise node.error(f"a word has 1 to {limits.WORD_WIDTH:,} bits, not {width:,}")
        return width

    def partial(
        self, node: Node, op: str, args: Sequence[int], type: Type, fails: bool, value: object = None
    ) -> int:
        term = self.terms.add(op, args, type, value, PARTIAL * fails)
        if fails:
            self.origins.setdefault(term, node)
        return term

    def apply(self, op: str, args: list[int], node: Node) -> int:
        operands = [self.terms[term].type for term in args]
        if op in CONNECTIVES and operands[0] == operands[-1] == BOOLEAN:
            return self.terms.add(op, args)
        takes_sets = op in ("case", "set", "union", "in")
        term = (
            None
            if not takes_sets and any(t.is_set for t in operands)
            else self._apply(op, args, operands, node)
        )
        if term is None:
            listed = " and ".join(dict.fromkeys(map(str, operands[1::2] if op == "case" else operands)))
            raise node.error(f"{SHOWN.get(op, op)} cannot take {listed}{_advice(op, operands)}")
        return term

    def _apply(self, op: str, args: list[int], operands: list[Type], node: Node) -> int | None:
        left, right, add = operands[0], operands[-1], self.terms.add
        words = left.kind == "word" and left == right
        numbers = left.is_number and right.is_number
        if op in ("=", "!=", "in"):
            is_allowed = types.comparable(left, right) and (op != "in" or left.kind != "word")
            return add(op, args) if is_allowed else None
        if op in ("<", ">", "<=", ">="):
            return add(op, args) if words or numbers else None
        if op in CONNECTIVES:
            return add(op, args, left) if words else None
        if op in _ARITHMETIC:
            return self._arithmetic(op, args, operands, node) if words or numbers else None
        if op == "case":
            return self._case(args, operands, node)
        if op in ("set", "union"):
            members = types.common(operands)
            if members is None or members.kind == "word":
                return None
            return add("set", args, members._replace(is_set=True))
        if op == "..":
            low, high = (self.integer(term, node) for term in args)
            if low > high:
                raise node.error(f"the range {low}..{high} is empty")
            return add("..", (), types.interval(low, high)._replace(is_set=True), (low, high))
        if op == "count":
            return add(op, args, types.interval(0, len(args))) if set(operands) == {BOOLEAN} else None
        return self._on_words(op, args, operands, node) if left.kind == "word" else self._cast(op, args, node)

    def _arithmetic(self, op: str, args: list[int], operands: list[Type], node: Node) -> int | None:
        type = operands[0] if operands[0].kind == "word" else types.arithmetic(op, operands)
        if type.kind == "integer" and max(-type.low, type.high) >> 2 * limits.WORD_WIDTH:
            type = types.INTEGER  # where nothing wraps, repeated squaring would make an interval enormous
        if op == "mod" and type.kind == "real":
            return None
        divisor = self.terms[args[-1]]
        may_be_zero = divisor.type.unbounded or divisor.type.low <= 0 <= divisor.type.high
        fails = op in ("/", "mod") and (divisor.value == 0 if divisor.op == "const" else may_be_zero)
        term = self._wrapped(self.partial(node, op, args, type, fails))
        if type.unbounded and not self.terms[term].uses & ~PARTIAL:
            value = constant_value(self.terms, term)
            if not isinstance(value, Failure) and max(map(abs, value.as_integer_ratio())) >= limits.TOO_LONG:
                raise node.error(f"this value has more than {limits.NUMBER_DIGITS:,} digits")
        return term

    def _wrapped(self, term: int) -> int:
        type = self.terms[term].type
        if not self.wraps or type.kind != "integer" or MACHINE_INTEGER.spans(type):
            return term
        return self.terms.add("cast", [term], MACHINE_INTEGER)

    def _require_true_integers(self) -> None:
        if self.wraps:
            raise WideNumber

    def _case(self, args: list[int], operands: list[Type], node: Node) -> int | None:
        for place in range(0, len(args), 2):
            if operands[place] != BOOLEAN:
                advice = "; the default arm is TRUE" if self.terms[args[place]].value == 1 else ""
                raise node.args[place].error(f"a condition must be boolean, not {operands[place]}{advice}")
        type = types.common(operands[1::2])
        return type and self.partial(node, "case", args, type, TRUE not in args[::2])

    def _cast(self, op: str, args: list[int], node: Node) -> int | None:
        """Conversions from a Boolean or a number."""
        source, add = self.terms[args[0]].type, self.terms.add
        if (op, source.kind) in (("toint", "integer"), ("floor", "integer"), ("bool", "boolean")):
            return args[0]
        match op, source.kind:
            case "toint", "boolean":
                return add("count", args, types.interval(0, 1))
            case "word1", "boolean":
                return add("cast", [add("count", args, types.interval(0, 1))], types.word(1))
            case "bool", "integer":
                return add("!=", [args[0], self.terms.constant(0)])
            case "floor", "real":
                return add(op, args, types.INTEGER)
            case (("uwconst" | "swconst"), "integer"):
                type = types.word(self.width(self.integer(args[1], node), node), op == "swconst")
                return self._to_word(args, type, node)
        return None

    def _to_word(self, args: list[int], type: Type, node: Node) -> int:
        value = self.known_integer(args[0])
        if value is not None and self.wraps and _nusmv_converts(value, type):
            return self._word_constant(value, type)
        self._require_true_integers()
        if value is None:
            return self.partial(node, "toword", args[::-1], type, not type.spans(self.terms[args[0]].type))
        if not type.low <= value <= type.high:
            raise node.error(f"{value} does not fit in {type}")
        return self._word_constant(value, type)

    def _on_words(self, op: str, args: list[int], operands: list[Type], node: Node) -> int | None:
        left, right, add = operands[0], operands[-1], self.terms.add
        match op:
            case "<<" | ">>" if right.kind == "integer" or (right.kind == "word" and not right.signed):
                fails = right.unbounded or right.low < 0 or right.high > left.width
                return self.partial(node, op, args, left, fails)
            case "::" if right.kind == "word":
                return add(op, args, types.word(self.width(left.width + right.width, node)), right.width)
            case "[:]":
                high, low = (self.integer(term, node) for term in args[1:])
                if not 0 <= low <= high < left.width:
                    raise node.error(f"[{high}:{low}] is no run of bits, high to low, of {left}")
                return add(op, args[:1], types.word(high - low + 1), low)
            case "signed" | "unsigned" if left.signed != (op == "signed"):
                return add("cast", args, types.word(left.width, op == "signed"))
            case "extend" | "resize":
                amount = self.integer(args[1], node)
                type = types.word(self.width(amount + left.width * (op == "extend"), node), left.signed)
                if amount < 0:
                    raise node.error("extend cannot take bits away; resize can")
                return add("narrow" if left.signed and type.width < left.width else "cast", args[:1], type)
            case "toint":
                if not MACHINE_INTEGER.spans(left):
                    if self.skips_wide_words:
                        zero = self.terms.constant(0)
                        return self.partial(node, "case", [FALSE, zero], self.terms[zero].type, True, op)
                    self._require_true_integers()
                return self.as_integer(args[0])
            case "bool" if left.width == 1:
                return add("!=", [args[0], self._word_constant(0, left)])
            case "sizeof":
                return self.terms.constant(left.width)
        return None

    def _word_constant(self, value: int, type: Type) -> int:
        return self.terms.add("const", (), type, wrap(value, type))


def _nusmv_converts(value: int, type: Type) -> bool:
    """Whether NuSMV 2.7.0 makes this word of the constant's low bits, as it does for `uwconst(-1, 8)`."""
    tested = types.word((type.width - 1) % 32 + 1, type.signed)  # its test of the size overflows
    low = types.word(tested.width, True).low if type.width <= NUSMV_WORD_BITS else 0
    return low <= value and (value <= tested.high or (type.signed and tested.width == 1))


def _advice(op: str, operands: list[Type]) -> str:
    kinds = {operand.kind for operand in (operands[1::2] if op == "case" else operands)}
    if op == "!":
        return "; ! binds tighter than a comparison, so write !(x = y)"
    if op in ("=", "!=") and any(operand.is_set for operand in operands):
        return "; membership of a set is written with in"
    if op in ("set", "union", "in") and kinds == {"word"}:
        return "; there are no sets of words"
    if kinds == {"boolean", "integer"}:
        return "; booleans are TRUE and FALSE, and toint makes a number of one"
    return "; write a word constant, as in 0ud8_1" if kinds == {"word", "integer"} else ""
