"""The witness circuit of a `Proof`: the model, with the invariant as its property.

Induction over k steps becomes plain induction once latches remember the k - 1 steps before the present one
(Yu, Biere and Heljanko 2021). The property then says that these are good steps of a path, which began in a
reset state if there are fewer of them.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from riata.circuits.aig import FALSE, TRUE, Aig
from riata.circuits.builder import Builder
from riata.circuits.evidence import Proof


def witness_circuit(proof: Proof) -> Aig:
    """The model's inputs and latches come first, so the witness needs no mapping."""
    aig, builder = proof.aig, Builder(proof.aig)
    good = [*proof.clauses, [int(aig.bad[0]) ^ 1]]
    invariant = good if proof.depth == 1 else [*good, *_history(builder, proof, good)]
    holds = builder.all([builder.any(clause) for clause in invariant])
    return builder.finish(bad=[holds ^ 1], constraints=aig.constraints)


def _history(builder: Builder, proof: Proof, good: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Adds the latches, and yields the clauses about them."""
    aig = proof.aig
    kept = [*good, *([constraint] for constraint in aig.constraints.tolist())]
    cone = _cone(aig, [literal for clause in kept for literal in clause])
    latches = [node - aig.first_latch for node in cone if aig.first_latch <= node < aig.first_gate]
    steps = [(TRUE, {literal: literal for node in [0, *cone] for literal in (2 * node, 2 * node + 1)})]
    for _ in range(proof.depth - 1):
        exists = builder.latch()
        builder.next[exists] = steps[-1][0]
        steps.append((exists, _step_before(builder, aig, cone, steps[-1][1])))
    for (later_exists, later), (exists, earlier) in pairwise(steps):
        yield [exists ^ 1, later_exists]
        for number in latches:
            value = later[2 * (aig.first_latch + number)]
            source, reset = earlier[int(aig.next[number])], later[int(aig.reset[number])]
            for sign in (0, 1):
                yield [exists ^ 1, value ^ sign, source ^ sign ^ 1]
                yield [later_exists ^ 1, exists, value ^ sign, reset ^ sign ^ 1]
        yield from ([exists ^ 1, *(earlier[literal] for literal in clause)] for clause in kept)


def _step_before(builder: Builder, aig: Aig, cone: Sequence[int], later: Mapping[int, int]) -> dict[int, int]:
    """By literal: one that has its value of a step earlier."""
    earlier, first_gate, gates = {FALSE: FALSE, TRUE: TRUE}, aig.first_gate, aig.gates.tolist()
    for node in cone:
        if node < first_gate:
            copy = builder.latch()
            builder.next[copy] = later[2 * node]
        else:
            left, right = gates[node - first_gate]
            copy = builder.both(earlier[left], earlier[right])
        earlier[2 * node], earlier[2 * node + 1] = copy, copy ^ 1
    return earlier


def _cone(aig: Aig, roots: list[int]) -> list[int]:
    """The nodes that the roots depend on at any step, in order, but for the constant."""
    latches = zip(aig.next.tolist(), aig.reset.tolist(), strict=True)
    sources, found = [*[()] * aig.first_latch, *latches, *aig.gates.tolist()], {0}
    while roots:
        if (node := roots.pop() >> 1) not in found:
            found.add(node)
            roots += sources[node]
    return sorted(found)[1:]
