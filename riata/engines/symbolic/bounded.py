"""The `bmc` and `smt` engines: put a specification as a question for a solver in the worker."""

from __future__ import annotations

from pkgutil import resolve_name

from riata.engines.bounded.search import Question, decide
from riata.engines.symbolic.findings import Finding
from riata.frontends.smv.linear import as_ltl, conjuncts, invariant_of
from riata.frontends.smv.remote import Remote
from riata.frontends.smv.specifications import Specification
from riata.options import Options
from riata.runtime.deadline import Deadline, clock
from riata.system.tableau import violations

DEFAULT_BOUND = 30
_SOLVERS = {
    "bmc": "riata.engines.bounded.sat_unrolling:SatUnrolling",
    "smt": "riata.engines.bounded.smt_unrolling:SmtUnrolling",
}


def find(remote: Remote, asked: Specification, engine: str, options: Options, deadline: Deadline) -> Finding:
    with clock.paused():
        solver = resolve_name(_SOLVERS[engine])
    idle = [(text, remote.terms.negation(trigger)) for text, trigger in asked.triggers]
    question = _question(remote, asked)._replace(idle_triggers=idle)
    bound = DEFAULT_BOUND if options.bound is None else options.bound
    return remote.call(options.memory_bytes, deadline, decide, solver, question, bound)


def _question(remote: Remote, asked: Specification) -> Question:
    terms, system = remote.terms, remote.system
    formula = as_ltl(terms, asked)
    compassion = system.compassion if asked.logic == "LTL" else []
    every_path_goes_on = system.is_total and not system.justice and not compassion
    parts = [invariant_of(terms, part) for part in conjuncts(terms, formula, "G")]
    invariant = None if None in parts else (system, terms.join("&", (p for p in parts if p is not None)))
    if invariant and (asked.logic == "INVAR" or (asked.logic == "CTL" and every_path_goes_on)):
        return Question(invariant)
    tableau = violations(terms, system, formula, compassion)
    product = tableau.product(system)
    if not invariant and tableau.is_cosafe:
        invariant = product, terms.negation(tableau.settled)
    return Question(invariant, product, tableau.settled if every_path_goes_on else None)
