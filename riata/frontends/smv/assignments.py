"""ASSIGN sections as constraints, with NuSMV's rules on double and circular assignment and on processes."""

from __future__ import annotations

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from riata.frontends.smv.declarations import Declarations
from riata.frontends.smv.elaboration import Elaborator
from riata.frontends.smv.hierarchy import Instance
from riata.frontends.smv.lexer import text_of
from riata.frontends.smv.syntax import Item, Node
from riata.system import types
from riata.system.terms import INPUT, NEXT, STATE, TRUE, subterms
from riata.system.transition_system import Variable


class _Assigned(NamedTuple):
    value: int
    place: Node


class Assignments:
    def __init__(self, elaborator: Elaborator, declarations: Declarations) -> None:
        self._elaborator, self._declarations = elaborator, declarations
        self._terms, self._system = elaborator.terms, elaborator.system
        self._initial: dict[int, _Assigned] = {}
        self._always: dict[int, _Assigned] = {}
        self._next: dict[int, dict[str, _Assigned]] = defaultdict(dict)
        """By variable, then by process."""

    def add(self, item: Item, scope: Instance) -> None:
        assert item.subject is not None
        place, elaborator = item.subject, self._elaborator
        alias = elaborator.hierarchy.aliases.get(elaborator.path(place, scope) or "")
        if alias is not None and not alias.is_parameter:
            raise place.error(f"{text_of(place)} stands for a DEFINE, which cannot be assigned")

        def assign(pair: list[int]) -> int:
            if self._terms[pair[0]].op != "var":
                raise place.error("only a variable, or an element at a constant index, can be assigned")
            self._record(item.keyword, self._terms[pair[0]].value, _Assigned(pair[1], place), scope.process)
            return TRUE

        elaborator.elementwise(
            [elaborator.value(place, scope), elaborator.value(item.body, scope, "in an assignment")],
            assign,
            place,
        )

    def finish(self) -> None:
        """Add the constraints to the system."""
        self._require_acyclic()
        system, terms = self._system, self._terms
        system.initial += [self._constraint(number, *assigned) for number, assigned in self._initial.items()]
        system.invariant += [self._constraint(number, *assigned) for number, assigned in self._always.items()]
        for number, by_process in self._next.items():
            value, place = next(iter(by_process.values()))
            if running := self._declarations.running:
                arms = [
                    term for path, assigned in by_process.items() for term in (running[path], assigned.value)
                ]
                value = self._elaborator.rules.apply("case", [*arms, TRUE, system.read(number)], place)
            system.transition.append(self._constraint(number, value, place, shifted=True))
        for number in sorted(self._declarations.frozen):
            system.transition.append(
                terms.add("assign", [system.read(number, s) for s in (True, False)], value=False)
            )

    def _record(self, time: str, number: int, assigned: _Assigned, process: str) -> None:
        variable, value, error = (
            self._system.variables[number],
            self._terms[assigned.value],
            assigned.place.error,
        )
        if variable.is_input:
            raise error(f"{variable.name} is an input, which cannot be assigned")
        if _has_one_value(variable):
            raise error(f"{variable.name} has only one value, so it is a constant and cannot be assigned")
        if number in self._declarations.frozen and time != "init":
            raise error(f"{variable.name} is frozen, so only its init can be assigned")
        if not types.assignable(variable.type, value.type):
            advice = "; booleans are TRUE and FALSE" if variable.type.kind == "boolean" else ""
            raise error(f"{variable.name} is {variable.type} and cannot be assigned {value.type}{advice}")
        if time != "next" and value.uses & (INPUT | NEXT):
            raise error(f"only an assignment to next({variable.name}) may read an input or next")
        initial, later = self._initial.get(number), self._next.get(number, {})
        rivals = {"init": [initial], "next": [later.get(process)], ":=": [initial, *later.values()]}[time]
        if rival := next(filter(None, [self._always.get(number), *rivals]), None):
            raise error(f"{variable.name} is already assigned on line {rival.place.line}")
        if time == "next":
            self._next[number][process] = assigned
        else:
            (self._initial if time == "init" else self._always)[number] = assigned

    def _constraint(self, number: int, value: int, place: Node, shifted: bool = False) -> int:
        fails = not self._system.variables[number].admits_all(self._terms[value].type)
        target = self._system.read(number, shifted)
        return self._elaborator.rules.partial(place, "assign", [target, value], types.BOOLEAN, fails, fails)

    def _require_acyclic(self) -> None:
        """Values chosen at one instant must not depend on each other: at the start, and in each process."""
        always = {
            number: self._reads(assigned.value, "var", STATE) for number, assigned in self._always.items()
        }
        initial = {
            number: self._reads(assigned.value, "var", STATE) for number, assigned in self._initial.items()
        }
        self._sort(always | initial, self._always | self._initial)
        by_process: dict[str, dict[int, _Assigned]] = defaultdict(dict)
        for number, assignments in self._next.items():
            for process, assigned in assignments.items():
                if self._terms[assigned.value].uses & NEXT:
                    by_process[process][number] = assigned
        for moves in by_process.values():
            later = {number: self._reads(assigned.value, "next", NEXT) for number, assigned in moves.items()}
            self._sort(always | later, self._always | moves)

    def _reads(self, value: int, op: str, uses: int) -> list[int]:
        below = (
            self._terms[number] for number in subterms(self._terms, [value], enter=lambda t: t.uses & uses)
        )
        return [term.value for term in below if term.op == op]

    def _sort(self, reads: dict[int, list[int]], places: dict[int, _Assigned]) -> None:
        try:
            TopologicalSorter(reads).prepare()
        except CycleError as error:
            cycle = error.args[1]
            names = " -> ".join(self._system.variables[number].name for number in cycle[:10])
            raise places[cycle[0]].place.error(f"these assignments are circular: {names}") from None


def _has_one_value(variable: Variable) -> bool:
    return len(variable.values) == 1 if variable.values else variable.type.low == variable.type.high
