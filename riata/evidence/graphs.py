"""Replaying a path of a Kripke structure."""

from __future__ import annotations

import numpy as np

from riata.errors import InternalError
from riata.evidence.lassos import require_refuted
from riata.kernels.compilation import Array, compiled
from riata.logic.formula import Op, applied
from riata.models.kripke import Kripke, Path
from riata.models.model import Property
from riata.options import Options
from riata.results import Counterexample
from riata.runtime.deadline import Deadline

NO_LOOP = -1


def replay(model: Kripke, prop: Property, path: Path, options: Options, deadline: Deadline) -> Counterexample:
    assert prop.formula is not None
    states, loop = np.array(path.states, np.int32), None if path.loop is None else int(path.loop)
    if not is_path_of(model.indptr, model.indices, model.initial, states, NO_LOOP if loop is None else loop):
        raise InternalError("a counterexample was not a path of the model")
    formula = applied(Op.ALWAYS, prop.formula) if prop.logic == "INVAR" else prop.formula
    word = model.valuation(formula.atoms, states)
    require_refuted(formula, prop.logic, word, loop, deadline, path.is_partial and prop.logic == "CTL")
    return Counterexample([model.step(state) for state in states.tolist()], loop)


@compiled(allocates=False)
def is_path_of(indptr: Array, indices: Array, initial: Array, states: Array, loop: int) -> bool:
    """Whether the path starts at an initial state and follows transitions, or stays at a dead end."""
    started = False
    for state in initial:
        started |= len(states) > 0 and NO_LOOP <= loop < len(states) and state == states[0]
    if not started:
        return False
    for position in range(len(states) - (loop == NO_LOOP)):
        source, target = states[position], states[position + 1 if position + 1 < len(states) else loop]
        follows = indptr[source] == indptr[source + 1] and source == target
        for edge in range(indptr[source], indptr[source + 1]):
            follows |= indices[edge] == target
        if not follows:
            return False
    return True
