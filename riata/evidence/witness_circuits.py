"""Checks a witness circuit, the certificate of the hardware competitions (Yu, Biere and Heljanko 2021).

The witness shares some inputs and latches with the model. It must follow every path of the model (reset,
transition), its property must imply the model's (safety), and that must be inductive (base, inductive).
These are the obligations of Certifaiger. The witness's reset functions have no cycle, as the reader of
AIGER sees to, so the latches that it does not share always have a reset state.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from riata.circuits.aig import FALSE, Aig, Literals
from riata.circuits.evidence import Clauses, Proof
from riata.evidence.proofs import base_holds, step_holds
from riata.evidence.prover import TOP, Frame, Prover, equal
from riata.runtime.deadline import Deadline

OBLIGATIONS = {
    "reset": "a reset state of the model is not one of the witness, or breaks its constraints",
    "transition": "the witness does not follow a step of the model, or its constraints forbid the step",
    "base": "the witness's property is false in a reset state",
    "inductive": "a step leads from where the witness's property is true to where it is false",
    "safety": "the witness's property does not imply the model's",
}
_LONGEST_CLAUSE = 1000


class WitnessCircuit(NamedTuple):
    """Its property is that none of its bad literals is true."""

    aig: Aig
    shared: Mapping[int, int]
    """By the even literal of an input or latch: the model's literal whose value it has."""


class Findings(NamedTuple):
    failed: str | None
    """The first key of `OBLIGATIONS` that fails, if any does."""
    proved: list[bool]
    """By bad literal of the model: whether the witness shows that it is never true."""


def check_witness(model: Aig, witness: WitnessCircuit, deadline: Deadline) -> Findings:
    nothing = [False] * len(model.bad)
    for name, simulates in (("reset", _reset), ("transition", _transition)):
        with Prover(deadline) as prover:
            if not simulates(Frame(prover, model), witness):
                return Findings(name, nothing)
    induction = Proof(witness.aig.with_bad(FALSE), _as_clauses(witness.aig, len(model.gates)))
    for name, holds in (("base", base_holds), ("inductive", step_holds)):
        if not holds(induction, deadline):
            return Findings(name, nothing)
    with Prover(deadline) as prover:
        proved = _implied(Frame(prover, model), witness, induction.clauses)
    return Findings(None if all(proved) else "safety", proved)


def _reset(model: Frame, witness: WitnessCircuit) -> bool:
    prover, own = model.prover, _beside(model, witness)
    for latch, reset in _latches(model.aig, model.aig.reset, witness.shared.values()):
        prover.assume(equal(model[latch], model[reset]))
    prover.assume(_constraints(model))
    return prover.prove(_constraints(own)) and all(
        prover.prove(equal(own[latch], own[reset]))
        for latch, reset in _latches(own.aig, own.aig.reset, witness.shared)
    )


def _transition(model: Frame, witness: WitnessCircuit) -> bool:
    prover, later = model.prover, Frame(model.prover, model.aig)
    for latch, source in _latches(model.aig, model.aig.next, witness.shared.values()):
        later[latch] = model[source]
    own, own_later = _beside(model, witness), _beside(later, witness)
    prover.assume([*_constraints(model), *_constraints(later), *_constraints(own)])
    return prover.prove(_constraints(own_later)) and all(
        prover.prove(equal(own_later[latch], own[source]))
        for latch, source in _latches(own.aig, own.aig.next, witness.shared)
    )


def _implied(model: Frame, witness: WitnessCircuit, invariant: Clauses) -> list[bool]:
    prover, own = model.prover, _beside(model, witness)
    prover.assume([*_constraints(model), *_constraints(own)])
    prover.assume([own[literal] for literal in clause] or [-TOP] for clause in invariant)
    return [prover.prove([[-model[bad]]]) for bad in model.aig.bad.tolist()]


def _beside(model: Frame, witness: WitnessCircuit) -> Frame:
    """The witness at the same step."""
    own = Frame(model.prover, witness.aig)
    for literal, simulated in witness.shared.items():
        own[literal] = model[simulated]
    return own


def _constraints(frame: Frame) -> list[list[int]]:
    return [[frame[constraint]] for constraint in frame.aig.constraints.tolist()]


def _latches(aig: Aig, functions: Literals, among: Iterable[int]) -> list[tuple[int, int]]:
    """The even literal and the function of each latch that one of these literals reads."""
    nodes = {literal >> 1 for literal in among}
    pairs = zip(aig.latch_literals.tolist(), functions.tolist(), strict=True)
    return [(latch, function) for latch, function in pairs if latch >> 1 in nodes]


def _as_clauses(aig: Aig, copied: int) -> Clauses:
    """The property as a conjunction of disjunctions, which are much easier to prove one by one.

    The first gates may be `copied` from the model. Such a gate stays whole if it has several readers.
    """
    operands, first = aig.gates.ravel().tolist(), 2 * aig.first_gate
    readers = np.bincount(aig.gates.ravel() >> 1, minlength=aig.nodes).tolist()

    def conjuncts(roots: list[int], opens: Callable[[int, int], bool]) -> list[int]:
        pending, seen, found = roots[:], set[int](), []
        while pending:
            if (literal := pending.pop()) not in seen:
                seen.add(literal)
                if literal >= first and not literal & 1 and opens(literal, len(seen)):
                    pending += operands[literal - first : literal - first + 2]
                else:
                    found.append(literal)
        return sorted(found)

    def is_own(gate: int, size: int) -> bool:
        return size < _LONGEST_CLAUSE and (gate >= first + 2 * copied or readers[gate >> 1] <= 1)

    parts = conjuncts((aig.bad ^ 1).tolist(), lambda gate, size: True)
    return Clauses.of([literal ^ 1 for literal in conjuncts([part ^ 1], is_own)] for part in parts)
