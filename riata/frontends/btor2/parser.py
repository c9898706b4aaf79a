"""From the lines of a BTOR2 file to terms, with every operand's sort checked."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

from riata.frontends.btor2.lines import Line
from riata.frontends.btor2.operators import BINARY, PREDICATES, REDUCTIONS, UNARY, Operators, vector
from riata.models.notices import nearest
from riata.system import limits, types
from riata.system.transition_system import System, Variable
from riata.system.types import BOOLEAN, Type

WIDTH = 2 * limits.WORD_WIDTH
"""In bits. Python still writes a number of this size in decimal."""
_LITERALS = {
    "const": (re.compile("[01]+"), 2, "binary"),
    "constd": (re.compile("-?[0-9]+"), 10, "decimal"),
    "consth": (re.compile("[0-9a-fA-F]+"), 16, "hexadecimal"),
}
_CONSTANTS = {"zero": 0, "one": 1, "ones": -1}
_MARKS = ("bad", "constraint", "fair", "justice", "output")
_ON_VECTORS = UNARY | REDUCTIONS | BINARY | PREDICATES
_OTHERS = ("input", "state", "init", "next", "eq", "neq", "ite", "slice", "concat", "uext", "sext")
_KEYWORDS = frozenset([*_ON_VECTORS, *_LITERALS, *_CONSTANTS, *_MARKS, *_OTHERS, "read", "write", "sort"])
_BTOR1 = ("var", "array", "root", "cond", "acond", "anext", "ne")


class Entry(NamedTuple):
    line: Line
    terms: list[int]
    symbol: str | None


class Parser:
    def __init__(self) -> None:
        self.system = System()
        self.operators = Operators(self.system.terms)
        self.entries: dict[str, list[Entry]] = defaultdict(list)
        """By keyword: inputs, states, properties, constraints and outputs. Under `signal`: other symbols."""
        self.assigned: dict[str, dict[int, Entry]] = {"init": {}, "next": {}}
        """By the number of a state as a variable."""
        self.gates = 0
        """The lines that are an operator or a constant."""
        self._terms, self._sorts, self._nodes = self.system.terms, dict[int, Type](), dict[int, int]()
        self._lines: dict[int, int] = {}
        self._states: dict[int, int] = {}
        self._line, self._place = Line(0, ""), 0

    def add(self, line: Line) -> None:
        self._line, self._place = line, 0
        if not (identifier := self._number("an id")):
            raise line.error(0, "ids begin at 1")
        if (first := self._lines.setdefault(identifier, line.number)) != line.number:
            raise line.error(0, f"the id {identifier} is already that of line {first}")
        if (keyword := self._keyword()) == "sort":
            self._sorts[identifier] = self._new_sort()
            self._symbol()
        elif keyword in _MARKS:
            count = self._number("the number of conditions") if keyword == "justice" else 1
            terms = [self._operand(None if keyword == "output" else BOOLEAN) for _ in range(count)]
            self.entries[keyword].append(Entry(line, terms, self._symbol()))
        elif keyword in self.assigned:
            self._assign(keyword, self._sort())
        else:
            sort = self._sort()
            term = self._nodes[identifier] = self._node(keyword, sort)
            if (made := self._terms[term].type) != sort:
                raise line.error(2, f"this {keyword} gives {_name(made)}, but the sort is {_name(sort)}")
            if keyword == "state":
                self._states[identifier] = self._terms[term].value
            is_variable = keyword in ("input", "state")
            self.gates += not is_variable
            if (symbol := self._symbol()) or is_variable:
                self.entries[keyword if is_variable else "signal"].append(Entry(line, [term], symbol))

    def _keyword(self) -> str:
        line, self._place = self._line, 2
        if (keyword := line.word(1)) in _BTOR1 or (
            keyword in _KEYWORDS and keyword != "sort" and not self._sorts
        ):
            advice = "" if keyword in _BTOR1 else " if it has no sorts"
            raise line.error(1, f"expected BTOR2, which begins with a sort; this is the older BTOR{advice}")
        if keyword not in _KEYWORDS:
            error = line.unexpected(1, "an operator")
            error.message += (
                f"; did you mean {near}?" if (near := nearest(keyword, sorted(_KEYWORDS), 0.7)) else ""
            )
            raise error
        return keyword

    def _number(self, wanted: str, prefix: str = "") -> int:
        self._place += 1
        return self._line.whole_number(self._place - 1, wanted, prefix)

    def _fault(self, message: str) -> Exception:
        """About the word that was read last."""
        return self._line.error(self._place - 1, message)

    def _symbol(self) -> str | None:
        if len(self._line.words) > self._place + 1:
            raise self._line.unexpected(
                self._place + 1, "the end of the line or a ; comment after one symbol"
            )
        return self._line.word(self._place) or None

    def _new_sort(self) -> Type:
        kind, self._place = self._line.word(2), 3
        if kind == "array":
            return types.array(self._element_width(), self._element_width())
        if kind != "bitvec":
            raise self._line.unexpected(2, "bitvec or array")
        if not 0 < (width := self._number("a width")) <= WIDTH:
            raise self._fault(f"a bit-vector has 1 to {WIDTH:,} bits, not {width:,}")
        return vector(width)

    def _element_width(self) -> int:
        if (sort := self._sort()).shape:
            raise self._fault("Riata does not read nested arrays: indices and elements must be bit-vectors")
        return sort.width or 1

    def _sort(self) -> Type:
        if (identifier := self._number("the id of a sort")) not in self._sorts:
            raise self._absent(identifier, "a sort")
        return self._sorts[identifier]

    def _absent(self, identifier: int, wanted: str) -> Exception:
        if (line := self._lines.get(identifier, self._line.number)) == self._line.number:
            return self._fault(f"no earlier line has the id {identifier}")
        return self._fault(f"the id {identifier}, of line {line}, is not {wanted}")

    def _operand(self, sort: Type | None = None) -> int:
        if (term := self._nodes.get(identifier := self._number("the id of an operand", "-"))) is None:
            raise self._absent(identifier, "a value")
        if (type := self._terms[term].type) is not sort and sort is not None and type != sort:
            raise self._fault(f"this operand is {_name(type)}, but {_name(sort)} is needed")
        if self._line.words[self._place - 1][0] != "-":
            return term
        if type.shape:
            raise self._fault("an array cannot be negated")
        return self.operators.inverted(term)

    def _bit_vector(self) -> int:
        if self._terms[term := self._operand()].type.shape:
            raise self._fault("this operand is an array, but a bit-vector is needed")
        return term

    def _assign(self, keyword: str, sort: Type) -> None:
        if (number := self._states.get(identifier := self._number("the id of a state"))) is None:
            raise self._absent(identifier, "a state")
        if (type := self.system.variables[number].type) != sort:
            raise self._fault(f"this state is {_name(type)}, but the sort is {_name(sort)}")
        if earlier := self.assigned[keyword].get(number):
            raise self._fault(f"this state already has its {keyword} in line {earlier.line.number}")
        if keyword == "next" or not sort.shape:
            value = self._operand(sort)
        elif (type := self._terms[value := self._operand()].type) == vector(sort.shape[1]):
            value = self.operators.filled(sort, value)
        elif type != sort:
            raise self._fault(f"this operand is {_name(type)}, but {_name(sort)} or an element is needed")
        self.assigned[keyword][number] = Entry(self._line, [value], self._symbol())

    def _node(self, keyword: str, sort: Type) -> int:
        operators = self.operators
        if keyword in _ON_VECTORS or keyword in ("eq", "neq"):
            if keyword in ("iff", "implies"):
                left = self._operand(BOOLEAN)
            else:
                left = self._bit_vector() if keyword in _ON_VECTORS else self._operand()
            is_unary = keyword in UNARY or keyword in REDUCTIONS
            return operators.apply(keyword, left, left if is_unary else self._operand(self._terms[left].type))
        match keyword:
            case "ite":
                return operators.choice(self._operand(BOOLEAN), self._operand(sort), self._operand(sort))
            case "concat":
                return operators.concat(self._bit_vector(), self._bit_vector())
            case "uext" | "sext":
                term, more = self._bit_vector(), self._number("a number of bits")
                if more > WIDTH:
                    raise self._fault(f"a bit-vector has at most {WIDTH:,} bits")
                return operators.extended(term, more, keyword == "sext")
            case "slice":
                return self._slice(self._bit_vector())
            case "input" | "state":
                self.system.variables.append(Variable("", sort, keyword == "input"))
                return self.system.read(len(self.system.variables) - 1)
            case "read" | "write":
                return self._access(keyword, self._operand())
        if sort.shape:
            raise self._fault("a constant is a bit-vector, but this sort is an array")
        width = sort.width or 1
        return operators.constant(
            _CONSTANTS[keyword] if keyword in _CONSTANTS else self._literal(keyword, width), width
        )

    def _slice(self, term: int) -> int:
        if (upper := self._number("the upper bit")) >= (width := self.operators.width(term)):
            raise self._fault(f"the operand's bits are 0 to {width - 1}")
        if (lower := self._number("the lower bit")) > upper:
            raise self._fault("the lower bit is above the upper one")
        return self.operators.slice(term, upper, lower)

    def _access(self, keyword: str, array: int) -> int:
        if not (shape := self._terms[array].type.shape):
            raise self._fault("this operand is a bit-vector, but an array is needed")
        index = self._operand(vector(shape[0]))
        if keyword == "read":
            return self.operators.read(array, index, shape[1])
        return self.operators.write(array, index, self._operand(vector(shape[1])))

    def _literal(self, keyword: str, width: int) -> int:
        (pattern, base, notation), digits = _LITERALS[keyword], self._line.word(self._place)
        if not pattern.fullmatch(digits):
            raise self._line.unexpected(self._place, f"a {notation} number")
        self._place += 1
        if base == 2 and len(digits) != width:
            raise self._fault(f"this constant has {len(digits):,} bits, but its sort has {width:,}")
        is_short = base != 10 or len(digits) <= WIDTH // 3
        if not is_short or not -(1 << width - 1) <= int(digits, base) < 1 << width:
            raise self._fault(f"this constant does not fit in {_name(vector(width))}")
        return int(digits, base)


def _name(sort: Type) -> str:
    if sort.shape:
        return "array from bitvec {} to bitvec {}".format(*sort.shape)
    return f"bitvec {sort.width or 1}"
