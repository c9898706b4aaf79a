"""BTOR2's operators as terms, with SMT-LIB's meaning. A vector of one bit is a Boolean, any other a word."""

from __future__ import annotations

from functools import cache

from riata.system import types
from riata.system.terms import FALSE, TRUE, Terms
from riata.system.types import BOOLEAN, Type

_BITWISE = {"and": "&", "or": "|", "xor": "xor", "xnor": "xnor", "iff": "xnor", "implies": "->"}
_ARITHMETIC = {"add": "+", "sub": "-", "mul": "*", "neg": "neg", "udiv": "udiv", "urem": "urem"}
_ARITHMETIC |= {"sll": "shl", "srl": "lshr", "sra": "ashr"}
_ORDERS = {"lt": "<", "lte": "<=", "gt": ">", "gte": ">="}
_OVERFLOWS = {"addo": "+", "subo": "-", "mulo": "*"}

UNARY = frozenset(["not", "neg", "inc", "dec"])
REDUCTIONS = frozenset(["redand", "redor", "redxor"])
BINARY = frozenset([*_BITWISE, *_ARITHMETIC, "nand", "nor", "rol", "ror", "sdiv", "srem", "smod"]) - UNARY
PREDICATES = frozenset(sign + name for sign in "us" for name in (*_ORDERS, *_OVERFLOWS, "divo"))

word = cache(types.word)


def vector(width: int) -> Type:
    return BOOLEAN if width == 1 else word(width)


