"""SMV's expressions and temporal formulas, by precedence climbing (Pratt 1973).

A table-driven parser would spend longer on building its tables, and on a long formula, than Riata
spends on checking most models.
"""

from __future__ import annotations

import re
from fractions import Fraction

from riata.frontends.smv import limits
from riata.frontends.smv.lexer import FUNCTION_ARITIES, UNRESERVED_FUNCTIONS, Tokens
from riata.frontends.smv.recursion import Call, run
from riata.frontends.smv.syntax import CTL_PREFIXES, LTL_OPERATORS, LTL_PREFIXES, Node
from riata.limits import OPERATOR_BOUND

_LEVELS = ["->", "<->", "?", "| xor xnor", "&", "U V S T W R M", "= != < > <= >=", "in", "union", ".."]
_LEVELS += ["<< >>", "+ -", "* / mod", "::"]
POWER = {sign: power for power, level in enumerate(_LEVELS, 1) for sign in level.split()}
TIGHTEST = len(_LEVELS) + 1
ARITHMETIC = POWER["<<"]
_TEMPORAL_PREFIXES = LTL_PREFIXES | CTL_PREFIXES
_WITH_INTERVALS = frozenset("FGHOUVSTR")
_WORD = re.compile(r"0([us]?)([bodh])(\d{0,9})_(\w+)")
_DIGIT_BITS = {"b": 1, "o": 3, "h": 4}


def _is_integer(node: Node) -> bool:
    return (node.args[0] if node.op == "neg" else node).op == "number"


