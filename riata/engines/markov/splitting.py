"""State splitting (Courcoubetis and Yannakakis 1995): a refinement whose labels are a formula's truth.

It works bottom-up, with a minimal refinement for each subformula. A binary operator joins those of its
operands. A temporal operator is a transducer that reads their labels backwards.

The anchors of all refinements describe the same path of each bottom component, the *generic path*, which
grows at its front. A temporal operator extends it back to the nearest node that settles the operator
whatever comes later; that gives the operator's truth at the new anchor. If no node settles it, it has its
default value all over the component. So every subformula has its anchor's truth on each run that starts
with the generic path and repeats it for ever, as almost all runs in the component that start so do.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np

from riata.engines.markov import transducers
from riata.engines.markov.chain import Chain
from riata.engines.markov.refinement import Refinement, Refiner
from riata.kernels.compilation import Array
from riata.kernels.markov.walks import follow, shortest_moves
from riata.logic.formula import Formula, FormulaBuilder, Node, Op
from riata.runtime.deadline import Deadline

_NO_MEMORY = np.zeros((transducers.LETTERS, 1), np.int32)


class Splitting:
    """Splits the states of one chain, and keeps the generic paths of its bottom components."""

    def __init__(self, chain: Chain, memory_bytes: int, deadline: Deadline) -> None:
        self.chain = chain
        self.moves: list[Array] = []
        """The generic paths, as moves back from the components' entrances."""
        self._refiner = Refiner(chain, memory_bytes, deadline)
        self._fronts = chain.entrances

    def by_truth(self, formula: Formula) -> Refinement:
        """The refinement whose label is 1 where the formula is true, and 0 where it is false."""
        shared, refiner = FormulaBuilder(), self._refiner
        root = shared.include(formula)
        valuation = self.chain.valuation(tuple(shared.atoms)).view(np.uint8)
        uses = Counter(operand for node in shared.nodes for operand in node.operands)
        refined: dict[int, Refinement] = {}
        for number, node in enumerate(shared.nodes):
            refiner.deadline.check()
            refiner.deadline.report(f"splitting states for subformula {number + 1} of {len(shared.nodes)}")
            if node.operands:
                refined[number] = self._apply(node, [refined[operand] for operand in node.operands])
            elif node.op is Op.ATOM:
                refined[number] = self.unsplit(valuation[:, node.left].copy())
            else:
                refined[number] = self.unsplit(np.full(self.chain.states, node.op is Op.TRUE, np.uint8))
            refiner.free_bytes -= self._bytes(refined[number])
            for operand in node.operands:
                uses[operand] -= 1
                if not uses[operand]:
                    refiner.free_bytes += self._bytes(refined.pop(operand))
        return self.caught_up(refined[root])

    def unsplit(self, labels: Array) -> Refinement:
        """The chain itself, with a label on each state."""
        return Refinement(
            self.chain.reversed, self._refiner.unsplit_states, labels, self._fronts, len(self.moves)
        )

    def caught_up(self, refinement: Refinement) -> Refinement:
        """The refinement with its anchors at the front of the generic paths."""
        if refinement.moves_made == len(self.moves):
            return refinement
        if refinement.nodes == self.chain.states:
            return self.unsplit(refinement.labels)
        moves = np.concatenate(self.moves[refinement.moves_made :])
        anchors, _ = follow(refinement.graph, refinement.anchors, moves)
        return replace(refinement, anchors=anchors, moves_made=len(self.moves))

    def extend_paths(self, refinement: Refinement, wanted: Array, *, must_move: bool) -> Refinement:
        """Extend each generic path back to the nearest wanted node, if its component has one."""
        components = self.chain.bottom_component[refinement.state]
        moves = shortest_moves(refinement.graph, components, wanted, refinement.anchors, must_move=must_move)
        if len(moves):
            self.moves.append(moves)
            self._refiner.free_bytes -= moves.nbytes
            self._fronts, _ = follow(self.chain.reversed, self._fronts, moves)
        return self.caught_up(refinement)

    def _apply(self, node: Node, operands: list[Refinement]) -> Refinement:
        operands = [self.caught_up(operand) for operand in operands]
        letters = transducers.letters(node.op)
        if len(operands) == 2:
            joined = self._join(operands[0], operands[1], letters)
        else:
            joined = replace(operands[0], labels=letters[operands[0].labels])
        transducer = transducers.transducer(node)
        return joined if transducer is None else self._transduce(joined, transducer)

    def _join(self, left: Refinement, right: Refinement, letters: Array) -> Refinement:
        """The common refinement, with the label `letters[left label, right label]`."""
        if left.nodes == self.chain.states == right.nodes:
            return self.unsplit(letters[left.labels, right.labels])
        if left.nodes == self.chain.states:
            left, right, letters = right, left, letters.T
        if right.nodes == self.chain.states:
            labels = letters[left.labels, right.labels[left.state]]
            return self._refiner.merge(left, labels, left.anchors, len(self.moves))
        product = self._refiner.product(left, right, left.labels, _NO_MEMORY, np.zeros_like(left.anchors))
        labels = letters[left.labels[product.left], right.labels[product.right]]
        return self._refiner.merge(product, labels, np.arange(len(left.anchors)), len(self.moves))

    def _transduce(self, operand: Refinement, transducer: transducers.Transducer) -> Refinement:
        settles = operand.labels != transducers.WAITS
        if transducer.default is None:
            later = operand.labels[operand.anchors]
        elif settles.all():
            return operand
        else:
            later = np.full(len(operand.anchors), transducer.default)
        operand = self.extend_paths(operand, settles, must_move=transducer.default is None)
        memories = transducer.table[operand.labels[operand.anchors], later]
        states = self.unsplit(operand.labels)
        product = self._refiner.product(operand, states, operand.labels, transducer.table, memories)
        labels = transducer.truth[product.memory]
        return self._refiner.merge(product, labels, np.arange(len(memories)), len(self.moves))

    def _bytes(self, refinement: Refinement) -> int:
        own = (*refinement.graph, refinement.state) if refinement.nodes > self.chain.states else ()
        return sum(array.nbytes for array in (*own, refinement.labels, refinement.anchors))
