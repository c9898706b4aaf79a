"""A finite system as an and-inverter graph with plain resets, and the way back from its paths to traces.

A circuit's path meets the constraints in its last step too, but a system's may end where no move is left.
So a latch remembers whether the last move was one, and that is the constraint. Likewise a bad move counts
one step later if the state that it leads to has constraints to meet.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from riata.circuits.aig import Aig, Literals, literals
from riata.circuits.evidence import Stimulus
from riata.encodings.circuit.codes import code_of
from riata.encodings.circuit.gates import ONE, ZERO
from riata.encodings.circuit.steps import Step
from riata.errors import LimitReached
from riata.options import Options
from riata.runtime.deadline import in_force
from riata.system.terms import INPUT, NEXT
from riata.system.transition_system import System, Trace, Variable


@dataclass(frozen=True, eq=False)
class Encoding:
    aig: Aig
    inputs: list[str]
    latches: list[str]
    """Their names."""
    variables: Sequence[Variable]
    bits: list[list[int]]
    """By variable: the literals of its code."""
    on_moves: list[bool]
    """By bad literal: whether it speaks of the move that leaves its step."""
    watched: list[int]
    """The literal of each term that was asked for."""

    def trace(self, stimulus: Stimulus, bad: int = 0) -> Trace:
        """A finite stimulus ends in the bad state with this number."""
        inputs = stimulus.inputs.tolist()
        if stimulus.loop is None and self.on_moves[bad]:
            inputs.append([0] * self.aig.inputs)
        codes = list(zip(map(code_of, self.variables), self.bits, strict=True))
        steps = [
            [code.decode([values[bit] for bit in bits]) for code, bits in codes]
            for values in _simulated(self.aig, stimulus.initial.tolist(), inputs)
        ]
        if stimulus.loop is not None:
            return Trace(steps, stimulus.loop)
        return System(variables=list(self.variables)).cut(Trace(steps), len(steps))


def encode(
    system: System,
    bad: Sequence[int] = (),
    justice: Sequence[Sequence[int]] = (),
    watched: Sequence[int] = (),
    options: Options | None = None,
) -> Encoding:
    """With a property for each of the terms `bad`, and for each set of terms in `justice`. It adds terms.

    The system's justice constraints bind only the latter, and its compassion constraints neither.
    """
    for variable in system.variables:
        if variable.type.unbounded:
            raise LimitReached(f"{variable.name} is unbounded, and a circuit has finitely many states")
    fairness = system.justice if justice else []
    step = Step(system, [*bad, *chain(*justice), *fairness, *watched], options)
    circuit, value = step.circuit, step.now.value
    is_state, is_move = circuit.all(step.invariant), circuit.all(step.transition)
    constraints, failures = [is_state], [value(term) for term in bad]
    if (is_start := circuit.all(step.initial)) != ONE:
        constraints.append(circuit.either(step.latch("(started)", ZERO, ONE), is_start))
    on_moves = [bool(system.terms[term].uses & (INPUT | NEXT)) for term in bad]
    for place in np.flatnonzero(on_moves):
        if is_state != ONE:
            failures[place], on_moves[place] = step.latch(f"(failed {place})", ZERO, failures[place]), False
    if all(on_moves) or is_move == ONE:
        constraints.append(is_move)
    else:
        constraints.append(step.latch("(blocked)", ZERO, is_move ^ 1) ^ 1)
        failures = [circuit.both(f, is_move) if on else f for f, on in zip(failures, on_moves, strict=True)]
    constraints = [constraint for constraint in constraints if constraint != ONE]
    recurring = [[value(term) for term in each] or [ONE] for each in justice]
    fair, bits = [value(term) for term in fairness], list(map(step.now.bits, range(len(system.variables))))
    later = [step.next[latch] for latch in step.latches]
    shown = [value(term) for term in watched]
    table, gates = _and_gates(step, chain(later, failures, constraints, fair, shown, *recurring, *bits))

    def renumbered(old: Iterable[int]) -> Literals:
        return table[literals(old)]

    aig = Aig(
        len(step.inputs),
        renumbered(later),
        renumbered(step.reset.get(latch, latch) for latch in step.latches),
        gates,
        renumbered(failures),
        renumbered(constraints),
        tuple(map(renumbered, recurring)),
        renumbered(fair),
    )
    names = list(step.inputs.values()), list(step.latches.values())
    codes = [table[each].tolist() for each in bits]
    return Encoding(aig, *names, system.variables, codes, on_moves, renumbered(shown).tolist())


def _and_gates(step: Step, roots: Iterable[int]) -> tuple[Literals, Literals]:
    """The new literal for each old one, and the gates below the roots. An if-then-else takes three."""
    circuit, leaves = step.circuit, literals([ZERO, *step.inputs, *step.latches]) >> 1
    nodes = literals(node for node in circuit.cone(roots) if circuit.gates[node])
    operands = literals(chain.from_iterable(map(circuit.gates.__getitem__, nodes.tolist()))).reshape(-1, 3)
    is_choice = operands[:, 2] != ZERO
    last = np.cumsum(1 + 2 * is_choice) - 1
    plain = np.zeros(len(circuit.gates), np.int32)
    plain[leaves], plain[nodes] = 2 * np.arange(len(leaves)), 2 * (len(leaves) + last) + is_choice
    table = np.stack([plain, plain ^ 1], axis=1).ravel()
    condition, then, otherwise = table[operands].T
    gates = np.empty((len(nodes) + 2 * is_choice.sum(), 2), np.int32)
    gates[last - 2 * is_choice] = np.stack([condition, then], axis=1)
    joins = last[is_choice]
    gates[joins - 1] = np.stack([condition ^ 1, otherwise], axis=1)[is_choice]
    gates[joins] = 2 * (len(leaves) + joins[:, None] - [1, 2]) + 1
    return table, np.sort(gates, axis=1)[:, ::-1].copy()


def _simulated(aig: Aig, state: list[int], inputs: list[list[int]]) -> Iterator[list[int]]:
    """The value of every literal, step by step."""
    gates, later = aig.gates.tolist(), aig.next.tolist()
    for chosen in inputs:
        in_force().check()
        values = [each for value in (0, *chosen, *state) for each in (value, value ^ 1)]
        for left, right in gates:
            values += (1, 0) if values[left] and values[right] else (0, 1)
        yield values
        state = [values[literal] for literal in later]
