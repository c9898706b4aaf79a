"""Replaying one of many lassos of a system whose states have been listed.

The interpreter checks each move as it does for any trace. It has evaluated the atoms in all states before.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from riata.evidence.lassos import require_refuted
from riata.evidence.systems import require_fair, require_path
from riata.kernels.compilation import Array
from riata.models.kripke import Path
from riata.models.model import Property
from riata.results import Counterexample, Step
from riata.runtime.deadline import Deadline
from riata.system.propositions import atom_terms
from riata.system.transition_system import System, Trace


def replay_lasso(
    system: System,
    prop: Property,
    trace: Trace,
    path: Path,
    truth: Callable[[int], Array],
    deadline: Deadline,
) -> Counterexample:
    """The trace has the values along the path, and `truth(term)` the term's in each listed state."""
    assert trace.loop is not None and prop.formula is not None
    formula = prop.formula
    require_path(system, trace, deadline)
    require_fair(system, trace, with_compassion=prop.logic == "LTL")
    word = np.empty((len(trace.steps), len(formula.atoms)), np.bool_)
    for column, term in enumerate(atom_terms(formula)):
        word[:, column] = truth(term)[path.states]
    require_refuted(formula, prop.logic, word, trace.loop, deadline)
    names = [variable.name for variable in system.variables]
    return Counterexample(
        [Step(values=dict(zip(names, step, strict=True))) for step in trace.steps], trace.loop
    )
