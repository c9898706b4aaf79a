"""The portfolio for the unconstrained model: is the negation of the property satisfiable?

Rewriting and a search for short lassos settle most formulas with no worker. The others are the question
whether their monitor has a fair path, for the engines that take circuits and those that take systems.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from riata.circuits.aig import Aig
from riata.circuits.evidence import Stimulus
from riata.encodings.monitors import monitor
from riata.engines.protocol import CircuitProblem, Outcome, SystemProblem, WordProblem
from riata.errors import LimitReached
from riata.logic.budget import Budget
from riata.logic.formula import FormulaBuilder, Op
from riata.logic.rewriting import FALSE, TRUE
from riata.logic.simplification import simplified
from riata.models.circuit_system import CircuitSystem
from riata.models.unconstrained import Word
from riata.options import Options
from riata.portfolio import circuits
from riata.portfolio.execution import Execution
from riata.portfolio.schedules import Advised, Adviser, InTurn, Run, Schedule, SideBySide
from riata.portfolio.workers import run_engine
from riata.registry import ENGINES_WITHOUT_MODEL, Engine, find_engine
from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve
from riata.system.cone import whole

_SHORT_LASSOS, _SHORT_BOUND = "short lassos", 8
_SHORT_WALK = Run("walk", 0.5, delay=0.3)
_LONG_WALK = Run(
    "walk", weight=3.0, when=lambda done: any(each.method == "walk" and each.timed_out for each in done)
)
_WALK_THEN_IC3 = InTurn([_SHORT_WALK, SideBySide([Run("ic3", delay=0.05), InTurn([_LONG_WALK])])])
"""They come first, so that the clock stands still while their kernels are compiled."""
SCHEDULE = InTurn(
    [Run(_SHORT_LASSOS, 0.3), SideBySide([_WALK_THEN_IC3, Run("bdd", weight=0.6), Run("bmc", delay=0.1)])]
)
"""The delays let BDDs answer an easy question before the other workers start."""


def solve(
    problem: WordProblem, name: str, options: Options, deadline: Deadline, adviser: Adviser | None = None
) -> Outcome:
    """With the engine of this name after the rewriting, or for `exact` with the schedule."""
    formula = problem.formula.negated()
    terms, fixed = simplified(formula, Budget(deadline, options.memory_bytes, 0))
    if (terms[-1].op, terms[-1].letters) == (Op.ATOM, FALSE):
        return Outcome(True, engine="rewriting")
    if (terms[-1].op, terms[-1].letters) == (Op.ATOM, TRUE):
        outcome = Outcome(False, engine="rewriting")
        word = Word(np.zeros((1, len(formula.atoms)), np.bool_), 0)
    else:
        circuit = monitor(terms)
        plan: Schedule = SCHEDULE if name == "exact" else Run(name)
        plan = Advised(plan, adviser) if adviser else plan
        outcome = Execution(partial(_run, circuit.aig, options)).run(plan, deadline)
        if outcome.holds is not False:
            return replace(outcome, proof=None)
        word = Word(circuit.letters(outcome.evidence, len(formula.atoms)), outcome.evidence.loop)
    word.letters[:, list(fixed)] = list(fixed.values())
    return replace(outcome, evidence=word)


def _run(aig: Aig, options: Options, name: str, deadline: Deadline) -> Outcome:
    if name == _SHORT_LASSOS:
        search = resolve("riata.engines.circuits.bmc:find_lasso")
        work = partial(search, CircuitProblem(aig), replace(options, bound=_SHORT_BOUND), deadline)
        # Off the main thread, where the solver would turn Ctrl-C into an error of its own.
        return replace(deadline.abandoning(work), engine="bmc")
    if find_engine(name, "circuit", "justice"):
        return circuits.solve(CircuitProblem(aig), name, options, deadline)
    if engine := find_engine(name, "system", "LTL"):
        return _on_system(engine, aig, options, deadline)
    raise LimitReached(f"{name} needs a model; use one of {', '.join(ENGINES_WITHOUT_MODEL)}")


def _on_system(engine: Engine, aig: Aig, options: Options, deadline: Deadline) -> Outcome:
    """The fair paths are the violations of `false`."""
    fair = replace(aig, justice=(), fairness=aig.justice[0])
    system = CircuitSystem(fair, [f"v{node}" for node in range(1, aig.first_gate)]).system
    builder = FormulaBuilder()
    problem = SystemProblem(system, builder.build(builder.constant(False)), "LTL")
    outcome = replace(run_engine(engine, problem, whole(system), options, deadline), warnings=(), details={})
    if outcome.evidence is None:
        return outcome
    values = np.array([step[: aig.first_gate - 1] for step in outcome.evidence.steps], np.uint8)
    lasso = Stimulus(values[0, aig.inputs :], values[:, : aig.inputs], outcome.evidence.loop)
    return replace(outcome, evidence=lasso)
