"""Takes a problem on a cone of a system to a worker process, where BDDs and solvers can be stopped.

A worker gets the system once, and later only the terms that are new. It makes each cone a system of its
own, and keeps the last few with what an engine has built for them.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from riata.engines.protocol import Outcome, SystemProblem
from riata.logic.formula import Formula
from riata.options import Options
from riata.registry import Engine
from riata.runtime.cores import Cores, shared_cores, sharing, weight
from riata.runtime.deadline import Deadline, in_force
from riata.runtime.loading import resolve
from riata.runtime.pool import run_job
from riata.runtime.worker import Job
from riata.system.cone import Cone, Extract
from riata.system.propositions import atom_terms, with_atom_terms
from riata.system.terms import Term
from riata.system.transition_system import System, Variable

_CONES_KEPT = 4
LISTED: WeakKeyDictionary[System, dict[Any, Any]] = WeakKeyDictionary()
"""What workers have written out for `listed_system`, which needs Numba and so is not imported to ask."""


class _Request(NamedTuple):
    variables: list[Variable] | None
    """None to go on with the last system."""
    new_terms: list[Term]
    cone: Cone
    formula: Formula
    logic: str
    triggers: list[tuple[str, int]]
    hints: list[int]


def run_engine(
    engine: Engine, problem: SystemProblem, cone: Cone, options: Options, deadline: Deadline
) -> Outcome:
    """A trace has values for the cone's variables only."""
    outcome: Outcome = call(engine.name, engine.function, problem, cone, options, deadline)
    return replace(outcome, engine=outcome.engine or engine.name)


def call(
    kind: str,
    function: str,
    problem: SystemProblem,
    cone: Cone,
    options: Options,
    deadline: Deadline,
    *more: Any,
) -> Any:
    """What `function(problem, options, deadline, *more)` returns, in a worker for the engine `kind`.

    Its kernels get this property's share of the cores, or one thread if the engine only runs beside another.
    """
    system = problem.system
    threads = shared_cores().threads if weight.get() >= 1 else 1
    options = replace(options, progress=None, jobs=threads)

    def job_for(notes: dict[Hashable, Any]) -> Job:
        sent = notes.get("terms", 0)
        new_terms = system.terms[sent:]
        notes["terms"] = sent + len(new_terms)
        asked = problem.formula, problem.logic, list(problem.triggers), list(problem.hints)
        request = _Request(None if sent else system.variables, new_terms, cone, *asked)
        return Job(f"{__name__}:_serve", (function, request, options, more), (function,))

    return run_job(kind, system, cone, job_for, options.memory_bytes, deadline)


class _Held:
    """What this process holds as a worker."""

    def __init__(self) -> None:
        self.variables: list[Variable] = []
        self.terms: list[Term] = []
        self.shared: dict[str, Any] = {}
        self.cones: dict[Cone, tuple[Extract, dict[str, Any]]] = {}

    def problem(self, request: _Request) -> SystemProblem:
        if request.variables is not None:
            self.variables, self.terms, self.cones, self.shared = request.variables, [], {}, {}
        self.terms += request.new_terms
        if request.cone not in self.cones:
            self.cones[request.cone] = Extract(self.terms, self.variables, request.cone), {}
        extract, kept = self.cones[request.cone] = self.cones.pop(request.cone)
        self.cones = dict(list(self.cones.items())[-_CONES_KEPT:])
        formula = with_atom_terms(request.formula, extract.include(atom_terms(request.formula)))
        triggers = [(text, extract.include([term])[0]) for text, term in request.triggers]
        return SystemProblem(
            extract.system,
            formula,
            request.logic,
            triggers,
            extract.include(request.hints),
            kept,
            self.shared,
        )


_held = _Held()


def _serve(function: str, request: _Request, options: Options, more: tuple[Any, ...]) -> Any:
    with sharing(Cores(options.jobs)):
        return resolve(function)(_held.problem(request), options, in_force(), *more)
