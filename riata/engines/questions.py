"""A linear property of a system, as a question of reachability or of fair cycles."""

from __future__ import annotations

from typing import NamedTuple

from riata.engines.notices import NOT_LINEAR
from riata.engines.protocol import SystemProblem
from riata.errors import LimitReached
from riata.logic.conjuncts import conjuncts
from riata.logic.formula import Formula, FormulaBuilder, Op, TermAtom, temporal_nodes
from riata.logic.fragments import as_ltl, invariant_of, is_true_by_form, without_fairness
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

    @property
    def is_safety(self) -> bool:
        """Whether the specification holds just when the invariant does."""
        return self.invariant is not None and (self.product is None or self.settled is not None)


def question_of(problem: SystemProblem, *, few_states: bool = False, few_monitors: bool = False) -> Question:
    """With `few_states` the product has fewer states, and larger constraints.

    With `few_monitors` a premise `G F p` is a justice constraint, which may read the next state.
    """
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
    recurring, formula = without_fairness(formula) if few_monitors else ([], formula)
    tableau = violations(system, formula, compassion)
    tableau.justice.extend(propositions(each, terms)[each.root] for each in recurring)
    product = (without_idle_guesses(terms, tableau) if few_states else tableau).product(system)
    if not invariant and tableau.is_cosafe and (not recurring or any(temporal_nodes(formula))):
        invariant = product, terms.negation(tableau.settled)
    return Question(invariant, product, tableau.settled if every_path_goes_on and not recurring else None)


def never(term: int, logic: str) -> Formula:
    """That the term is false on all paths that the logic counts."""
    builder = FormulaBuilder()
    root = builder.add(Op.NOT, builder.atom(TermAtom("", term)))
    root = root if logic == "INVAR" else builder.add(Op.ALWAYS, root)
    return builder.build(builder.add(Op.ALL_PATHS, root) if logic == "CTL" else root)
