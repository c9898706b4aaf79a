"""A specification taken apart for explanations. The atoms that engines get are opened down to comparisons."""

from __future__ import annotations

from collections.abc import Container

import numpy as np

from riata.frontends.smv.elaboration import Elaborator
from riata.frontends.smv.expression_parser import POWER
from riata.frontends.smv.formulas import add_operator, logical_parts, temporal_parts
from riata.frontends.smv.hierarchy import Instance
from riata.frontends.smv.printer import expression_text
from riata.frontends.smv.recursion import Call, run
from riata.frontends.smv.syntax import CONNECTIVES, Node
from riata.logic.formula import Formula, FormulaBuilder, Op, TermAtom
from riata.logic.parts import Parts
from riata.system.propositions import propositions
from riata.system.terms import PARTIAL

_MOST_NODES = 5_000
"""Past these, no further DEFINE is opened."""
_REFERENCES = ("name", ".", "[]")


def parts_of(elaborator: Elaborator, node: Node, scope: Instance, taken: Container[str], deep: bool) -> Parts:
    """`taken` has the operators that are names in this model. `deep` is as for `SystemModel.parts`."""
    opener = _Opener(elaborator, temporal_parts(list(logical_parts(node))), taken, deep)
    run(opener.part(node, scope))
    builder = opener.builder
    atoms = tuple(TermAtom(text, opener.terms[text]) for text in builder.atoms)
    formula = Formula(np.array(builder.nodes, np.int32), atoms, builder.counted)
    terms = propositions(formula, elaborator.terms)
    return Parts(formula, "smv", loose=opener.loose, bodies=opener.bodies, terms=terms, names=opener.names)


class _Opener:
    """Atoms go by their text, since a DEFINE and its body have one term."""

    def __init__(
        self, elaborator: Elaborator, temporal: set[Node], taken: Container[str], deep: bool
    ) -> None:
        self._elaborator, self._temporal, self._taken, self._deep = elaborator, temporal, taken, deep
        self._made: dict[tuple[Node, Instance], int] = {}
        self.builder = FormulaBuilder()
        self.terms: dict[str, int] = {}
        self.loose: set[str] = set()
        self.bodies: dict[int, int] = {}
        self.names: dict[int, str] = {}

    def part(self, node: Node, scope: Instance) -> Call[int]:
        if (node, scope) not in self._made:
            if node.op in ("TRUE", "FALSE"):
                made = self.builder.constant(node.op == "TRUE")
            elif node in self._temporal or self._opens(node, scope):
                operands = []
                for operand in node.args:
                    operands.append((yield self.part(operand, scope)))
                made = self._operator(node, operands)
            else:
                made = yield self._atom(node, scope)
            self._made[node, scope] = made
        return self._made[node, scope]

    def _opens(self, node: Node, scope: Instance) -> bool:
        """Apart, operands can mean something else: a wide number keeps a whole expression from wrapping."""
        if node.op not in CONNECTIVES:
            return False
        term = self._elaborator.terms[self._elaborator.term(node, scope)]
        operands = tuple(self._elaborator.term(operand, scope) for operand in node.args)
        return term.args == operands and (self._deep or not term.uses & PARTIAL)

    def _operator(self, node: Node, operands: list[int]) -> int:
        if node.op not in ("W", "M") or node.op not in self._taken:
            return add_operator(self.builder, node, operands)
        outer, inner = (Op.RELEASE, Op.OR) if node.op == "W" else (Op.UNTIL, Op.AND)  # from PSL's `until`
        return self.builder.add(outer, operands[1], self.builder.add(inner, *operands))

    def _atom(self, node: Node, scope: Instance) -> Call[int]:
        elaborator = self._elaborator
        text, power = expression_text(elaborator, node, scope)
        if text in self.terms:
            return self.builder.atom(text)
        term, body = elaborator.term(node, scope), None
        if self._deep:
            self._note_names(node, scope)
            alias = elaborator.hierarchy.aliases.get(elaborator.path(node, scope) or "")
            has_room = len(self.builder.nodes) < _MOST_NODES
            if alias and has_room and elaborator.value(alias.node, alias.scope) == term:
                body = yield self.part(alias.node, alias.scope)
        self.terms[text], atom = term, self.builder.atom(text)
        if body is not None:
            self.bodies[atom] = body
        if power < POWER["="]:
            self.loose.add(text)
        return atom

    def _note_names(self, node: Node, scope: Instance) -> None:
        elaborator, pending = self._elaborator, [node]
        while pending:
            part = pending.pop()
            name = (elaborator.path(part, scope) if part.op in _REFERENCES else None) or ""
            if name in elaborator.hierarchy.aliases or name in elaborator.values:
                if isinstance(term := elaborator.value(part, scope), int):
                    self.names.setdefault(term, name)
            elif part.op != ".":
                pending += part.args
