"""The compositional engine, for long formulas: `riata.kernels.compositional` on one problem."""

from __future__ import annotations

from typing import Any

import numpy as np

from riata.engines.lassos import lasso
from riata.engines.protocol import GraphProblem, Outcome
from riata.errors import LimitReached
from riata.kernels.compilation import Array
from riata.kernels.compositional import solver
from riata.kernels.compositional.problem import LabelledGraph
from riata.kernels.compositional.refinement import MOST_EVENTUALITIES
from riata.kernels.compositional.workspace import words_for
from riata.logic.formula import Formula
from riata.logic.unrolling import unroll_bounds
from riata.models.kripke import Kripke
from riata.options import Options
from riata.runtime.deadline import Deadline

NAME = "compositional"
_FIRST_WORKSPACE = 2**16
_QUICK_EFFORT = 2**19
"""Work that ends within milliseconds, and so needs no thread to watch the time."""


def decide(problem: GraphProblem, options: Options, deadline: Deadline, **tuning: Any) -> Outcome:
    """Splitting doubles its budget until it decides, or meets the limit of time or memory.

    `tuning` goes to `solver.make_settings`.
    """
    work, path = _solve(*problem.plain, solver.make_settings(**tuning), options, deadline), None
    if work[solver.OUTCOME] == solver.VIOLATED:
        path = lasso(work[solver.ANSWER :][: work[solver.LASSO_SIZE]], work[solver.LOOP])
    return Outcome(path is None, path, stage=solver.STAGES[work[solver.STAGE]])


def path_truths(model: Kripke, formula: Formula, options: Options, deadline: Deadline) -> tuple[Array, Array]:
    """For each node (rows) and state (columns): whether it is true on all paths, and false on all paths."""
    if unroll_bounds(formula) is not formula:
        raise ValueError("unroll the formula's bounds first")
    settings = solver.make_settings(first_budget=solver.UNLIMITED, everywhere=True)
    work = _solve(model.total, formula, settings, options, deadline)
    gates, words = int(work[solver.GATES]), words_for(model.states)
    literals = work[solver.ANSWER :][: formula.length]
    rows = work[solver.ANSWER + formula.length + 3 * gates :][: 2 * gates * words].reshape(2 * gates, words)
    known = np.unpackbits(rows.astype("<i8").view(np.uint8), 1, model.states, "little").astype(np.bool_)
    return known[literals], known[literals ^ 1]


def _solve(model: Kripke, formula: Formula, settings: Array, options: Options, deadline: Deadline) -> Array:
    deadline.check()
    labels = model.valuation(formula.atoms).ravel()
    graph = LabelledGraph(model.indptr, model.indices, model.initial, labels, len(formula.atoms))
    if formula.length * len(model.indices) < _QUICK_EFFORT:
        quick, work = settings.copy(), np.empty(_FIRST_WORKSPACE, np.int64)
        quick[solver.EFFORT] = _QUICK_EFFORT
        solver.solve_on_cpu(formula.array, graph, quick, work, np.zeros(1, np.int32))
        if work[solver.OUTCOME] in (solver.HOLDS, solver.VIOLATED):
            return work
    deadline.report("splitting states")
    # Pages that are never touched cost nothing, so the workspace can start large.
    needed = solver.least_workspace(formula.length, model.states, len(model.indices), formula.length)
    size, most = max(2**26, 8 * needed), options.memory_bytes // 8
    while True:
        work = np.empty(max(solver.ANSWER, min(size, most)), np.int64)
        deadline.supervise(solver.solve_on_cpu, formula.array, graph, settings, work)
        if work[solver.OUTCOME] in (solver.HOLDS, solver.VIOLATED):
            return work
        if work[solver.OUTCOME] == solver.TOO_MANY_EVENTUALITIES:
            raise LimitReached(f"splitting met more than {MOST_EVENTUALITIES} independent eventualities")
        if size >= most:
            raise LimitReached(f"the memory limit of {options.memory:g} GiB was reached")
        del work
        size *= 8
