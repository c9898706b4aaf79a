"""A reduced circuit, with what it takes to turn evidence about it into evidence about the original."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from riata.circuits.aig import TRUE, Aig, Literals
from riata.circuits.evidence import Clauses, Proof, Stimulus
from riata.errors import InternalError, LimitReached
from riata.limits import LIFTED_LASSO_STEPS
from riata.runtime.deadline import in_force


def translated(table: Literals, literals: Literals) -> Literals:
    """Through a table that has a literal for each node."""
    return table[literals >> 1] ^ (literals & 1)


@dataclass(frozen=True, eq=False)
class Reduction:
    original: Aig
    aig: Aig
    """It has plain resets, and the original's properties in their order."""
    monitored: Aig
    """What lifted proofs are about: the original, with one more latch if it has reset functions that matter.

    That latch comes last, is true in the first step only, and is read by no other latch and no property.
    """
    origin: Literals
    """By node of `aig`: the literal of `monitored` that has the same value wherever the facts hold."""
    facts: Clauses
    """An invariant of `monitored`."""
    depth: int = 1
    """The steps of induction that prove it."""

    def then(self, later: Reduction) -> Reduction:
        """Followed by a reduction of its result."""
        origin, facts = translated(self.origin, later.origin), self.facts + self._lifted(later.facts)
        return replace(self, aig=later.aig, origin=origin, facts=facts, depth=max(self.depth, later.depth))

    def proof(self, found: Proof) -> Proof:
        """`found` is about `aig`, or about `aig` with just one of its bad literals."""
        subject, bad = self.monitored, self.aig.bad.tolist()
        if found.aig.nodes != self.aig.nodes or found.aig.bad[0] not in bad:
            raise InternalError("a proof is not about the reduced circuit")
        if len(bad) > 1 or subject.justice:
            subject = subject.with_bad(subject.bad[bad.index(found.aig.bad[0])])
        return Proof(subject, self.facts + self._lifted(found.clauses), max(self.depth, found.depth))

    def stimulus(self, found: Stimulus) -> Stimulus:
        """Inputs and uninitialised latches that were dropped are false."""
        original, aig, nodes = self.original, self.aig, self.origin >> 1
        inputs = np.zeros((len(found.inputs), original.inputs), np.uint8)
        inputs[:, nodes[1 : aig.first_latch] - 1] = found.inputs
        initial = (self.monitored.reset == TRUE).astype(np.uint8)
        initial[nodes[aig.first_latch : aig.first_gate] - original.first_latch] = found.initial
        initial = initial[: original.latches]
        if original.has_reset_functions:
            initial = _with_reset_functions(original, initial.tolist(), inputs[0].tolist())
        lifted = Stimulus(initial, inputs, found.loop)
        if found.loop is None or aig.latches == self.monitored.latches:
            return lifted
        return _closed(original, lifted, found.loop)

    def _lifted(self, clauses: Clauses) -> Clauses:
        return Clauses(translated(self.origin, clauses.literals), clauses.starts)


def _with_reset_functions(aig: Aig, initial: list[int], inputs: list[int]) -> np.ndarray:
    """A reset function may read other latches, so each node is evaluated after those that it reads."""
    values = [0, *inputs, *initial, *[0] * len(aig.gates)]
    operands = dict(enumerate(aig.gates.tolist(), aig.first_gate))
    latches = range(aig.first_latch, aig.first_gate)
    operands |= {n: [r, r] for n, r in zip(latches, aig.reset.tolist(), strict=True) if r >> 1 not in (0, n)}
    stack: list[tuple[int, list[int] | None]] = [(node, None) for node in latches]
    while stack:
        node, read = stack.pop()
        if read:
            values[node] = min(values[literal >> 1] ^ (literal & 1) for literal in read)
        elif read := operands.pop(node, None):
            stack += [(node, read), (read[0] >> 1, None), (read[1] >> 1, None)]
    return np.array(values[aig.first_latch : aig.first_gate], np.uint8)


def _closed(aig: Aig, path: Stimulus, loop: int) -> Stimulus:
    """Go round the loop until the dropped latches repeat as well."""
    gates, following, deadline = aig.gates.tolist(), aig.next.tolist(), in_force()

    def after(state: bytes, steps: np.ndarray) -> bytes:
        for inputs in steps.tolist():
            deadline.check()
            values = [each for value in (0, *inputs, *state) for each in (value, value ^ 1)]
            for left, right in gates:
                values += (1, 0) if values[left] and values[right] else (0, 1)
            state = bytes([values[literal] for literal in following])
        return state

    stem, cycle = path.inputs[:loop], path.inputs[loop:]
    rounds: dict[bytes, int] = {}
    state = after(path.initial.tobytes(), stem)
    while state not in rounds:
        if len(rounds) * len(cycle) > max(LIFTED_LASSO_STEPS, len(cycle)):
            raise LimitReached(
                "the property's cone of influence has a counterexample, but the other latches "
                f"do not repeat within {LIFTED_LASSO_STEPS:,} steps of its loop"
            )
        rounds[state] = len(rounds)
        state = after(state, cycle)
    inputs = np.concatenate([stem, np.tile(cycle, (len(rounds), 1))])
    return Stimulus(path.initial, inputs, loop + rounds[state] * len(cycle))
