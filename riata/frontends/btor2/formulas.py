"""Formulas over a design's names, in SMV's grammar. A plain number beside a word is read as such a word."""

from __future__ import annotations

import re
from collections.abc import Mapping

from riata.frontends.btor2.operators import Operators, vector
from riata.frontends.smv.elaboration import Elaborator, Value
from riata.frontends.smv.hierarchy import Hierarchy, Instance
from riata.frontends.smv.lexer import RESERVED
from riata.frontends.smv.model import SmvModel
from riata.frontends.smv.module_parser import parse_modules
from riata.frontends.smv.recursion import Call
from riata.frontends.smv.syntax import CONNECTIVES, TEMPORAL_OPERATORS, Node, Source
from riata.frontends.smv.typing_rules import TypedTerms
from riata.system.transition_system import System
from riata.system.types import BOOLEAN, Type

_ON_EQUAL_TYPES = CONNECTIVES | {"=", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/", "mod", "min", "max"}
_KEPT = TEMPORAL_OPERATORS | CONNECTIVES | {"A", "E", "TRUE", "FALSE", "mod", "next"}
"""Any other word that SMV reserves, such as `count`, is a name if the design has it."""
_PATH = re.compile(r"(?:(?:\A|(?<!\A)\.)[A-Za-z_][\w$#\\-]*+(?:\[(?:0|[1-9]\d{0,17})\])*+)++", re.ASCII)


def spelt(name: str) -> str:
    """The name in a formula: in quotes, unless SMV's grammar reads it as it stands."""
    return name if _PATH.fullmatch(name) and _KEPT.isdisjoint(re.split(r"[.\[]", name)) else f'"{name}"'


def reader(system: System, names: Mapping[str, int]) -> SmvModel:
    source = Source("MODULE main", None)
    elaborator = _Elaborator(Hierarchy(parse_modules(source), source), system)
    elaborator.rules = _Rules(system.terms)
    elaborator.set_wrapping(False)
    elaborator.values |= {f'"{name}"': term for name, term in names.items()} | dict(names)
    elaborator.hierarchy.declared.update(names)
    model = SmvModel(elaborator, ())
    model.unreserved = (RESERVED - _KEPT) & {part for name in names for part in re.split(r"[.\[]", name)}
    return model


class _Rules(TypedTerms):
    def apply(self, op: str, args: list[int], node: Node) -> int:
        if op in _ON_EQUAL_TYPES and len(args) == 2:
            types = [self.terms[term].type for term in args]
            args = [self.like(term, other, node) for term, other in zip(args, types[::-1], strict=True)]
        return super().apply(op, args, node)

    def like(self, term: int, type: Type, node: Node) -> int:
        """A constant integer as a value of this type. Any other term stays as it is."""
        is_integer = self.terms[term].type.kind == "integer"
        if (
            not is_integer
            or type.kind not in ("word", "boolean")
            or (value := self.known_integer(term)) is None
        ):
            return term
        if not (value in (0, 1) if type == BOOLEAN else type.low <= value <= type.high):
            raise node.error(f"this number does not fit in {type}")
        return (
            Operators(self.terms).constant(value, 1) if type == BOOLEAN else self._word_constant(value, type)
        )


class _Elaborator(Elaborator):
    rules: _Rules

    def _reference(self, node: Node, scope: Instance, shifted: bool) -> Call[Value]:
        """Besides names: a cell of an array, and a bit of a word."""
        name = yield self._path(node, scope)
        if name in self.values:
            if shifted and self.terms[self._term(self.values[name])].op != "var":
                raise node.error("next takes only inputs and states; X takes any signal")
            return (yield super()._reference(node, scope, shifted))
        if node.op != "[]":
            raise node.error(self._undefined(node, name, scope))
        whole = self._term((yield self._value(node.args[0], scope, shifted, "in an array")))
        index = self._term((yield self._value(node.args[1], scope, shifted, "in an index")))
        operators = Operators(self.terms)
        if shape := self.terms[whole].type.shape:
            index = self.rules.like(index, wanted := vector(shape[0]), node)
            if self.terms[index].type != wanted:
                raise node.error(f"an index of this array is {wanted}, not {self.terms[index].type}")
            return operators.read(whole, index, shape[1])
        position, type = self.rules.integer(index, node), self.terms[whole].type
        if type.kind not in ("word", "boolean") or not 0 <= position < operators.width(whole):
            raise node.error(f"{type} has no bit {position}")
        return operators.slice(whole, position, position)

    @staticmethod
    def _term(value: Value) -> int:
        assert isinstance(value, int)
        return value
