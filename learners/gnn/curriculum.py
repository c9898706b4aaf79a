"""What the network is trained on: short formulas, with the truth of every subformula at every state.

Truth values are only ever targets of the loss. Those of states come from the compositional engine.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from riata.errors import InputError, LimitReached
from riata.kernels.compilation import Array
from riata.kernels.features.bounds import ALL_TRUE, fill_bounds
from riata.learners.gnn.graphs import Batch, FormulaGraph, collate, copies_of, formula_graph
from riata.learners.problems import Problem, canonical
from riata.logic.formula import Formula
from riata.logic.unrolling import unroll_bounds
from riata.options import Options
from riata.runtime.deadline import Deadline

_PAIRS_IN_BATCH = 4000
_PAIRS_IN_PROBLEM = 1000
_SHORTEST_CUT, _LONGEST_CUT = 24, 120
_LABELLING = Options(memory=1 / 32)
"""A limit of memory, unlike one of time, leaves out the same problems in every run."""
_TRIES = 100


class LabelledProblem(NamedTuple):
    graph: FormulaGraph
    truths: Array
    """Nodes by states by (true on all paths, false on all paths)."""


class TrainingBatch(NamedTuple):
    batch: Batch
    on_states: Array
    on_paths: Array

    def lowest(self, levels: int) -> TrainingBatch:
        """The same, without the subformulas above this level."""
        kept = self.batch.levels[:levels]
        end = kept[-1].end if kept else len(self.on_states)
        batch = self.batch._replace(levels=kept, ops=self.batch.ops[:end])
        return TrainingBatch(batch, self.on_states[:end], self.on_paths[:end])


class Curriculum:
    """Draws batches of problems, and labels each problem when it is first drawn."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        self._problems = [(model, _shortened(formula, model.states)) for model, formula in problems]
        self._canonical = [canonical(*problem, Options()) for problem in self._problems]
        self._labelled: dict[int, LabelledProblem | None] = {}
        self._by_states = defaultdict(list)
        for number, problem in enumerate(self._canonical):
            self._by_states[problem.states].append(number)

    def draw(self, rng: np.random.Generator) -> TrainingBatch:
        for _ in range(_TRIES):
            states = self._canonical[rng.integers(len(self._canonical))].states
            samples, pairs = [], 0
            for number in map(int, rng.permutation(self._by_states[states])):
                pairs += len(self._canonical[number].nodes) * states
                if sample := self._label(number):
                    samples.append(sample)
                if pairs >= _PAIRS_IN_BATCH:
                    break
            if samples:
                return _training_batch(samples, max(4, copies_of(states) // 2), rng)
        raise InputError("the structures are too large to label every subformula; use fewer states")

    def _label(self, number: int) -> LabelledProblem | None:
        from riata.engines.compositional import path_truths

        if number not in self._labelled:
            graph = formula_graph(self._canonical[number])
            try:
                truths = np.stack(path_truths(*self._problems[number], _LABELLING, Deadline()), axis=2)
                self._labelled[number] = LabelledProblem(graph, truths[graph.origin][:, graph.problem.origin])
            except LimitReached:
                self._labelled[number] = None
        return self._labelled[number]


def _shortened(formula: Formula, states: int) -> Formula:
    """The formula, or else its longest subformula that is short enough to label cheaply."""
    formula = unroll_bounds(formula)
    limit = min(max(_PAIRS_IN_PROBLEM // states, _SHORTEST_CUT), _LONGEST_CUT)
    if formula.length <= limit:
        return formula
    # A copy takes the nodes that this caches away with it.
    formula = Formula(formula.array, formula.atoms)
    lengths: list[int] = []
    for node in formula.nodes:
        lengths.append(min(limit + 1, 1 + sum(lengths[operand] for operand in node.operands)))
    return formula.subformula(lengths.index(max(length for length in lengths if length <= limit)))


def _training_batch(
    samples: Sequence[LabelledProblem], copies: int, rng: np.random.Generator
) -> TrainingBatch:
    batch = collate([sample.graph for sample in samples], copies, rng)
    on_paths = [
        _truth_on_copies(sample.graph, successor)
        for sample, successor in zip(samples, batch.unrolled.astype(np.int32), strict=True)
    ]
    on_states = np.concatenate([sample.truths for sample in samples])
    return TrainingBatch(batch, on_states[batch.order], np.concatenate(on_paths)[batch.order])


def _truth_on_copies(graph: FormulaGraph, successor: Array) -> Array:
    size = len(successor)
    valuation = np.tile(graph.problem.valuation, (size // graph.problem.states, 1))
    table = np.empty((len(graph.nodes), size), np.uint8)
    fill_bounds(graph.nodes, np.arange(size + 1, dtype=np.int32), successor, valuation, size + 1, table)
    return table & ALL_TRUE
