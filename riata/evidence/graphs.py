"""The check that every lasso passes before it leaves the library. It shares no code with any search."""

from __future__ import annotations

import numpy as np

from riata.engines.protocol import Lasso
from riata.errors import InternalError
from riata.evidence.lassos import holds_on_lasso
from riata.kernels.compilation import Array, compiled
from riata.logic.formula import Formula
from riata.models.kripke import Kripke


@compiled(allocates=False)
def is_lasso_of(indptr: Array, indices: Array, initial: Array, states: Array, loop: int) -> bool:
    """Whether the lasso starts at an initial state and follows transitions, or stays at a dead end."""
    started = False
    for state in initial:
        started |= 0 <= loop < len(states) and state == states[0]
    if not started:
        return False
    for position in range(len(states)):
        source, target = states[position], states[position + 1 if position + 1 < len(states) else loop]
        follows = indptr[source] == indptr[source + 1] and source == target
        for edge in range(indptr[source], indptr[source + 1]):
            follows |= indices[edge] == target
        if not follows:
            return False
    return True


def require_refutation(model: Kripke, formula: Formula, lasso: Lasso) -> None:
    """Raise `InternalError` unless the lasso is a path of the model on which the formula is false."""
    states = np.array(lasso.states, np.int32)
    if not is_lasso_of(model.indptr, model.indices, model.initial, states, int(lasso.loop)):
        raise InternalError("a counterexample was not a path of the model")
    if holds_on_lasso(formula, model.valuation(formula.atoms, states), lasso.loop):
        raise InternalError("a counterexample did not refute the formula")
