"""Invariants, CTL and LTL on a model's BDDs. These tasks run in the worker process."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from riata.encodings.bdd.relation import Relation, clustered
from riata.encodings.bdd.space import Bdd
from riata.encodings.circuit.gates import Bit
from riata.engines.bdd.ctl import Labelling
from riata.engines.bdd.fixpoints import Fixpoints
from riata.engines.bdd.machine import Machine, with_machine
from riata.engines.bdd.paths import Path
from riata.engines.bdd.reachability import Search
from riata.engines.symbolic.findings import NO_INITIAL_STATE, Finding, idle_trigger
from riata.frontends.smv.linear import invariant_of, quantifiers
from riata.frontends.smv.session import Session
from riata.system.tableau import Tableau
from riata.system.terms import INPUT, NEXT
from riata.system.transition_system import Trace, describe_state, show_count

_MOST_ROWS = 100_000


class Guidance(NamedTuple):
    hints: Sequence[int] = ()
    is_global: bool = False
    stats: bool = False


class Question(NamedTuple):
    logic: str
    parts: Sequence[int]
    """Conjuncts, which are checked one by one."""
    tableaux: Sequence[Tableau] = ()
    """For LTL: one for each part."""
    triggers: Sequence[tuple[str, int]] = ()
    any_fair_path: Tableau | None = None
    """Where compassion applies: the tableau that every fair path satisfies."""


def decide(session: Session, question: Question, guidance: Guidance) -> Finding:
    return with_machine(session, lambda machine: _decide(_Checker(machine, guidance), question))


def _decide(checker: _Checker, question: Question) -> Finding:
    if question.logic == "LTL":
        traces = map(checker.ltl, question.parts, question.tableaux)
    else:
        traces = map(checker.ctl if question.logic == "CTL" else checker.invariant, question.parts)
    trace = next(filter(None, traces), None)
    warnings = list(checker.warnings(question, trace is None))
    return Finding(trace is None, trace, warnings=warnings, details=checker.details())


def find_warnings(session: Session, question: Question, holds: bool) -> list[str]:
    return with_machine(
        session, lambda machine: list(_Checker(machine, Guidance()).warnings(question, holds))
    )


class _Checker:
    """Each method returns a trace that violates its formula, or None if that holds."""

    def __init__(self, machine: Machine, guidance: Guidance) -> None:
        self._machine, self._terms, self._guidance = machine, machine.space.session.terms, guidance
        self._space, self._relation = self._machine.space, self._machine.relation
        self._space.forget_gates()
        self._hints = [self._space.of(hint) for hint in guidance.hints]
        self._rows: list[dict[str, Any]] = []

    def invariant(self, term: int) -> Trace | None:
        broken, on_moves = ~self._space.of(term), self._terms[term].uses & (INPUT | NEXT)
        path = self._reach(
            self._relation.restricted(broken).preimage(self._space.true) if on_moves else broken
        )
        if path and on_moves:
            path.step(self._space.true, broken)
        return path.trace() if path else None

    def ctl(self, formula: int) -> Trace | None:
        machine, term = self._machine, self._terms[formula]
        if (
            machine.system.is_total
            and not machine.justice
            and (safe := invariant_of(self._terms, formula)) is not None
        ):
            return self.invariant(safe)
        fair, everywhere = self._fair(), term.op == "AG"
        inner, roots = (term.args[0], fair) if everywhere else (formula, fair & machine.initial)
        is_existential, labelling = quantifiers(self._terms, inner) == {"E"}, None
        for fixpoints, is_exact in self._stages(self._relation, machine.justice):
            labelling = Labelling(fixpoints, fair, inner, labelling)
            failing = roots & labelling.where(inner, False)
            # A restricted relation can only prove what is existential, and only refute what is universal.
            if is_exact or failing.satisfiable() != is_existential:
                break
        if labelling is None or not failing.satisfiable():
            return None
        path = self._reach(failing) if everywhere else Path(self._relation, failing)
        assert path is not None
        labelling.show_failure(path)
        return path.trace()

    def ltl(self, formula: int, tableau: Tableau) -> Trace | None:
        safe = invariant_of(self._terms, formula)
        reads_moves = self._terms[formula].uses & (INPUT | NEXT)
        if safe is not None and not reads_moves and self._fair().imp(self._space.of(safe)).valid():
            return None
        path = self._fair_lasso(tableau)
        return path.trace() if path else None

    def warnings(self, question: Question, holds: bool) -> Iterator[str]:
        machine, space, on_paths = self._machine, self._space, question.logic != "INVAR"
        if not machine.initial.satisfiable():
            yield NO_INITIAL_STATE
            return
        if (holds or on_paths) and machine.dead_ends.satisfiable():
            others = space.count(machine.dead_ends, self._relation.states) - 1
            state = describe_state(machine.system.variables, space.values(machine.dead_ends))
            rule = (
                "only infinite paths count, so those into it are ignored"
                if on_paths
                else "it has no successor"
            )
            yield f"dead end at {state}{f' (and {show_count(others)} more)' * bool(others)}: {rule}"
        if not holds:
            return
        may_be_unfair = on_paths and (machine.justice or not machine.system.is_total)
        unfair = machine.initial & ~self._fair() if may_be_unfair else space.false
        if unfair == machine.initial or (
            question.any_fair_path and not self._fair_lasso(question.any_fair_path)
        ):
            yield "the model has no fair infinite path, so every CTL and LTL specification holds vacuously"
            return
        if unfair.satisfiable():
            state = describe_state(machine.system.variables, space.values(unfair))
            yield f"the initial state {state} begins no fair infinite path, so it is not checked"
        for text, trigger in question.triggers:
            if not (
                (self._fair() if on_paths else machine.search.complete()) & space.of(trigger)
            ).satisfiable():
                yield idle_trigger(text)

    def details(self) -> dict[str, Any]:
        details: dict[str, Any] = {"hints": len(self._hints)} if self._hints else {}
        if self._guidance.stats:
            details["state_bits"] = self._relation.states.bit_count()
            details["cluster_nodes"] = [cluster.bdd.node_count() for cluster in self._relation.clusters]
            details["iterations"] = self._rows
        return details

    def _observe(self, fixpoint: str, hint: int | None, states: Bdd) -> None:
        if self._guidance.stats and len(self._rows) < _MOST_ROWS:
            row = {"iteration": len(self._rows) + 1, "fixpoint": fixpoint, "nodes": states.node_count()}
            self._rows.append(row | ({"hint": hint or "none"} if self._hints else {}))

    def _fair(self) -> Bdd:
        return self._machine.fair(self._hints, self._observe)

    def _reach(self, targets: Bdd) -> Path | None:
        search = self._machine.search
        if not search.find(targets, self._hints, self._observe):
            return None
        path = Path(self._relation, self._machine.initial)
        path.follow(search.path_to(targets))
        return path

    def _stages(self, relation: Relation, justice: Sequence[Bdd]) -> Iterator[tuple[Fixpoints, bool]]:
        """One exact stage with local hints, or a restricted stage for each global hint before it."""
        for number, hint in enumerate(self._hints if self._guidance.is_global else (), 1):

            def observe(fixpoint: str, _: int | None, states: Bdd, number: int = number) -> None:
                self._observe(fixpoint, number, states)

            yield Fixpoints(relation.restricted(hint), justice, (), observe), False
        yield (
            Fixpoints(relation, justice, () if self._guidance.is_global else self._hints, self._observe),
            True,
        )

    def _fair_lasso(self, tableau: Tableau) -> Path | None:
        space, machine, fair = self._space, self._machine, self._fair()
        space.extend(Bit(monitor, 0) for monitor in tableau.monitors)
        states = self._relation.states | sum(
            1 << space.levels[Bit(monitor, 0)] for monitor in tableau.monitors
        )
        clusters = [*self._relation.clusters, *clustered(space, space.conjuncts(tableau.transition))]
        initial = machine.initial & fair & space.conjunction(space.conjuncts(tableau.initial))
        justice = [*machine.justice, *map(space.of, tableau.justice)]
        for fixpoints, _ in self._stages(Relation(space, clusters, states), justice):
            reached = Search(fixpoints.relation, initial, fair).complete(fixpoints.hints, fixpoints.observe)
            cycles = fixpoints.exists_always(reached & fair)
            if (initial & cycles).satisfiable():
                path = Path(fixpoints.relation, initial & cycles)
                path.circle(cycles, justice)
                return path
        return None