class Operators:
    """The operands are terms whose sorts have been checked."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms

    def width(self, term: int) -> int:
        return self.terms[term].type.width or 1

    def constant(self, value: int, width: int) -> int:
        if width == 1:
            return TRUE if value else FALSE
        return self._number(value, width)

    def apply(self, op: str, left: int, right: int) -> int:
        """An operator on vectors of one width. For a unary one, `right` is `left`."""
        add = self.terms.add
        if op in _BITWISE:
            return add(_BITWISE[op], (left, right), self.terms[left].type)
        if op in ("not", "nand", "nor"):
            return self.inverted(left if op == "not" else self.apply(op[1:], left, right))
        if op in ("eq", "neq"):
            return add("=" if op == "eq" else "!=", (left, right))
        if op in REDUCTIONS:
            return self._reduced(op, left)
        left, right = self._word(left), self._word(right)
        if op in PREDICATES:
            return self._predicate(op[1:], op[0] == "s", left, right)
        return self._vector(self._arithmetic(op, left, right))

    def inverted(self, term: int) -> int:
        op, args, type, _, _ = self.terms[term]
        return args[0] if op == "!" else self.terms.add("!", (term,), type)

    def choice(self, condition: int, then: int, otherwise: int) -> int:
        op, args, type, _, _ = self.terms[then]
        if op == "write" and args[0] == otherwise:  # a write enable then costs a gate, not one for each bit
            return self.terms.add(op, (*args[:3], self.terms.logic("&", condition, args[3])), type)
        return self.terms.add("case", (condition, then, TRUE, otherwise), type)

    def slice(self, term: int, upper: int, lower: int) -> int:
        if upper - lower + 1 == self.width(term):
            return term
        if upper == lower:
            return self._bit(term, lower)
        return self.terms.add("[:]", (term,), word(upper - lower + 1), lower)

    def concat(self, high: int, low: int) -> int:
        type = word(self.width(high) + self.width(low))
        return self.terms.add("::", (self._word(high), self._word(low)), type, self.width(low))

    def extended(self, term: int, more: int, signed: bool) -> int:
        if not more:
            return term
        narrow = self._signed(self._word(term)) if signed else self._word(term)
        return self.terms.add("cast", (narrow,), word(self.width(term) + more))

    def read(self, array: int, index: int, width: int) -> int:
        return self._vector(self.terms.add("read", (array, self._word(index)), word(width)))

    def write(self, array: int, index: int, element: int) -> int:
        operands = array, self._word(index), self._word(element), TRUE
        return self.terms.add("write", operands, self.terms[array].type)

    def filled(self, type: Type, element: int) -> int:
        assert type.shape
        return self.terms.add("fill", (self._word(element),), type, type.shape[0])

    def _number(self, value: int, width: int) -> int:
        return self.terms.add("const", (), word(width), value % (1 << width))

    def _word(self, term: int) -> int:
        return term if self.terms[term].type.width else self.terms.add("word1", (term,), word(1))

    def _vector(self, term: int) -> int:
        return self._bit(term, 0) if self.width(term) == 1 else term

    def _bit(self, term: int, position: int) -> int:
        return self.terms.add("bit", (term,), BOOLEAN, position)

    def _sign(self, term: int) -> int:
        return self._bit(term, self.width(term) - 1)

    def _signed(self, term: int) -> int:
        return self.terms.add("cast", (term,), word(self.width(term), True))

    def _on_words(self, op: str, *operands: int) -> int:
        return self.terms.add(op, operands, self.terms[operands[0]].type)

    def _equals(self, term: int, value: int) -> int:
        return self.terms.add("=", (term, self._number(value, self.width(term))))

    def _reduced(self, op: str, term: int) -> int:
        if self.width(term) == 1:
            return term
        if op == "redxor":
            return self.terms.add("parity", (term,))
        return self._equals(term, -1) if op == "redand" else self.inverted(self._equals(term, 0))

    def _arithmetic(self, op: str, left: int, right: int) -> int:
        if op in ("inc", "dec"):
            return self._on_words("+" if op == "inc" else "-", left, self._number(1, self.width(left)))
        if op in ("rol", "ror"):
            return self._rotated(left, right, *(("shl", "lshr") if op == "rol" else ("lshr", "shl")))
        if op in ("sdiv", "srem", "smod"):
            return self._signed_division(op, left, right)
        return self._on_words(_ARITHMETIC[op], *((left,) if op == "neg" else (left, right)))

    def _rotated(self, term: int, amount: int, forth: str, back: str) -> int:
        on_words, width = self._on_words, self.width(term)
        if width & (width - 1):
            amount = on_words("urem", amount, self._number(width, width))
        else:
            amount = on_words("&", amount, self._number(width - 1, width))
        rest = on_words("-", self._number(width, width), amount)
        return on_words("|", on_words(forth, term, amount), on_words(back, term, rest))

    def _signed_division(self, op: str, left: int, right: int) -> int:
        def negated_if(condition: int, term: int) -> int:
            return self.choice(condition, self._on_words("neg", term), term)

        sizes = negated_if(self._sign(left), left), negated_if(self._sign(right), right)
        signs_differ = self.terms.logic("xor", self._sign(left), self._sign(right))
        if op == "sdiv":
            return negated_if(signs_differ, self._on_words("udiv", *sizes))
        remainder = negated_if(self._sign(left), self._on_words("urem", *sizes))
        if op == "srem":
            return remainder
        is_off = self.terms.logic("&", signs_differ, self.inverted(self._equals(remainder, 0)))
        return self.choice(is_off, self._on_words("+", remainder, right), remainder)

    def _predicate(self, name: str, signed: bool, left: int, right: int) -> int:
        add, width = self.terms.add, self.width(left)
        if name in _ORDERS:
            return add(_ORDERS[name], (self._signed(left), self._signed(right)) if signed else (left, right))
        if name == "divo":
            return (
                add("&", (self._equals(left, 1 << width - 1), self._equals(right, -1))) if signed else FALSE
            )
        more = width if name == "mulo" else 1
        exact = self._on_words(
            _OVERFLOWS[name], *(self.extended(term, more, signed) for term in (left, right))
        )
        return add("!=", (exact, self.extended(self.slice(exact, width - 1, 0), more, signed)))
