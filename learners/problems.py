"""A problem as both learners read it: no bounded operators, and a graph in canonical form."""

from __future__ import annotations

from typing import NamedTuple

from riata.errors import LimitReached
from riata.kernels.compilation import Array
from riata.kernels.features.canonical import canonical_graph
from riata.kernels.features.measures import operators_in
from riata.logic.formula import UNBOUNDED, Formula
from riata.logic.unrolling import unroll_bounds
from riata.models.kripke import Kripke
from riata.options import Options

Problem = tuple[Kripke, Formula]

MOST_STATES_AND_TRANSITIONS = 50_000_000
_BYTES_PER_STATE = 80
_BOUNDED = sum(1 << op for op in UNBOUNDED)


class CanonicalProblem(NamedTuple):
    """Reachable states only, bisimilar ones merged, numbered breadth-first from the `starts` initial ones."""

    nodes: Array
    indptr: Array
    indices: Array
    valuation: Array
    """States by the formula's atoms."""
    starts: int
    parent: Array
    origin: Array
    """A state of the model that each state stands for."""

    @property
    def states(self) -> int:
        return len(self.origin)


def canonical(model: Kripke, formula: Formula, options: Options) -> CanonicalProblem:
    if model.states + len(model.indices) > MOST_STATES_AND_TRANSITIONS:
        raise LimitReached(
            f"a learner takes at most {MOST_STATES_AND_TRANSITIONS:,} states and transitions together; "
            "use --engine exact"
        )
    require_memory(model.states * (_BYTES_PER_STATE + 2 * len(formula.atoms)), options)
    if operators_in(formula.array) & _BOUNDED:
        formula = unroll_bounds(formula)
    model = model.total
    valuation = model.valuation(formula.atoms)
    indptr, indices, origin, parent, starts = canonical_graph(
        model.indptr, model.indices, model.initial, valuation
    )
    return CanonicalProblem(formula.array, indptr, indices, valuation.take(origin, 0), starts, parent, origin)


def require_memory(needed: int, options: Options) -> None:
    if needed > options.memory_bytes:
        raise LimitReached(
            f"the prediction would need {needed / 2**30:.3g} GiB, and --memory allows {options.memory:g}"
        )
