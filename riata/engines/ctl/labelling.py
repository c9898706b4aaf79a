"""The states in which each subformula of a CTL formula holds (Clarke, Emerson and Sistla 1986).

Every operator but X is an until or the negation of one. Its least fixpoint is a trimming of the reversed
graph: a state joins when one of its successors has (E), or when all have (A). A bound limits the rounds.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from riata.errors import LimitReached
from riata.kernels.compilation import Array
from riata.kernels.graphs import strong_components
from riata.kernels.graphs.machine import Machine
from riata.kernels.graphs.preimages import preimage, reversed_graph
from riata.kernels.graphs.steps import NONE, Graph
from riata.kernels.graphs.trimming import trim
from riata.logic.formula import QUANTIFIERS, Formula, Node, Op
from riata.models.kripke import Kripke

CONNECTIVES = {
    Op.NOT: np.logical_not,
    Op.AND: np.logical_and,
    Op.OR: np.logical_or,
    Op.XOR: np.not_equal,
    Op.IFF: np.equal,
    Op.IMPLIES: np.less_equal,
}

_BOUNDED = (Op.BOUNDED_EVENTUALLY, Op.BOUNDED_ALWAYS, Op.BOUNDED_UNTIL)
_NEVER = 2**31 - 1
_STATE_BYTES = 48


class Labelling:
    """The truth of every state formula in `formula` on a structure without dead ends.

    With `justice`, only paths count that meet each of those sets for ever. Every state must begin one.
    """

    def __init__(
        self, model: Kripke, formula: Formula, machine: Machine, memory: int, justice: Sequence[Array] = ()
    ) -> None:
        if (formula.length // 8 + _STATE_BYTES) * model.states + 4 * len(model.indices) > memory:
            raise LimitReached(f"labelling needs more than the memory limit of {memory / 2**30:.3g} GiB")
        self._model, self._machine, self.justice = model, machine, justice
        self._graph = machine.upload_all(Graph(model.indptr, model.indices))
        self._packed: dict[int, Array] = {}
        for number, node in enumerate(formula.nodes):
            machine.deadline.check()
            if node.op in QUANTIFIERS:
                machine.deadline.report(f"labelling states: subformula {number + 1:,} of {formula.length:,}")
                truth = self._quantified(node.op is Op.SOME_PATH, formula.nodes[node.left])
            elif node.op in CONNECTIVES:
                truth = CONNECTIVES[node.op](*map(self.truth, node.operands))
            elif node.op is Op.ATOM:
                truth = model.valuation([formula.atoms[node.left]])[:, 0]
            elif node.op in (Op.TRUE, Op.FALSE):
                truth = np.full(model.states, node.op is Op.TRUE)
            else:
                continue
            self._packed[number] = np.packbits(truth, bitorder="little")

    def truth(self, node: int) -> Array:
        return np.unpackbits(self._packed[node], count=self._model.states, bitorder="little").view(np.bool_)

    def holds(self, node: int, state: int) -> bool:
        return bool(self._packed[node][state >> 3] >> (state & 7) & 1)

    def _quantified(self, some: bool, path: Node) -> Array:
        left, right = self.truth(path.operands[0]), self.truth(path.operands[-1])
        rounds = path.bound if path.op in _BOUNDED else NONE
        match path.op:
            case Op.NEXT:
                return self._some_next(left) if some else ~self._some_next(~left)
            case Op.EVENTUALLY | Op.BOUNDED_EVENTUALLY:
                return self._until(some, np.ones_like(left), left, rounds)
            case Op.ALWAYS | Op.BOUNDED_ALWAYS:
                return ~self._until(not some, np.ones_like(left), ~left, rounds)
            case Op.UNTIL | Op.BOUNDED_UNTIL:
                return self._until(some, left, right, rounds)
            case Op.RELEASE:
                return ~self._until(not some, ~left, ~right, rounds)
            case Op.WEAK_UNTIL:
                return ~self._until(not some, ~right, ~left & ~right, rounds)
            case Op.STRONG_RELEASE:
                return self._until(some, right, left & right, rounds)
        raise ValueError(f"{path.op.name} is not a temporal operator")

    def _some_next(self, members: Array) -> Array:
        return self._machine.download(preimage(self._machine, self._graph, self._machine.upload(members)))

    def _until(self, some: bool, through: Array, goal: Array, rounds: int) -> Array:
        if self.justice and not some and rounds == NONE:
            return ~self._until(True, ~goal, ~goal & ~through | self._on_fair_cycle(~goal), NONE)
        needed = np.int32(1) if some else self._degrees
        awaited = self._machine.upload(np.where(through, needed, np.int32(_NEVER)) * ~goal)
        trim(self._machine, self._reverse, awaited, rounds)
        return self._machine.download(awaited) <= 0

    def _on_fair_cycle(self, within: Array) -> Array:
        model = self._model
        inside = np.repeat(within, self._degrees) & within[model.indices]
        indptr, targets = np.append(0, inside.cumsum())[model.indptr], model.indices[inside]
        components = strong_components(indptr, targets, device="cpu", deadline=self._machine.deadline)
        sources = np.repeat(components, np.diff(indptr))
        is_fair = np.bincount(sources[sources == components[targets]], minlength=model.states) > 0
        for members in self.justice:
            is_fair &= np.bincount(components[members], minlength=model.states) > 0
        return is_fair[components]

    @cached_property
    def _reverse(self) -> Graph:
        return reversed_graph(self._machine, self._graph)

    @cached_property
    def _degrees(self) -> Array:
        return np.diff(self._model.indptr).astype(np.int32)
