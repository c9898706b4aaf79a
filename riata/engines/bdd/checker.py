"""`bdd`: invariants, CTL and LTL on a system's BDDs. Conjuncts are checked one by one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from riata.encodings.bdd.relation import Relation, clustered
from riata.encodings.bdd.space import Bdd
from riata.encodings.circuit.gates import Bit
from riata.engines.bdd.fixpoints import Fixpoints
from riata.engines.bdd.hints import derive_hints
from riata.engines.bdd.labelling import Labelling, with_until_alone
from riata.engines.bdd.machine import Machine, with_machine
from riata.engines.bdd.paths import Path
from riata.engines.bdd.reachability import Search
from riata.engines.notices import NO_INITIAL_STATE, idle_trigger
from riata.engines.protocol import Outcome, SystemProblem
from riata.logic.conjuncts import conjuncts
from riata.logic.formula import Formula, FormulaBuilder, Op
from riata.logic.fragments import invariant_of, is_true_by_form, under_always
from riata.logic.polarity import quantifiers
from riata.logic.unrolling import unroll_bounds
from riata.options import Options
from riata.runtime.deadline import Deadline
from riata.system.definitions import is_total
from riata.system.propositions import propositions
from riata.system.tableau import violations
from riata.system.terms import INPUT, NEXT
from riata.system.transition_system import Trace, describe_state, show_count

_MOST_ROWS = 100_000


def decide(problem: SystemProblem, options: Options, deadline: Deadline) -> Outcome:
    return with_machine(
        problem, options, deadline, lambda machine: _Checker(machine, problem, options).decide()
    )


def find_warnings(problem: SystemProblem, options: Options, deadline: Deadline, holds: bool) -> list[str]:
    """What `decide` would warn of, for a verdict that another engine reached."""
    return with_machine(
        problem, options, deadline, lambda m: list(_Checker(m, problem, options).warnings(holds))
    )


class _Checker:
    """`invariant`, `ctl` and `ltl` return a trace that violates their formula, or None if that holds."""

    def __init__(self, machine: Machine, problem: SystemProblem, options: Options) -> None:
        self._machine, self._terms, self._problem, self._stats = (
            machine,
            machine.system.terms,
            problem,
            options.stats,
        )
        self._space, self._relation = self._machine.space, self._machine.relation
        self._space.forget_gates()
        derived = derive_hints(machine.system) if options.hints == "auto" else []
        self._hints = [self._space.of(hint) for hint in (*problem.hints, *derived)]
        self._is_global = options.hint_mode == "global" and len(quantifiers(problem.formula)) < 2
        self._rows: list[dict[str, Any]] = []

    def decide(self) -> Outcome:
        formula, logic = unroll_bounds(self._problem.formula), self._problem.logic
        if logic == "INVAR":
            trace = self.invariant(propositions(formula, self._terms)[formula.root])
        else:
            parts = [part for part in conjuncts(with_until_alone(formula)) if not is_true_by_form(part)]
            # One path shows more of a failed universal part than of an existential one.
            parts.sort(key=lambda part: quantifiers(part) == {Op.SOME_PATH})
            trace = next(filter(None, map(self.ctl if logic == "CTL" else self.ltl, parts)), None)
        return Outcome(
            trace is None, trace, warnings=list(self.warnings(trace is None)), details=self.details()
        )

    def invariant(self, term: int) -> Trace | None:
        broken, on_moves = ~self._space.of(term), self._terms[term].uses & (INPUT | NEXT)
        path = self._reach(
            self._relation.restricted(broken).preimage(self._space.true) if on_moves else broken
        )
        if path and on_moves:
            path.step(self._space.true, broken)
        return path.trace() if path else None

    def ctl(self, formula: Formula) -> Trace | None:
        machine = self._machine
        if is_total(machine.system) and not machine.justice and (safe := invariant_of(formula)) is not None:
            return self.invariant(propositions(formula, self._terms)[safe])
        fair, everywhere = self._fair(), under_always(formula)
        inner, roots = (
            (formula, fair & machine.initial)
            if everywhere is None
            else (formula.subformula(everywhere), fair)
        )
        is_existential, labelling = quantifiers(inner) == {Op.SOME_PATH}, None
        for fixpoints, is_exact in self._stages(self._relation, machine.justice):
            labelling = Labelling(fixpoints, fair, inner, labelling)
            failing = roots & labelling.where(inner.root, False)
            # A restricted relation can only prove what is existential, and only refute what is universal.
            if is_exact or failing.satisfiable() != is_existential:
                break
        if labelling is None or not failing.satisfiable():
            return None
        path = Path(self._relation, failing) if everywhere is None else self._reach(failing)
        assert path is not None
        labelling.show_failure(path)
        return path.trace()

    def ltl(self, formula: Formula) -> Trace | None:
        if (safe := invariant_of(formula)) is not None:
            term = propositions(formula, self._terms)[safe]
            if not self._terms[term].uses & (INPUT | NEXT) and self._fair().imp(self._space.of(term)).valid():
                return None
        path = self._fair_lasso(formula)
        return path.trace() if path else None

    def warnings(self, holds: bool) -> Iterator[str]:
        machine, space, on_paths = self._machine, self._space, self._problem.logic != "INVAR"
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
        may_be_unfair = on_paths and (machine.justice or not is_total(machine.system))
        unfair = machine.initial & ~self._fair() if may_be_unfair else space.false
        builder, obeys_compassion = (
            FormulaBuilder(),
            machine.system.compassion and self._problem.logic == "LTL",
        )
        if unfair == machine.initial or (
            obeys_compassion and not self._fair_lasso(builder.build(builder.constant(False)))
        ):
            yield "the model has no fair infinite path, so every CTL and LTL specification holds vacuously"
            return
        if unfair.satisfiable():
            state = describe_state(machine.system.variables, space.values(unfair))
            yield f"the initial state {state} begins no fair infinite path, so it is not checked"
        for text, trigger in self._problem.triggers:
            if not (
                (self._fair() if on_paths else machine.search.complete()) & space.of(trigger)
            ).satisfiable():
                yield idle_trigger(text)

    def details(self) -> dict[str, Any]:
        details: dict[str, Any] = {"hints": len(self._hints)} if self._hints else {}
        if self._stats:
            details["state_bits"] = self._relation.states.bit_count()
            details["cluster_nodes"] = [cluster.bdd.node_count() for cluster in self._relation.clusters]
            details["iterations"] = self._rows
        return details

    def _observe(self, fixpoint: str, hint: int | None, states: Bdd) -> None:
        if self._stats and len(self._rows) < _MOST_ROWS:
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
        for number, hint in enumerate(self._hints if self._is_global else (), 1):

            def observe(fixpoint: str, _: int | None, states: Bdd, number: int = number) -> None:
                self._observe(fixpoint, number, states)

            yield Fixpoints(relation.restricted(hint), justice, (), observe), False
        yield (
            Fixpoints(relation, justice, () if self._is_global else self._hints, self._observe),
            True,
        )

    def _fair_lasso(self, formula: Formula) -> Path | None:
        tableau = violations(self._machine.system, formula, self._machine.system.compassion)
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
