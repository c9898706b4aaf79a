"""`--logic ctl` on Kripke structures. A formula holds when it is true in every initial state."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from riata.engines import explicit
from riata.engines.ctl.labelling import Labelling
from riata.engines.ctl.linear_parts import LinearParts
from riata.engines.protocol import GraphProblem, Outcome
from riata.errors import InternalError, LimitReached
from riata.kernels.compilation import Array
from riata.kernels.graphs.depth import typical_depth
from riata.kernels.graphs.selection import Forecast, on_best_machine
from riata.kernels.graphs.steps import Graph
from riata.logic.formula import QUANTIFIERS, Formula, FormulaBuilder, Op
from riata.models.kripke import Kripke, Path
from riata.options import Options
from riata.runtime.deadline import Deadline

_STATES_TRIED = 16
_WHOLE_FAILURE_SECONDS = 2.0
_WHOLE_FAILURE_FACTOR = 20


def decide(
    problem: GraphProblem, options: Options, deadline: Deadline, justice: Sequence[Array] = ()
) -> Outcome:
    """`justice` is as for `Labelling`."""
    model, builder = problem.kripke, FormulaBuilder()
    formula = builder.build(builder.include(problem.formula))
    passes = sum(node.op in QUANTIFIERS for node in formula.nodes)
    graph = Graph(model.total.indptr, model.total.indices)
    labelling, device = on_best_machine(
        lambda machine: (
            Labelling(model.total, formula, machine, options.memory_bytes, justice),
            machine.device,
        ),
        options.device,
        Forecast(len(model.indices), passes, lambda: passes * typical_depth(graph)),
        deadline,
    )
    failing: list[int] = model.initial[~labelling.truth(formula.root)[model.initial]][:_STATES_TRIED].tolist()
    if not failing:
        return Outcome(True, device=device)
    try:
        path = _path_of_failure(model.total, formula, labelling, failing, options, deadline)
    except LimitReached as limit:
        start = Path(np.array(failing[:1]), None, is_partial=True)
        warning = f"the trace names only the initial state, because {limit}"
        return Outcome(False, start, device=device, warnings=[warning])
    return Outcome(False, path or Path(np.array(failing[:1]), None), device=device)


def _path_of_failure(
    model: Kripke,
    formula: Formula,
    labelling: Labelling,
    failing: list[int],
    options: Options,
    deadline: Deadline,
) -> Path | None:
    """A path that shows the whole failure if there is one, and otherwise one thread of it."""
    justice = {f"justice {number}": members for number, members in enumerate(labelling.justice)}

    def find(evidence: Formula, state: int, limit: Deadline) -> Path | None:
        if model.states * len(evidence.atoms) * 2 > options.memory_bytes:
            raise LimitReached(f"a path needs more than the memory limit of {options.memory:.3g} GiB")
        labels = {atom: labelling.truth(int(atom)) for atom in evidence.atoms} | justice
        labelled = Kripke(model.indptr, model.indices, [state], labels, copy=False)
        builder = FormulaBuilder()
        recurring = [builder.add(Op.ALWAYS, builder.add(Op.EVENTUALLY, builder.atom(j))) for j in justice]
        fair = builder.build(builder.join(Op.AND, [builder.include(evidence), *recurring]))
        path: Path | None = explicit.decide(GraphProblem(labelled, fair.negated()), options, limit).evidence
        return path

    # The whole failure's automaton can be exponential in size; one thread's cannot.
    share = min(max(_WHOLE_FAILURE_SECONDS, _WHOLE_FAILURE_FACTOR * deadline.elapsed), deadline.remaining / 2)
    whole, limit = LinearParts(formula, labelling, one_thread=False), deadline.within(share)
    with suppress(LimitReached):
        for state in failing:
            limit.check()
            if (evidence := whole.of_failure(state)) and (lasso := find(evidence, state, limit)):
                return lasso
    thread = LinearParts(formula, labelling, one_thread=True)
    for state in failing:
        deadline.check()
        if evidence := thread.of_failure(state):
            if lasso := find(evidence, state, deadline):
                return lasso
            raise InternalError("no path showed the failure of a CTL formula")
    return None
