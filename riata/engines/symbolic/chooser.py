"""Checks one property of an SMV model with the engine that is named, or for `exact` the one that suits it.

BDDs are the rule. Unbounded types need SMT. A long LTL formula costs BDDs a state bit for each operator,
so on a small model it goes to the engines for Kripke structures.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from riata.engines.symbolic import bdd, bounded, rivalry
from riata.engines.symbolic.findings import Finding
from riata.engines.symbolic.replay import replayed
from riata.errors import LimitReached
from riata.frontends.smv.lexer import text_of
from riata.frontends.smv.linear import conjuncts, polarities
from riata.frontends.smv.model import SmvModel
from riata.frontends.smv.specifications import Specification
from riata.frontends.smv.syntax import LTL_OPERATORS
from riata.options import Options
from riata.results import Counterexample, Result, Step
from riata.runtime.deadline import Deadline, clock
from riata.system.terms import FALSE, TEMPORAL, TRUE, cone, skeleton
from riata.system.transition_system import System, Trace, describe_state, show

_LONG_FORMULA = 14
"""Temporal operators in one conjunct."""
_SMALL_MODEL = (20_000, 200_000)
"""States and transitions."""
_VACUITY_ATOMS = 20


def check(model: SmvModel, prop: Specification, options: Options, deadline: Deadline) -> Result:
    if prop.term is None:
        return Result.unknown(options.engine, f"Riata does not check {prop.logic} specifications")
    with model.lock:
        if options.engine == "exact":
            return _choose(model, prop, options, deadline)
        if options.engine != "smt":
            model.require_finite()
        if options.engine in ("explicit", "compositional"):
            return _on_graph(model, prop, options, deadline)
        return _symbolic(model, prop, options.engine, options, deadline)


def vacuity_warnings(model: SmvModel, prop: Specification, options: Options, deadline: Deadline) -> list[str]:
    """The atoms that a true specification does not need (Kupferman and Vardi 2003)."""
    found = []
    with model.lock, suppress(LimitReached):
        for atom, worst, formula in _weakenings(model, prop):
            if check(model, replace(prop, term=formula, triggers=()), options, deadline).holds:
                text = text_of(prop.wording[atom])[:200]
                found.append(f"vacuous: it still holds with {show(worst)} in place of {text}")
    return found


def _weakenings(model: SmvModel, prop: Specification) -> Iterator[tuple[int, bool, int]]:
    """For each atom of one polarity: its worst value for the formula, and the formula with that."""
    terms = model.terms
    assert prop.term is not None
    signs, parts = set(polarities(terms, prop.term)), skeleton(terms, prop.term)
    atoms = [
        part for part in parts if part > TRUE and part in prop.wording and not terms[part].uses & TEMPORAL
    ]
    for atom in atoms[:_VACUITY_ATOMS]:
        if (worst := (atom, False) in signs) != ((atom, True) in signs):
            copies = {atom: TRUE if worst else FALSE}
            for part in filter(lambda part: terms[part].uses & TEMPORAL, parts):
                copies[part] = terms.logic(terms[part].op, *(copies.get(a, a) for a in terms[part].args))
            yield atom, worst, copies[prop.term]


def _choose(model: SmvModel, prop: Specification, options: Options, deadline: Deadline) -> Result:
    if _needs_smt(model, prop):
        return _symbolic(model, prop, "smt", options, deadline)
    is_guided = options.hint or options.hints == "auto" or options.stats
    if prop.logic == "LTL" and not is_guided and (options.device == "cuda" or _is_long(model, prop)):
        with suppress(LimitReached):
            return _on_graph(model, prop, options, deadline)
    try:
        if options.stats:
            return _symbolic(model, prop, "bdd", options, deadline)
        hints = [model.hint(text) for text in options.hint]
        return _result(model, prop, *rivalry.find(model.remote, prop, hints, options, deadline), deadline)
    except LimitReached:
        with suppress(LimitReached):  # where BDDs outgrow the memory, a short trace or proof may still exist
            if not deadline.expired and (result := _symbolic(model, prop, "bmc", options, deadline)).exact:
                return result
        raise


def _needs_smt(model: SmvModel, prop: Specification) -> bool:
    system = model.system
    roots = [prop.term or TRUE, *system.initial, *system.invariant, *system.transition, *system.justice]
    return not system.is_finite or any(
        model.terms[number].type.unbounded for number in cone(model.terms, roots)
    )


def _is_long(model: SmvModel, prop: Specification) -> bool:
    terms = model.terms
    assert prop.term is not None
    parts = (skeleton(terms, part) for part in conjuncts(terms, prop.term, "G"))
    return any(sum(terms[number].op in LTL_OPERATORS for number in part) > _LONG_FORMULA for part in parts)


def _symbolic(
    model: SmvModel, prop: Specification, engine: str, options: Options, deadline: Deadline
) -> Result:
    if engine == "bdd":
        finding = bdd.find(model.remote, prop, [model.hint(text) for text in options.hint], options, deadline)
    else:
        finding = bounded.find(model.remote, prop, engine, options, deadline)
    return _result(model, prop, engine, finding, deadline)


def _on_graph(model: SmvModel, prop: Specification, options: Options, deadline: Deadline) -> Result:
    with clock.paused():
        from riata.engines.symbolic import on_graph
        from riata.frontends.smv.kripke_view import ltl_view
    most = [_SMALL_MODEL] if options.engine == "exact" and options.device != "cuda" else []
    view = ltl_view(model.remote, prop, options, deadline, *most)
    finding, decision = on_graph.find(model.remote, prop, view, options, deadline)
    return replace(_result(model, prop, decision.engine, finding, deadline), device=decision.device)


def _result(
    model: SmvModel, prop: Specification, engine: str, finding: Finding, deadline: Deadline
) -> Result:
    if finding.trace is None:
        return finding.result(engine, None)
    trace = replayed(model.terms, model.system, prop, finding.trace, deadline)
    if prop.logic == "CTL":
        start = {"fails_in_initial_state": describe_state(model.system.variables, trace.steps[0])}
        finding = finding._replace(details={**start, **(finding.details or {})})
    return finding.result(engine, _counterexample(model.system, trace))


def _counterexample(system: System, trace: Trace) -> Counterexample:
    names = [variable.name for variable in system.variables]
    plain = ([str(value) if isinstance(value, Fraction) else value for value in step] for step in trace.steps)
    rows = (
        {name: value for name, value in zip(names, step, strict=True) if value is not None} for step in plain
    )
    return Counterexample([Step(values=row) for row in rows], trace.loop)
