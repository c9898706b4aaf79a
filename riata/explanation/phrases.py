"""Subformulas as text that is short enough for a sentence or a table row.

Each kind of model has its own spellings and precedence, so nested operators are always bracketed.
"""

from __future__ import annotations

from riata.logic.formula import UNBOUNDED, Counted, Formula, Node, Op
from riata.logic.intervals import SINGLE_STEPS, interval_of
from riata.logic.printer import format_atom, symbol

_IN_SMV = ("smv", "btor2")
_SPELLINGS: dict[str, dict[Op, str]] = {
    "fsp": {Op.ALWAYS: "[]", Op.EVENTUALLY: "<>", Op.AND: "&&", Op.OR: "||"},
    **{kind: {Op.RELEASE: "V", Op.TRUE: "TRUE", Op.FALSE: "FALSE"} for kind in _IN_SMV},
}
WRITTEN_OUT = 200
"""A `longest` that shows most formulas whole. Expanded quantifiers can make one far longer than its text."""
_WRITTEN_CLOSE = ("!", "[]", "<>", "A", "E")


class Phrases:
    """In the notation of models of this `kind`. A subformula of up to length `longest` is written out."""

    def __init__(self, formula: Formula, kind: str = "kripke", longest: int = 26) -> None:
        self._formula, self._kind, self._longest = formula, kind, longest
        self.lengths: list[int] = []
        for number in range(formula.length):
            self.lengths.append(1 + sum(self.lengths[each] for each in formula.as_written(number).operands))

    def __getitem__(self, number: int) -> str:
        """The subformula. Of a longer one it gives the top, with ellipses for the rest."""
        return self._text(
            number, self._longest if self.lengths[number] <= self._longest else self._longest // 2
        )

    def _text(self, number: int, room: int) -> str:
        """At most `room` operators and atoms, which also bounds the depth of the recursion."""
        node = self._formula.as_written(number)
        if node.op is Op.ATOM:
            name = self._formula.atoms[self._formula.nodes[number].left]
            return format_atom(name) if self._kind in ("kripke", "circuit") else name
        sign, quantifier = self._sign(node), self._quantifier(node)
        if not node.operands:
            return sign
        first, last = node.operands[0], node.operands[-1]
        if len(node.operands) == 1:
            blank = "" if sign in _WRITTEN_CLOSE else " "
            return f"{quantifier}{sign}{blank}{self._operand(node, first, room - 1)}"
        left_room = min(self.lengths[first], max(room // 2, room - 1 - self.lengths[last]))
        left, right = self._operand(node, first, left_room), self._operand(node, last, room - 1 - left_room)
        text = f"{left} {sign} {right}"
        return f"{quantifier}({text})" if quantifier else text

    def _sign(self, node: Node | Counted) -> str:
        op = UNBOUNDED.get(node.op, node.op)
        plain, sign = _SPELLINGS.get(self._kind, {}).get(op) or symbol(Node(op)), symbol(node)
        low, high = interval_of(node)
        if self._kind in _IN_SMV and high is not None and op not in SINGLE_STEPS:
            return f"{plain}[{low},{high}]"
        return plain + sign.removeprefix(symbol(Node(op)))

    def _quantifier(self, node: Node | Counted) -> str:
        return symbol(Node(node.quantifier)) if isinstance(node, Counted) and node.quantifier else ""

    def _operand(self, parent: Node | Counted, number: int, room: int) -> str:
        if room < min(self.lengths[number], 2):
            return "…"
        node, text = self._formula.as_written(number), self._text(number, room)
        if node.op is Op.ATOM:
            is_expression = self._kind in _IN_SMV and " " in text
            return f"({text})" if is_expression and len(parent.operands) == 1 else text
        is_chain = node.op is parent.op and node.op in (Op.AND, Op.OR)
        return (
            f"({text})" if len(node.operands) == 2 and not is_chain and not self._quantifier(node) else text
        )
