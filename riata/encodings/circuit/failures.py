"""Where a term has no value: the circuit for what `interpreter` calls a failure."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from riata.encodings.circuit import vectors
from riata.encodings.circuit.blasting import Blaster, as_scalar, members
from riata.encodings.circuit.gates import ONE, ZERO
from riata.system.terms import PARTIAL, Term, subterms
from riata.system.transition_system import Variable
from riata.system.types import BOOLEAN


def failure_literals(blaster: Blaster, roots: Iterable[int]) -> dict[int, int]:
    """For the roots and every term below them."""
    fails: dict[int, int] = {}
    for number in subterms(blaster.terms, roots, enter=lambda term: term.uses & PARTIAL):
        term = blaster.terms[number]
        fails[number] = (
            _failure(blaster, term, [fails[a] for a in term.args]) if term.uses & PARTIAL else ZERO
        )
    return fails


def _failure(blaster: Blaster, term: Term, below: list[int]) -> int:
    circuit, value = blaster.circuit, blaster.value
    if term.op == "case":
        fails = ONE
        for place in reversed(range(0, len(below), 2)):
            if below[place + 1] != fails:
                fails = circuit.choose(value(term.args[place]), below[place + 1], fails)
            fails = circuit.either(below[place], fails)
        return fails
    if term.op == "[]":
        found = circuit.any(
            circuit.both(hit, bad ^ 1) for hit, bad in zip(blaster.hits(term), below[1:], strict=True)
        )
        return circuit.either(below[0], found ^ 1)
    inherited = circuit.any(below)
    if term.op in ("&", "|", "->") and term.type == BOOLEAN and inherited != ZERO:
        settling = value(term.args[0]) ^ (term.op != "|"), value(term.args[1]) ^ (term.op == "&")
        masked = circuit.any(
            circuit.both(settles, bad ^ 1) for settles, bad in zip(settling, below, strict=True)
        )
        return circuit.both(inherited, masked ^ 1)
    own = ZERO
    if term.op in ("/", "mod"):
        own = circuit.equal(value(term.args[1]), [ZERO])
    elif term.op in ("<<", ">>"):
        own = circuit.within(value(term.args[1]), 0, term.type.width) ^ 1
    elif term.op == "toword":
        own = circuit.within(value(term.args[1]), term.type.low, term.type.high) ^ 1
    elif term.op == "assign" and term.value:
        variable = blaster.variable(blaster.terms[term.args[0]].value)
        choices = members(value(term.args[1]))
        own = circuit.any(circuit.both(guard, admitted(blaster, variable, m) ^ 1) for guard, m in choices)
    return circuit.either(inherited, own)


def admitted(blaster: Blaster, variable: Variable, member: Any) -> int:
    if isinstance(member, range):
        return int(all(map(variable.admits, member if variable.values else (member[0], member[-1]))))
    if variable.values is None:
        return blaster.circuit.within(member, variable.type.low, variable.type.high)
    scalar, circuit, values = as_scalar(member), blaster.circuit, set(variable.values)
    numbers = (vectors.constant(value) for value in variable.values if isinstance(value, int))
    is_listed = circuit.any(circuit.equal(scalar.number, number) for number in numbers)
    symbols = (hit for symbol, hit in scalar.symbols.items() if symbol in values)
    return circuit.any([circuit.both(scalar.is_number, is_listed), *symbols])
