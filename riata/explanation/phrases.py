"""Subformulas as text that is short enough for a sentence or a table row.

Each kind of model has its own spellings and precedence, so nested operators are always bracketed.
"""

from __future__ import annotations

from riata.logic.formula import Formula, Node, Op
from riata.logic.printer import format_atom, symbol

_SPELLINGS: dict[str, dict[Op, str]] = {
    "fsp": {Op.ALWAYS: "[]", Op.EVENTUALLY: "<>", Op.AND: "&&", Op.OR: "||"},
    **{kind: {Op.RELEASE: "V", Op.TRUE: "TRUE", Op.FALSE: "FALSE"} for kind in ("smv", "btor2")},
}
WRITTEN_OUT = 200
"""A `longest` that shows most formulas whole. Expanded quantifiers can make one far longer than its text."""
_WRITTEN_CLOSE = ("!", "[]", "<>", "A", "E")


class Phrases:
    """In the notation of models of this `kind`. A subformula of up to length `longest` is written out."""

    def __init__(self, formula: Formula, kind: str = "kripke", longest: int = 26) -> None:
        self._formula, self._kind, self._longest = formula, kind, longest
        self.lengths: list[int] = []
        for node in formula.nodes:
            self.lengths.append(1 + sum(self.lengths[operand] for operand in node.operands))

    def __getitem__(self, number: int) -> str:
        """The subformula. Of a longer one it gives the top, with ellipses for the rest."""
        return self._text(
            number, self._longest if self.lengths[number] <= self._longest else self._longest // 2
        )

    def _text(self, number: int, room: int) -> str:
        """At most `room` operators and atoms, which also bounds the depth of the recursion."""
        node = self._formula.nodes[number]
        if node.op is Op.ATOM:
            name = self._formula.atoms[node.left]
            return format_atom(name) if self._kind in ("kripke", "circuit") else name
        sign = _SPELLINGS.get(self._kind, {}).get(node.op) or symbol(node)
        if len(node.operands) == 1:
            return f"{sign}{'' if sign in _WRITTEN_CLOSE else ' '}{self._operand(node, node.left, room - 1)}"
        if not node.operands:
            return sign
        left_room = min(self.lengths[node.left], max(room // 2, room - 1 - self.lengths[node.right]))
        left, right = (
            self._operand(node, node.left, left_room),
            self._operand(node, node.right, room - 1 - left_room),
        )
        return f"{left} {sign} {right}"

    def _operand(self, parent: Node, number: int, room: int) -> str:
        if room < min(self.lengths[number], 2):
            return "…"
        node, text = self._formula.nodes[number], self._text(number, room)
        if node.op is Op.ATOM:
            is_expression = self._kind in ("smv", "btor2") and " " in text
            return f"({text})" if is_expression and len(parent.operands) == 1 else text
        is_chain = node.op is parent.op and node.op in (Op.AND, Op.OR)
        return f"({text})" if len(node.operands) == 2 and not is_chain else text
