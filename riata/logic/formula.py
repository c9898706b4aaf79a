"""Formulas as flat trees: a list of nodes in which operands come before their operator.

Every pass over a formula is a loop over that list, so depth costs no stack, and kernels take the
same nodes as an array (`riata.kernels.operators` has the layout). One type serves LTL, with past and
bounded operators, and CTL, where a quantifier stands over each temporal operator. An atom is a label, or
a term of a transition system.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from riata.kernels.operators import FIRST_BINARY, FIRST_UNARY, OPERATOR, Op
from riata.runtime.deadline import POLL_EVERY, in_force, polling

__all__ = ["Formula", "FormulaBuilder", "Node", "Op", "TermAtom"]

QUANTIFIERS = (Op.ALL_PATHS, Op.SOME_PATH)
CONNECTIVES = (Op.NOT, Op.AND, Op.OR, Op.XOR, Op.IMPLIES, Op.IFF)
PAST = tuple(op for op in Op if op >= Op.YESTERDAY)
TEMPORAL = tuple(op for op in Op if op >= FIRST_UNARY and op not in QUANTIFIERS + CONNECTIVES)
UNBOUNDED = {
    Op.BOUNDED_EVENTUALLY: Op.EVENTUALLY,
    Op.BOUNDED_ALWAYS: Op.ALWAYS,
    Op.BOUNDED_UNTIL: Op.UNTIL,
    Op.BOUNDED_ONCE: Op.ONCE,
    Op.BOUNDED_HISTORICALLY: Op.HISTORICALLY,
    Op.BOUNDED_SINCE: Op.SINCE,
}

_OPS = tuple(Op)
_IS_UNARY = tuple(op < FIRST_BINARY or Op.YESTERDAY <= op < Op.SINCE for op in Op)


class TermAtom(str):
    """An atom that is a Boolean term of a transition system. As text it is how the term was written."""

    term: int

    def __new__(cls, text: str, term: int = 0) -> TermAtom:
        atom = super().__new__(cls, text)
        atom.term = term
        return atom


class Node(NamedTuple):
    """One subformula. `left` and `right` are node numbers, but an atom's `left` is its number."""

    op: Op
    left: int = -1
    right: int = -1
    bound: int = 0

    @property
    def operands(self) -> tuple[int, ...]:
        if self.op < FIRST_UNARY:
            return ()
        return (self.left,) if _IS_UNARY[self.op] else (self.left, self.right)


class Counted(NamedTuple):
    """An operator with an interval, such as `F[2..3]`, as it was before it was written out in nodes."""

    op: Op
    operands: tuple[int, ...]
    low: int
    high: int | None
    quantifier: Op | None


@dataclass(frozen=True, eq=False)
class Formula:
    """A temporal formula. A parsed one has a node per operator and atom; a built one shares equal nodes."""

    array: NDArray[Any]
    atoms: tuple[str, ...]
    counted: Mapping[int, Counted] = field(default_factory=dict)
    """The nodes that were written as one counted operator. It serves to show them, and adds no meaning."""
    extra_nodes: int = 0
    """How many more nodes those take than their text has operators."""

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        rows = polling(zip(*self.array.T.tolist(), strict=True))
        return tuple(Node(_OPS[op], left, right, bound) for op, left, right, bound in rows)

    @property
    def root(self) -> int:
        return len(self.array) - 1

    @property
    def length(self) -> int:
        """The number of nodes."""
        return len(self.array)

    @property
    def written_length(self) -> int:
        """For a parsed formula, its operators and atoms as written. Only counted operators make it differ."""
        return len(self.array) - self.extra_nodes

    def as_written(self, node: int) -> Node | Counted:
        return self.counted.get(node) or self.nodes[node]

    def negated(self) -> Formula:
        return applied(Op.NOT, self)

    def subformula(self, node: int) -> Formula:
        return _extract(self, node)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Formula)
            and self.atoms == other.atoms
            and np.array_equal(self.array, other.array)
        )

    def __hash__(self) -> int:
        return hash((self.array.tobytes(), self.atoms))