class ExpressionParser:
    quantified_infixes = frozenset("U")
    """Those that may stand in `A [ ]` and `E [ ]`."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens

    def parse(self, power: int = 0) -> Node:
        return run(self._expression(power))

    def definition(self) -> Node:
        """An expression, or the elements of an array in brackets."""
        return run(self._definition())

    def reference(self) -> Node:
        """A name with any fields and indices, such as `a.b[2]`."""
        if self.tokens.kind != "self" and self.tokens.kind != "name":
            raise self.tokens.unexpected("a name")
        return self.parse(TIGHTEST)

    def name(self) -> Node:
        start = self.tokens.start
        word = self.tokens.expect("name")
        return self.tokens.node("name", start, value=word)

    def integer(self) -> int:
        sign = -1 if self.tokens.accept("-") else 1
        self.tokens.accept("+")
        self._require_short()
        return sign * int(self.tokens.expect("number"))

    def _definition(self) -> Call[Node]:
        tokens, start = self.tokens, self.tokens.start
        if not tokens.accept("["):
            return (yield self._expression(0))
        elements = [(yield self._definition())]
        while tokens.accept(","):
            elements.append((yield self._definition()))
        tokens.expect("]")
        return tokens.node("array", start, *elements)

    def _expression(self, power: int, until: bool = True) -> Call[Node]:
        """Operators of at least this power. Without `until`, U is left for the enclosing `E [ ]`."""
        tokens, start = self.tokens, self.tokens.start
        if tokens.accept("("):
            left = yield self._expression(0)
            tokens.expect(")")
            left.start, left.end = start, tokens.previous_end
        else:
            left = self._leaf() or (yield self._operand())
        if tokens.kind in (".", "["):
            left = yield self._selections(left, start)
        while POWER.get(tokens.kind, -1) >= power and (until or tokens.kind not in self.quantified_infixes):
            at, op = tokens.start, tokens.take()
            bounds = self._steps(op) if op in LTL_OPERATORS else None
            middle = []
            if op == "?":
                middle.append((yield self._expression(0)))
                tokens.expect(":")
            right = self._closed_leaf() or (
                yield self._expression(POWER[op] + (op not in ("->", "?")), until)
            )
            left = tokens.node(op, start, left, *middle, right, at=at, value=bounds)
            if op == ".." and not all(map(_is_integer, left.args)):
                raise left.error("outside a type, the ends of a range are plain numbers")
        return left

    def _closed_leaf(self) -> Node | None:
        """A name just before a closing bracket. Generated files have so many that this short cut pays."""
        return self.name() if self.tokens.kind == "name" and self.tokens.peek() == ")" else None

    def _leaf(self) -> Node | None:
        tokens, start, kind = self.tokens, self.tokens.start, self.tokens.kind
        value: object
        if tokens.word in UNRESERVED_FUNCTIONS and tokens.peek() == "(":
            return None
        if kind in ("name", "self", "TRUE", "FALSE"):
            value = tokens.take()
        elif kind == "number":
            value = self.integer()
        elif kind == "wordconst":
            value = self._word()
        elif kind in ("fraction", "ratio"):
            kind, value = "fraction", self._fraction()
        else:
            return None
        return tokens.node(kind, start, value=value)

    def _operand(self) -> Call[Node]:
        tokens, start, kind = self.tokens, self.tokens.start, self.tokens.kind
        if tokens.accept("{"):
            inner, *others = yield self._list("}")
            if others:
                return tokens.node("set", start, inner, *others)
            inner.start, inner.end = start, tokens.previous_end  # as in NuSMV, {a} is just a
            return inner
        if kind in ("!", "-", "+"):
            tokens.take()
            operand = yield self._expression(TIGHTEST)
            return operand if kind == "+" else tokens.node("!" if kind == "!" else "neg", start, operand)
        if kind in _TEMPORAL_PREFIXES:
            tokens.take()
            bounds = self._ctl_bounds() if "B" in kind else self._steps(kind)
            return tokens.node(kind, start, (yield self._expression(POWER["="])), value=bounds)
        if kind in ("A", "E"):
            return (yield self._quantified_until())
        if kind == "case":
            return (yield self._case())
        if kind == "[":
            raise tokens.error("a list in brackets can only be the whole of a DEFINE; a set has braces")
        if tokens.word in FUNCTION_ARITIES:
            return (yield self._call())
        raise tokens.unexpected("a name or an expression")

    def _selections(self, base: Node, start: int) -> Call[Node]:
        tokens = self.tokens
        while tokens.kind in (".", "["):
            at = tokens.start
            if tokens.take() == ".":
                field = tokens.take() if tokens.kind == "number" else tokens.expect("name")
                base = tokens.node(".", start, base, value=field)
                continue
            indices = [(yield self._expression(0))]
            if tokens.accept(":"):
                indices.append((yield self._expression(0)))
            tokens.expect("]")
            base = tokens.node("[]" if len(indices) == 1 else "[:]", start, base, *indices, at=at)
        return base

    def _list(self, closing: str) -> Call[list[Node]]:
        members = [(yield self._expression(0))]
        while self.tokens.accept(","):
            members.append((yield self._expression(0)))
        self.tokens.expect(closing)
        return members

    def _call(self) -> Call[Node]:
        tokens, start = self.tokens, self.tokens.start
        if tokens.peek() not in ("(", "word"):
            raise tokens.unexpected("a name or an expression")
        function, width = tokens.take(), []
        if function in ("signed", "unsigned") and tokens.accept("word"):
            tokens.expect("[")
            function, width = f"{function[0]}wconst", (yield self._list("]"))
        tokens.expect("(")
        call = tokens.node(function, start, *(yield self._list(")")), *width)
        if (arity := FUNCTION_ARITIES[function]) not in (None, len(call.args)):
            raise call.error(f"{function} takes {arity} argument{'s' * (arity != 1)}")
        return call

    def _case(self) -> Call[Node]:
        tokens, start, parts = self.tokens, self.tokens.start, list[Node]()
        tokens.take()
        while not parts or not tokens.accept("esac"):
            for separator in ":;":
                parts.append((yield self._expression(0)))
                tokens.expect(separator)
        return tokens.node("case", start, *parts)

    def _quantified_until(self) -> Call[Node]:
        tokens, start = self.tokens, self.tokens.start
        if tokens.peek() != "[":
            raise tokens.error(f"{tokens.kind} is a reserved word that begins CTL's {tokens.kind} [p U q]")
        quantifier, _ = tokens.take(), tokens.take()
        left = yield self._expression(0, until=False)
        bounds: tuple[int, int | None] | None
        if tokens.accept("BU"):
            op, bounds = "U", self._ctl_bounds()
        else:
            op = tokens.take() if tokens.kind in self.quantified_infixes else tokens.expect("U")
            bounds = self._steps(quantifier + op)
        right = yield self._expression(0)
        tokens.expect("]")
        return tokens.node(quantifier + op, start, left, right, value=bounds)

    def _steps(self, op: str) -> tuple[int, int | None] | None:
        """The interval after a temporal operator: `[1,3]`, or `[1,+oo)` with no upper bound."""
        tokens = self.tokens
        if op not in _WITH_INTERVALS or not tokens.accept("["):
            return None
        start, low, _ = tokens.start, self.integer(), tokens.expect(",")
        tokens.accept("+")
        if tokens.word == "oo":
            _, _ = tokens.take(), tokens.expect(")")
            return self._bounds(low, low, start)[0], None
        bounds = self._bounds(low, self.integer(), start)
        tokens.expect("]")
        return bounds

    def _ctl_bounds(self) -> tuple[int, int]:
        start, low, _ = self.tokens.start, self.integer(), self.tokens.expect("..")
        return self._bounds(low, self.integer(), start)

    def _bounds(self, low: int, high: int, start: int) -> tuple[int, int]:
        if not 0 <= low <= high <= OPERATOR_BOUND:
            message = f"bounds rise from 0 to at most {OPERATOR_BOUND:,}"
            if max(abs(low), abs(high)) < 2**63:
                message += f", but these are {low} and {high}"
            raise self.tokens.node("bounds", start).error(message)
        return low, high

    def _word(self) -> tuple[int, int, bool]:
        """The value, width and signedness of a constant such as `0sd8_5`."""
        tokens = self.tokens
        self._require_short()
        try:
            sign, base, size, digits = _WORD.findall(tokens.word.lower())[0]
            digits = digits.replace("_", "")
            value = int(digits, 1 << _DIGIT_BITS[base] if base in _DIGIT_BITS else 10)
            width = int(size) if size else _DIGIT_BITS[base] * len(digits)
        except (IndexError, KeyError, ValueError):
            raise tokens.error("a word constant has a base, a width and digits, as in 0ud8_255") from None
        if not 0 < width <= limits.WORD_WIDTH:
            raise tokens.error(f"a word has 1 to {limits.WORD_WIDTH:,} bits")
        if value >> width or (sign == "s" and base == "d" and value > 1 << width - 1):
            raise tokens.error(f"this constant does not fit in {width} bits")
        tokens.take()
        return value, width, sign == "s"

    def _fraction(self) -> Fraction:
        self._require_short()
        if re.search(r"/0+$|[eE][+-]?\d{4}", self.tokens.word):
            raise self.tokens.error("this real constant divides by zero or has too large an exponent")
        value = Fraction(self.tokens.word.lstrip("fF'"))
        if max(value.as_integer_ratio()) >= limits.TOO_LONG:
            raise self.tokens.error(f"written out, a number has at most {limits.NUMBER_DIGITS:,} digits")
        self.tokens.take()
        return value

    def _require_short(self) -> None:
        if len(self.tokens.word) > limits.NUMBER_DIGITS:
            raise self.tokens.error(f"a number has at most {limits.NUMBER_DIGITS:,} digits")
