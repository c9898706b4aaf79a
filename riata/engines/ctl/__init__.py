"""`--logic ctl` on Kripke structures. A formula holds when it is true in every initial state."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np

from riata.engines import ltl
from riata.engines.ctl.labelling import Labelling
from riata.engines.ctl.linear_parts import Evidence
from riata.engines.protocol import Lasso
from riata.errors import InternalError, LimitReached
from riata.kernels.graphs.selection import select_machine
from riata.logic.formula import Formula, FormulaBuilder
from riata.models.kripke import Kripke
from riata.models.model import Property
from riata.options import Options
from riata.results import Counterexample, Result
from riata.runtime.deadline import Deadline

ENGINE = "explicit"

_STATES_TRIED = 16
_WHOLE_FAILURE_SECONDS = 2.0
_WHOLE_FAILURE_FACTOR = 20


def check(model: Kripke, prop: Property, options: Options, deadline: Deadline) -> Result:
    assert prop.formula is not None
    builder = FormulaBuilder()
    formula = builder.build(builder.include(prop.formula))
    machine = select_machine(options.device, len(model.indices), deadline)
    labelling = Labelling(model.total, formula, machine, options.memory_bytes)
    failing: list[int] = model.initial[~labelling.truth(formula.root)[model.initial]][:_STATES_TRIED].tolist()
    if not failing:
        return Result.proved(ENGINE, device=machine.device)
    lasso, warnings = None, []
    try:
        lasso = _path_of_failure(model.total, formula, labelling, failing, options, deadline)
    except LimitReached as limit:
        warnings.append(f"the trace names only the initial state, because {limit}")
    state = failing[0] if lasso is None else int(lasso.states[0])
    trace = Counterexample([model.step(state)], None) if lasso is None else ltl.counterexample(model, lasso)
    details = {"fails_in_initial_state": model.name(state)}
    return Result.refuted(ENGINE, trace, device=machine.device, warnings=warnings, details=details)


def _path_of_failure(
    model: Kripke,
    formula: Formula,
    labelling: Labelling,
    failing: list[int],
    options: Options,
    deadline: Deadline,
) -> Lasso | None:
    """A replayed path that shows the whole failure if there is one, and otherwise one thread of it."""

    def find(evidence: Formula, state: int, limit: Deadline) -> Lasso | None:
        if model.states * len(evidence.atoms) * 2 > options.memory_bytes:
            raise LimitReached(f"a path needs more than the memory limit of {options.memory:.3g} GiB")
        labels = np.column_stack([labelling.truth(int(atom)) for atom in evidence.atoms])
        labelled = Kripke(model.indptr, model.indices, [state], labels, evidence.atoms, copy=False)
        return ltl.decide(labelled, evidence.negated(), replace(options, engine=ENGINE), limit).lasso

    # The whole failure's automaton can be exponential in size; one thread's cannot.
    share = min(max(_WHOLE_FAILURE_SECONDS, _WHOLE_FAILURE_FACTOR * deadline.elapsed), deadline.remaining / 2)
    whole, limit = Evidence(formula, labelling, one_thread=False), deadline.within(share)
    with suppress(LimitReached):
        for state in failing:
            limit.check()
            if (evidence := whole.of_failure(state)) and (lasso := find(evidence, state, limit)):
                return lasso
    thread = Evidence(formula, labelling, one_thread=True)
    for state in failing:
        deadline.check()
        if evidence := thread.of_failure(state):
            if lasso := find(evidence, state, deadline):
                return lasso
            raise InternalError("no path showed the failure of a CTL formula")
    return None