class FormulaBuilder:
    """Builds formulas bottom-up. Methods take and return node numbers, and equal nodes get one number."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.atoms: list[str] = []
        self.counted: dict[int, Counted] = {}
        self._node_numbers: dict[Node, int] = {}
        self._atom_nodes: dict[str | int, int] = {}

    def add(self, op: Op, left: int = -1, right: int = -1, bound: int = 0) -> int:
        node = Node(op, left, right, bound)
        number = self._node_numbers.setdefault(node, len(self.nodes))
        if number == len(self.nodes):
            self.nodes.append(node)
            if not len(self.nodes) % POLL_EVERY:
                in_force().check()
        return number

    def constant(self, value: bool) -> int:
        return self.add(Op.TRUE if value else Op.FALSE)

    def atom(self, name: str) -> int:
        """Atoms are told apart by their text, so a second term with the same text gets a number added."""
        key = name.term if isinstance(name, TermAtom) else name
        if key not in self._atom_nodes:
            while isinstance(name, TermAtom) and name in self._atom_nodes:
                name = TermAtom(f"{name} #{len(self.atoms)}", name.term)
            self._atom_nodes[key] = self._atom_nodes[name] = self.add(Op.ATOM, len(self.atoms))
            self.atoms.append(name)
        return self._atom_nodes[key]

    def join(self, op: Op, operands: Iterable[int]) -> int:
        """The conjunction (`Op.AND`) or disjunction (`Op.OR`) of any number of nodes."""
        parts = list(operands) or [self.constant(op is Op.AND)]
        return reduce(lambda left, right: self.add(op, left, right), parts)

    def copy_node(self, formula: Formula, node: Node, copies: list[int]) -> int:
        """Add a node of `formula` whose operands are already here, under the numbers in `copies`."""
        if node.op is Op.ATOM:
            return self.atom(formula.atoms[node.left])
        left, right, *_ = [*(copies[operand] for operand in node.operands), -1, -1]
        return self.add(node.op, left, right, node.bound)

    def copies(self, formula: Formula) -> list[int]:
        """Add all nodes of `formula`, and return their numbers here."""
        copies: list[int] = []
        for node in formula.nodes:
            copies.append(self.copy_node(formula, node, copies))
        return copies

    def include(self, formula: Formula) -> int:
        return self.copies(formula)[-1]

    def build(self, root: int) -> Formula:
        """The formula under `root`, with only the nodes and atoms that it uses."""
        return _extract(self, root)


def uses(formula: Formula, operators: Iterable[Op]) -> bool:
    present = np.bincount(formula.array[:, OPERATOR], minlength=len(_OPS)).tolist()
    return any(present[op] for op in operators)


def temporal_nodes(formula: Formula) -> list[bool]:
    """For each node, whether it has a temporal operator in it."""
    temporal: list[bool] = []
    for node in polling(formula.nodes):
        temporal.append(node.op in TEMPORAL or any(temporal[operand] for operand in node.operands))
    return temporal


def applied(op: Op, formula: Formula) -> Formula:
    """The formula under one more unary operator."""
    array = np.concatenate([formula.array, np.array([Node(op, formula.root)], np.int32)])
    return Formula(array, formula.atoms, formula.counted)


def _below(nodes: list[Node] | tuple[Node, ...], root: int) -> Iterator[int]:
    seen, pending = {root}, [root]
    while pending:
        yield pending[-1]
        fresh = set(nodes[pending.pop()].operands) - seen
        seen |= fresh
        pending += fresh


def _extract(whole: Formula | FormulaBuilder, root: int) -> Formula:
    nodes, atoms = whole.nodes, whole.atoms
    renumbered = {old: new for new, old in enumerate(sorted(polling(_below(nodes, root))))}
    atom_numbers: dict[str, int] = {}
    rows: list[tuple[int, int, int, int]] = []
    for old in polling(renumbered):
        op, left, right, bound = nodes[old]
        if op is Op.ATOM:
            rows.append((op, atom_numbers.setdefault(atoms[left], len(atom_numbers)), -1, 0))
        else:
            rows.append((op, renumbered.get(left, -1), renumbered.get(right, -1), bound))
    counted = {
        renumbered[old]: written._replace(operands=tuple(renumbered[each] for each in written.operands))
        for old, written in whole.counted.items()
        if old in renumbered
    }
    return Formula(np.array(rows, np.int32), tuple(atom_numbers), counted)
