"""Small random circuits, and their meaning by enumeration."""

from itertools import product

import numpy as np

from riata.circuits.aig import Aig, literals


def random_aig(rng, inputs=1, latches=3, gates=7, reset_functions=True):
    first_gate = 1 + inputs + latches
    top = 2 * (first_gate + gates)
    rows = [
        sorted((rng.randrange(2, 2 * node) for _ in "lr"), reverse=True)
        for node in range(first_gate, top // 2)
    ]
    resets = [
        rng.choice([0, 0, 0, 1, latch, rng.randrange(latch) if reset_functions else 0])
        for latch in range(2 * (1 + inputs), 2 * first_gate, 2)
    ]
    return Aig(
        inputs,
        literals(rng.randrange(top) for _ in range(latches)),
        literals(resets),
        np.array(rows, np.int32).reshape(-1, 2),
        literals([rng.randrange(first_gate, top // 2) * 2]),
        literals(rng.randrange(2, top) for _ in range(rng.random() < 0.4)),
    )


class Steps:
    """Every assignment to the inputs and latches that meets the constraints, as values by literal."""

    def __init__(self, aig):
        self.aig, self.all = aig, []
        for leaves in product((0, 1), repeat=aig.inputs + aig.latches):
            values = [bit for leaf in (0, *leaves) for bit in (leaf, 1 - leaf)]
            for left, right in aig.gates.tolist():
                values += [values[left] & values[right], 1 - (values[left] & values[right])]
            if all(values[constraint] for constraint in aig.constraints):
                self.all.append(tuple(values))
        self.first = {step for step in self.all if self._read(step, aig.reset) == self._state(step)}

    def after(self, steps):
        states = {self._read(step, self.aig.next) for step in steps}
        return {step for step in self.all if self._state(step) in states}

    def reachable(self):
        reached = set(self.first)
        while not (later := self.after(reached)) <= reached:
            reached |= later
        return reached

    def is_valid(self, proof):
        def good(steps):
            clauses = [*proof.clauses, [self.aig.bad[0] ^ 1]]
            return {step for step in steps if all(any(self._read(step, clause)) for clause in clauses)}

        reached, assumed = self.first, set(self.all)
        for _ in range(proof.depth):
            if good(reached) != reached:
                return False
            reached, assumed = self.after(reached), self.after(good(assumed))
        return good(assumed) == assumed

    def _state(self, step):
        return self._read(step, self.aig.latch_literals)

    @staticmethod
    def _read(step, these):
        return tuple(step[literal] for literal in these)


def random_clauses(rng, steps):
    """Constants, equivalences and other clauses, nearly all of them true in the reachable steps."""
    reached, top, clauses = steps.reachable(), 2 * steps.aig.nodes, []
    for _ in range(rng.choice([0, 4, 15, 40])):
        clause = [rng.randrange(top) for _ in range(rng.choice([1, 2, 2, 2, 3]))]
        group = (
            [clause, [literal ^ 1 for literal in clause]]
            if len(clause) == 2 and rng.random() < 0.7
            else [clause]
        )
        if rng.random() < 0.01 or all(any(step[k] for k in part) for part in group for step in reached):
            clauses += group
    return clauses
