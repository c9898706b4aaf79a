"""A whole system with some of its properties as one circuit, in which each has the verdict that it has here.

A property that a finite path refutes is a bad state, and any other linear one a justice property. Its
tableau becomes an observer: the constraints only feed a latch, so they block no path of another property.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from riata.encodings.aig import Encoding, encode
from riata.engines.protocol import SystemProblem
from riata.engines.questions import Question, question_of
from riata.logic.formula import Formula
from riata.system.cone import Extract, whole
from riata.system.propositions import atom_terms, with_atom_terms
from riata.system.terms import TRUE
from riata.system.transition_system import System, Variable
from riata.system.types import BOOLEAN


class WholeCircuit:
    def __init__(self, system: System) -> None:
        self._copy = Extract(system.terms, system.variables, whole(system))
        self._system = self._copy.system

    def question(self, formula: Formula, logic: str) -> Question:
        """Raises `LimitReached` for a property that is not about single paths."""
        formula = with_atom_terms(formula, self._copy.include(atom_terms(formula)))
        return question_of(SystemProblem(self._system, formula, logic), few_monitors=True)

    def encode(self, questions: Sequence[Question]) -> Encoding:
        """The bad states and the justice properties each keep the order of their questions."""
        system, bad, justice = self._system, list[int](), list[list[int]]()
        for question in questions:
            if question.is_safety:
                assert question.invariant is not None
                product, wanted = question.invariant[0], [system.terms.negation(question.invariant[1])]
            else:
                assert question.product is not None
                product, wanted = question.product, question.product.justice[len(system.justice) :]
            if product is not self._system:
                system, wanted = self._observed(system, product, wanted)
            if question.is_safety:
                bad.append(system.terms.join("&", wanted))
            else:
                justice.append(wanted)
        return encode(system, bad, justice)

    def _observed(self, system: System, product: System, wanted: list[int]) -> tuple[System, list[int]]:
        """With the monitors of the product. The terms gain one that says if their constraints held."""
        base, terms, first = self._system, system.terms, len(system.variables)
        own = len(base.variables)
        numbers = {n: n if n < own else n - own + first for n in range(len(product.variables))}
        names = [*(f"(monitor {n})" for n in range(first, first + len(numbers) - own)), f"(sound {first})"]
        system = replace(system, variables=[*system.variables, *(Variable(name, BOOLEAN) for name in names)])
        parts = product.initial[len(base.initial) :], product.transition[len(base.transition) :], wanted
        copies: dict[int, int] = {}
        initial, transition, wanted = (terms.include(terms, part, numbers, copies) for part in parts)
        now, later = (system.read(len(system.variables) - 1, shifted) for shifted in (False, True))
        stays = terms.add("assign", [later, terms.join("&", [now, *transition])], value=False)
        system.initial, system.transition = [*system.initial, *initial, now], [*system.transition, stays]
        return system, [*(term for term in wanted if term != TRUE), now]
