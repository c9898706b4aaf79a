"""A linear property of a system, as a question of reachability or of fair cycles."""

from __future__ import annotations

from typing import NamedTuple

from riata.engines.notices import NOT_LINEAR
from riata.engines.protocol import SystemProblem
from riata.errors import LimitReached
from riata.logic.conjuncts import conjuncts
from riata.logic.fragments import as_ltl, invariant_of, is_true_by_form
from riata.logic.unrolling import unroll_bounds
from riata.system.definitions import is_total
from riata.system.propositions import propositions
from riata.system.pruning import without_idle_guesses
from riata.system.tableau import violations
from riata.system.terms import TRUE
from riata.system.transition_system import System


class Question(NamedTuple):
    invariant: tuple[System, int] | None
    """If this term is an invariant of this system, the specification holds."""
    product: System | None = None
    """Its fair lassos are the violations. Without it, any path that breaks the invariant is one."""
    settled: int | None = None
    """A path of the product that gets here is a violation too, as it is known to go on fairly."""


def question_of(problem: SystemProblem, *, few_states: bool = False) -> Question:
    """With `few_states` the product has fewer states, and larger constraints."""
    system, terms, logic = problem.system, problem.system.terms, problem.logic
    if is_true_by_form(problem.formula):
        return Question((system, TRUE))
    if (formula := as_ltl(unroll_bounds(problem.formula), logic)) is None:
        raise LimitReached(NOT_LINEAR)
    compassion = system.compassion if logic == "LTL" else []
    every_path_goes_on = is_total(system) and not system.justice and not compassion
    parts = [(part, invariant_of(part)) for part in conjuncts(formula)]
    conditions = [propositions(part, terms)[node] for part, node in parts if node is not None]
    invariant = (system, terms.join("&", conditions)) if len(conditions) == len(parts) else None
    if invariant and (logic == "INVAR" or (logic == "CTL" and every_path_goes_on)):
        return Question(invariant)
    tableau = violations(system, formula, compassion)
    product = (without_idle_guesses(terms, tableau) if few_states else tableau).product(system)
    if not invariant and tableau.is_cosafe:
        invariant = product, terms.negation(tableau.settled)
    return Question(invariant, product, tableau.settled if every_path_goes_on else None)
