"""Invariants, CTL and LTL on a system's BDDs. Conjuncts are checked one by one.

Forwards, the work stays among the reachable states, which all properties share. Backwards, those are never
computed, which suits a property that rests on little of a large system.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from riata.encodings.bdd.relation import Relation, clustered
from riata.encodings.bdd.space import Bdd
from riata.encodings.circuit.gates import Bit
from riata.engines.bdd.fixpoints import Fixpoints
from riata.engines.bdd.hints import derive_hints
from riata.engines.bdd.labelling import Labelling, with_until_alone
from riata.engines.bdd.machine import Machine
from riata.engines.bdd.paths import Path
from riata.engines.bdd.reachability import Search, unobserved
from riata.engines.protocol import SystemProblem
from riata.logic.conjuncts import conjuncts
from riata.logic.formula import Formula, Op
from riata.logic.fragments import invariant_of, is_true_by_form, under_always
from riata.logic.polarity import quantifiers
from riata.logic.unrolling import unroll_bounds
from riata.options import Options
from riata.system.definitions import is_total
from riata.system.propositions import propositions
from riata.system.tableau import violations
from riata.system.terms import INPUT, NEXT
from riata.system.transition_system import Trace

_MOST_ROWS = 100_000
_WALKED_STEPS = 100


class Checker:
    """`violation`, `invariant`, `ctl` and `ltl` return a violating trace, or None if there is none."""

    def __init__(
        self, machine: Machine, problem: SystemProblem, options: Options, forwards: bool = True
    ) -> None:
        self.machine, self._problem, self._forwards, self._stats = machine, problem, forwards, options.stats
        self._space, self._relation, self._terms = machine.space, machine.relation, machine.system.terms
        derived = derive_hints(machine.system) if options.hints == "auto" else []
        self._hints = self._space.each([*problem.hints, *derived])
        self._is_global = options.hint_mode == "global" and len(quantifiers(problem.formula)) < 2
        self._observe = self._record if options.stats else unobserved
        self._rows: list[dict[str, Any]] = []

    def violation(self) -> Trace | None:
        formula, logic = unroll_bounds(self._problem.formula), self._problem.logic
        if logic == "INVAR":
            return self.invariant(propositions(formula, self._terms)[formula.root])
        parts = [part for part in conjuncts(with_until_alone(formula)) if not is_true_by_form(part)]
        # One path shows more of a failed universal part than of an existential one.
        parts.sort(key=lambda part: quantifiers(part) == {Op.SOME_PATH})
        return next(filter(None, map(self.ctl if logic == "CTL" else self.ltl, parts)), None)

    def invariant(self, term: int) -> Trace | None:
        broken, on_moves = ~self._space.of(term), self._terms[term].uses & (INPUT | NEXT)
        path = self._reach(
            self._relation.restricted(broken).preimage(self._space.true) if on_moves else broken
        )
        if path and on_moves:
            path.step(self._space.true, broken)
        return path.trace() if path else None

    def ctl(self, formula: Formula) -> Trace | None:
        machine = self.machine
        if (safe := invariant_of(formula)) is not None:
            # Fair states cost a fixpoint, and matter only if a bad state is reached that may not be one.
            path = self._reach(~self._space.of(propositions(formula, self._terms)[safe]))
            if path is None or self._is_plainly_fair(path.end):
                return path.trace() if path else None
        fair, everywhere = self.fair(), under_always(formula)
        inner = formula if everywhere is None else formula.subformula(everywhere)
        roots = fair & machine.initial if everywhere is None else fair
        is_existential, labelling = quantifiers(inner) == {Op.SOME_PATH}, None
        for fixpoints, is_exact in self._stages(self._relation, machine.justice):
            labelling = Labelling(fixpoints, fair, inner, labelling)
            failing = roots & labelling.where(inner.root, False)
            # A restricted relation can only prove what is existential, and only refute what is universal.
            if is_exact or failing.satisfiable() != is_existential:
                break
        if labelling is None or not failing.satisfiable():
            return None
        if path := Path(self._relation, failing) if everywhere is None else self._reach(failing):
            labelling.show_failure(path)
        return path.trace() if path else None

    def ltl(self, formula: Formula) -> Trace | None:
        if (safe := invariant_of(formula)) is not None:
            term = propositions(formula, self._terms)[safe]
            if not self._terms[term].uses & (INPUT | NEXT):
                broken = ~self._space.of(term)
                if not self._reach(broken) or not (self.fair() & broken).satisfiable():
                    return None
        space, machine, fair = self._space, self.machine, self.fair()
        tableau = violations(machine.system, formula, machine.system.compassion)
        space.extend(Bit(monitor, 0) for monitor in tableau.monitors)
        states = self._relation.states | space.bits_of(tableau.monitors)
        clusters = [*self._relation.clusters, *clustered(space, space.conjuncts(tableau.transition))]
        initial = machine.initial & fair & space.conjunction(space.conjuncts(tableau.initial))
        justice = [*machine.justice, *space.each(tableau.justice)]
        for fixpoints, _ in self._stages(Relation(space, clusters, states), justice):
            search = Search(fixpoints.relation, initial, fair)
            reached = search.complete(fixpoints.hints, fixpoints.observe) if self._forwards else fair
            cycles = fixpoints.exists_always(reached & fair)
            if (initial & cycles).satisfiable():
                path = Path(fixpoints.relation, initial & cycles)
                path.circle(cycles, justice)
                return path.trace()
        return None

    def fair(self) -> Bdd:
        return self.machine.fair(self._hints, self._observe, self._forwards)

    def details(self) -> dict[str, Any]:
        details: dict[str, Any] = {"hints": len(self._hints)} if self._hints else {}
        if self._stats:
            details["state_bits"] = self._relation.states.bit_count()
            details["cluster_nodes"] = [cluster.bdd.node_count() for cluster in self._relation.clusters]
            details["iterations"] = self._rows
        return details

    def _record(self, fixpoint: str, hint: int | None, states: Bdd) -> None:
        if len(self._rows) < _MOST_ROWS:
            row = {"iteration": len(self._rows) + 1, "fixpoint": fixpoint, "nodes": states.node_count()}
            self._rows.append(row | ({"hint": hint or "none"} if self._hints else {}))

    def _reach(self, targets: Bdd) -> Path | None:
        machine, path = self.machine, Path(self._relation, self.machine.initial)
        if self._forwards:
            if not machine.search.find(targets, self._hints, self._observe):
                return None
            path.follow(machine.search.path_to(targets))
        else:
            search = Search(self._relation, targets & machine.states, machine.states, backwards=True)
            if not search.find(machine.initial):
                return None
            path.follow(search.path_to(machine.initial)[::-1])
        return path

    def _is_plainly_fair(self, state: Bdd) -> bool:
        """Whether there is no justice, and every path goes on or a short walk from the state finds a loop."""
        if self.machine.justice or is_total(self.machine.system):
            return not self.machine.justice
        visited = state
        for _ in range(_WALKED_STEPS):
            successors = self._relation.image(state)
            if (successors & visited).satisfiable() or not successors.satisfiable():
                return successors.satisfiable()
            state = self._relation.pick(successors)
            visited |= state
        return False

    def _stages(self, relation: Relation, justice: Sequence[Bdd]) -> Iterator[tuple[Fixpoints, bool]]:
        """One exact stage with local hints, or a restricted stage for each global hint before it."""
        for number, hint in enumerate(self._hints if self._is_global else (), 1):

            def observe(fixpoint: str, _: int | None, states: Bdd, number: int = number) -> None:
                self._observe(fixpoint, number, states)

            yield Fixpoints(relation.restricted(hint), justice, (), observe), False
        yield Fixpoints(relation, justice, () if self._is_global else self._hints, self._observe), True
