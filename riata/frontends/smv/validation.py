"""The proof that no expression can fail: no value out of range, no open case, no division by zero.

As in NuSMV it covers all valuations, reachable or not. Intervals settle most terms, and a solver the
rest. The interpreter then names the cause.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from riata.encodings.circuit.blasting import Blaster
from riata.encodings.circuit.failures import failure_literals
from riata.encodings.circuit.gates import ZERO
from riata.errors import InternalError, LimitReached
from riata.frontends.smv import limits
from riata.frontends.smv.elaboration import Elaborator
from riata.runtime.deadline import Deadline, in_force, polling
from riata.system.interpreter import Failure, Interpreter
from riata.system.terms import PARTIAL, TRUE, subterms
from riata.system.transition_system import show

Valuation = dict[tuple[int, bool], Any]
"""By variable, and by whether it is read in the next state."""
_SHOWN_VALUES = 6
_CONFLICTS_A_SLICE = 500
"""Few, as this proof runs in no worker that could be killed."""


class _Suspect(NamedTuple):
    term: int
    excuse: int
    """The term may fail where this one does."""


def require_defined(elaborator: Elaborator, roots: Sequence[int]) -> None:
    if fault := _fault(elaborator, roots):
        raise fault


def require_jointly_defined(elaborator: Elaborator, constraints: Sequence[int]) -> None:
    """For those that NuSMV reads as one conjunction, so that one excuses another's lack of a value.

    Nothing excuses the assignment of a value that is out of range.
    """
    if not _fault(elaborator, constraints):
        return
    terms = elaborator.terms
    checked = [term for term in constraints if terms[term].op == "assign" and terms[term].value]
    if fault := _fault(elaborator, checked, {term: terms[term].args[1] for term in checked}):
        raise fault
    require_defined(elaborator, [terms.join("&", constraints)])


def _fault(
    elaborator: Elaborator, roots: Sequence[int], excuses: Mapping[int, int] | None = None
) -> Exception | None:
    terms, excuses = elaborator.terms, excuses or {}
    if not (partial := [root for root in roots if terms[root].uses & PARTIAL]):
        return None
    below = [terms[number] for number in subterms(terms, partial)]
    reads = [(term.value, term.op == "next") for term in below if term.op in ("var", "next")]
    search = _search_with_smt if any(term.type.unbounded for term in below) else _search_with_sat
    suspects = [_Suspect(root, excuses.get(root, TRUE)) for root in partial]
    try:
        valuation = search(elaborator, suspects, reads, in_force().within(limits.VALIDATION_SECONDS))
    except LimitReached as limit:
        in_force().check()
        raise LimitReached(f"could not show that every expression always has a value: {limit}") from None
    return None if valuation is None else _explain(elaborator, suspects, valuation)


def _search_with_sat(
    elaborator: Elaborator, roots: list[_Suspect], reads: list[tuple[int, bool]], deadline: Deadline
) -> Valuation | None:
    from riata.encodings.cnf import Sat, definitions, signed

    blaster = Blaster(elaborator.terms, elaborator.system.variables)
    fails = failure_literals(blaster, [term for root in roots for term in root])
    faults = (blaster.circuit.both(fails[term], fails[excuse] ^ 1) for term, excuse in roots)
    if not (suspects := [fault for fault in faults if fault != ZERO]):
        return None
    domains = [blaster.domain(*read) for read in reads]
    numbers = {node: number for number, node in enumerate(blaster.circuit.cone(suspects + domains), 1)}
    with Sat(polling(definitions(blaster.circuit, numbers, numbers))) as solver:
        solver.conflicts_a_slice = _CONFLICTS_A_SLICE
        for domain in domains:
            solver.add_clause([signed(domain, numbers)])
        if not any(solver.satisfiable([signed(suspect, numbers)], deadline) for suspect in suspects):
            return None
        true = solver.true_variables()
    return {
        read: blaster.code(read[0]).decode([numbers.get(bit >> 1) in true for bit in blaster.bits(*read)])
        for read in reads
    }


def _search_with_smt(
    elaborator: Elaborator, roots: list[_Suspect], reads: list[tuple[int, bool]], deadline: Deadline
) -> Valuation | None:
    import z3

    from riata.encodings.smt import SmtTerms, satisfiable

    smt = SmtTerms(elaborator.terms, elaborator.system.variables)
    solver, times = z3.Solver(ctx=smt.context), {False: "var", True: "next"}
    fails = smt.failures(term for root in roots for term in root)
    solver.add(z3.Or([z3.And(fails[term], z3.Not(fails[excuse])) for term, excuse in roots]))
    solver.add(*(smt.admits(n, smt.unknown(n, times[shifted])) for n, shifted in reads))
    if not satisfiable(solver, [], deadline):
        return None
    return {
        (number, shifted): smt.decode(solver.model(), number, times[shifted]) for number, shifted in reads
    }


def _explain(elaborator: Elaborator, roots: list[_Suspect], valuation: Valuation) -> Exception:
    terms, variables = elaborator.terms, elaborator.system.variables
    states = ([valuation.get((n, shifted)) for n in range(len(variables))] for shifted in (False, True))
    values = Interpreter(terms, variables, [term for root in roots for term in root]).evaluate(*states)
    unexcused = (values[term] for term, excuse in roots if not isinstance(values[excuse], Failure))
    if not (failure := next((value for value in unexcused if isinstance(value, Failure)), None)):
        return InternalError("the solver and the interpreter disagree on whether an expression has a value")
    term = terms[failure.term]
    deciding = term.args[::2] if term.op == "case" else term.args[:1] if term.op == "[]" else term.args[1:]
    example = [
        f"{f'next({variables[n].name})' if shifted else variables[n].name} = {show(values[read])}"
        for read, n, shifted in Interpreter(terms, variables, deciding).reads
    ]
    listed = ", ".join(example[:_SHOWN_VALUES] + ["..."] * (len(example) > _SHOWN_VALUES))
    when = f" when {listed} (all valuations count, reachable or not)" if example else ""
    return elaborator.rules.origins[failure.term].error(failure.cause + when)
