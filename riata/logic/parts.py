"""A formula as it is shown and explained: each part that was written is a node, with a text of its own."""

from __future__ import annotations

from collections.abc import Container, Mapping
from dataclasses import dataclass, field

from riata.logic.formula import QUANTIFIERS, UNBOUNDED, Counted, Formula, Node
from riata.logic.intervals import interval_of


@dataclass(frozen=True)
class Parts:
    formula: Formula
    kind: str = "kripke"
    """That of the model, in whose grammar the parts are written."""
    labels: Container[str] = ()
    """Words that are read as atoms even if they spell operators, as `EX` does."""
    loose: Container[str] = ()
    """The atoms that need brackets beside a connective, as `a ? b : c` does."""
    bodies: Mapping[int, int] = field(default_factory=dict)
    """For an atom that names a definition: the node of what it stands for, which is no operand of any."""
    terms: Mapping[int, int] = field(default_factory=dict)
    """On a transition system: the term of each node that has no temporal operator."""
    names: Mapping[int, str] = field(default_factory=dict)
    """By term: the definitions that the atoms mention."""

    def written(self, number: int) -> Node | Counted:
        """As `Formula.as_written`, and a quantifier is one with the temporal operator under it."""
        node = self.formula.as_written(number)
        if isinstance(node, Counted) or node.op not in QUANTIFIERS:
            return node
        path = self.formula.nodes[node.left]
        return Counted(UNBOUNDED.get(path.op, path.op), path.operands, *interval_of(path), node.op)

    def below(self, number: int) -> tuple[int, ...]:
        """The operands, or a definition's body."""
        return (self.bodies[number],) if number in self.bodies else self.written(number).operands


def as_parts(formula: Formula | Parts) -> Parts:
    return formula if isinstance(formula, Parts) else Parts(formula)
