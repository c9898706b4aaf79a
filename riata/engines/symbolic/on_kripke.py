"""`bdd`, `bmc` and `smt` on a Kripke structure, which becomes a system with the state as its one variable."""

from __future__ import annotations

import numpy as np

from riata.engines.protocol import Lasso
from riata.engines.symbolic import bdd, bounded
from riata.engines.symbolic.replay import replayed
from riata.errors import LimitReached
from riata.evidence.graphs import require_refutation
from riata.frontends.smv.bounded import unroll
from riata.frontends.smv.remote import Remote
from riata.frontends.smv.specifications import Specification
from riata.kernels.compilation import Array
from riata.logic.formula import Formula, Node, Op
from riata.models.kripke import Kripke
from riata.models.model import Property
from riata.options import Options
from riata.results import Counterexample, Result
from riata.runtime.deadline import Deadline
from riata.system.terms import FALSE, TRUE, Terms
from riata.system.transition_system import System, Variable
from riata.system.types import BOOLEAN, interval

MOST_TRANSITIONS = 200_000
_CONNECTIVES = {Op.NOT: "!", Op.AND: "&", Op.OR: "|", Op.XOR: "xor", Op.IMPLIES: "->", Op.IFF: "<->"}
_TEMPORAL = {Op.NEXT: "X", Op.EVENTUALLY: "F", Op.ALWAYS: "G", Op.UNTIL: "U", Op.RELEASE: "V"}
_BOUNDED = {Op.BOUNDED_EVENTUALLY: "F", Op.BOUNDED_ALWAYS: "G", Op.BOUNDED_UNTIL: "U"}
_QUANTIFIERS = {Op.ALL_PATHS: "A", Op.SOME_PATH: "E"}


def check(model: Kripke, prop: Property, options: Options, deadline: Deadline) -> Result:
    assert prop.formula is not None
    if len(model.total.indices) > MOST_TRANSITIONS:
        raise LimitReached(
            f"{options.engine} takes at most {MOST_TRANSITIONS:,} listed transitions; use --engine explicit"
        )
    terms = Terms()
    system = _system(terms, model.total)
    remote = Remote(terms, system)
    asked = Specification(text="", logic=prop.logic, length=0, term=_term(terms, system, model, prop.formula))
    if options.engine == "bdd":
        finding = bdd.find(remote, asked, [], options, deadline)
    else:
        finding = bounded.find(remote, asked, options.engine, options, deadline)
    if finding.trace is None:
        return finding.result(options.engine, None)
    steps, loop = replayed(terms, system, asked, finding.trace, deadline)
    states = [state for (state,) in steps]
    if prop.logic == "LTL":
        loop = _close(model.total, states) if loop is None else loop
        require_refutation(model, prop.formula, Lasso(np.array(states), loop))
    else:
        finding = finding._replace(
            details={"fails_in_initial_state": model.name(states[0]), **(finding.details or {})}
        )
    return finding.result(options.engine, Counterexample([model.step(state) for state in states], loop))


def _system(terms: Terms, model: Kripke) -> System:
    system = System([Variable("state", interval(0, model.states - 1))])
    now, later, sets = (
        system.read(terms, 0),
        system.read(terms, 0, shifted=True),
        system.variables[0].type._replace(is_set=True),
    )

    def one_of(states: Array) -> int:
        return terms.add("set", [terms.constant(state) for state in sorted(set(states.tolist()))], sets)

    successors = terms.add("[]", [now, *(one_of(model.successors(s)) for s in range(model.states))], sets, 0)
    system.initial.append(terms.add("assign", [now, one_of(model.initial)]))
    system.transition.append(terms.add("assign", [later, successors]))
    return system


def _term(terms: Terms, system: System, model: Kripke, formula: Formula) -> int:
    truths = np.where(model.valuation(formula.atoms), TRUE, FALSE).T.tolist()
    atoms = [terms.add("[]", [system.read(terms, 0), *column], BOOLEAN, 0) for column in truths]
    quantified = {node.left for node in formula.nodes if node.op in _QUANTIFIERS}
    copies: list[int] = []
    for number, node in enumerate(formula.nodes):
        if node.op in (Op.FALSE, Op.TRUE, Op.ATOM) or number in quantified:
            copies.append(atoms[node.left] if node.op is Op.ATOM else TRUE if node.op is Op.TRUE else FALSE)
            continue
        inner = formula.nodes[node.left] if node.op in _QUANTIFIERS else node
        copies.append(
            _operator(terms, inner, [copies[o] for o in inner.operands], _QUANTIFIERS.get(node.op, ""))
        )
    return copies[-1]


def _operator(terms: Terms, node: Node, args: list[int], quantifier: str) -> int:
    op = node.op
    if op in _CONNECTIVES:
        return terms.logic(_CONNECTIVES[op], *args)
    if op in _BOUNDED:
        infix = "B" if quantifier and op is not Op.BOUNDED_UNTIL else ""
        return unroll(terms, quantifier + infix + _BOUNDED[op], args, 0, node.bound)
    if op in (Op.WEAK_UNTIL, Op.STRONG_RELEASE):
        op, joined = (Op.RELEASE, "|") if op is Op.WEAK_UNTIL else (Op.UNTIL, "&")
        args = [args[1], terms.logic(joined, *args)]
    if quantifier and op is Op.RELEASE:
        return terms.negation(terms.logic("EU" if quantifier == "A" else "AU", *map(terms.negation, args)))
    return terms.logic(quantifier + _TEMPORAL[op], *args)


def _close(model: Kripke, states: list[int]) -> int:
    """Extend a prefix that already refutes the formula until it can loop. Returns where it loops to."""
    places = {state: place for place, state in enumerate(states)}
    while True:
        successors = model.successors(states[-1]).tolist()
        if (visited := next((state for state in successors if state in places), None)) is not None:
            return places[visited]
        places[successors[0]] = len(states)
        states.append(successors[0])
