"""Faults in the cone of a circuit's property.

Most plain faults show within a few steps. So most here are armed, as in benchmarks of hardware Trojans: a
signal is inverted only while several of the circuit's own have rare values, perhaps after one of them has
been true many times. Parallel fault simulation, with one fault in each lane, finds the signals and states
where that matters. A harmless fault is built in the same way, on values that were never seen together.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from riata.circuits.aig import FALSE, TRUE, Aig
from riata.circuits.builder import Builder
from riata.engines.circuits.reduction.structure import cone
from riata.errors import LimitReached

_LANES = 512
_ALL = (1 << _LANES) - 1
_MOST_STEPS, _MOST_EVALUATIONS = 48, 1_000_000
_PLAIN_SHARE, _LATE_SHARE = 0.15, 0.75


class _Trial(NamedTuple):
    """In one lane of the simulation, a node was inverted for one step."""

    lane: int
    step: int
    node: int


def faulty(circuit: Aig, harmless: bool, level: int, rng: Random) -> Aig:
    """A late fault waits for about 2 ** level events."""
    aig = cone(circuit).aig
    if not len(aig.gates) or not aig.latches:
        raise LimitReached("the property's cone has nothing to change")
    if rng.random() < _PLAIN_SHARE:
        return _plain(aig, rng)
    steps = max(4, min(_MOST_STEPS, _MOST_EVALUATIONS // aig.nodes))
    sites = range(aig.first_latch, aig.nodes)
    trials = [_Trial(lane, rng.randrange(steps // 3, steps), rng.choice(sites)) for lane in range(_LANES)]
    histories, shown = _simulated(aig, steps, trials, rng)
    # A fault that shows only in a later step has passed through the design's state.
    fitting = [trial for trial in trials if shown[trial.lane] > trial.step]
    fitting = fitting or [trial for trial in trials if shown[trial.lane] == trial.step]
    trial = rng.choice(fitting or trials)
    place = trial.step * _LANES + trial.lane
    varying = [
        literal for literal in range(2, len(histories)) if histories[literal] and histories[literal ^ 1]
    ]
    true = sorted((x for x in varying if histories[x] >> place & 1), key=lambda x: histories[x].bit_count())
    count = min(len(true), rng.randint(2 * level, 5 * level))
    cube = rng.sample(true[: 3 * count], count)
    if harmless and cube:
        apart = [(x, y) for x in cube[:4] for y in varying if x != y ^ 1 and not histories[x] & histories[y]]
        cube[-1:] = rng.choice(apart) if apart else cube[-1:]
    delay = round(2 ** (level + rng.random())) if rng.random() < _LATE_SHARE else 0
    return _armed(aig, trial.node, cube, rng.choice(true[len(true) // 2 :] or [TRUE]), delay)


def _plain(aig: Aig, rng: Random) -> Aig:
    """Another operand, polarity or reset value, or one constraint less."""
    kind = rng.choice(["operand", "polarity", "reset", *["constraint"] * bool(len(aig.constraints))])
    if kind == "constraint":
        return replace(aig, constraints=np.delete(aig.constraints, rng.randrange(len(aig.constraints))))
    if kind == "reset":
        reset, latch = aig.reset.copy(), rng.randrange(aig.latches)
        reset[latch] = TRUE if reset[latch] == FALSE else FALSE
        return replace(aig, reset=reset)
    gates, gate, side = aig.gates.copy(), rng.randrange(len(aig.gates)), rng.randrange(2)
    gates[gate, side] = (
        gates[gate, side] ^ 1 if kind == "polarity" else rng.randrange(2, 2 * (aig.first_gate + gate))
    )
    return replace(aig, gates=gates)


def _simulated(aig: Aig, steps: int, trials: list[_Trial], rng: Random) -> tuple[list[int], list[int]]:
    """By literal of an input or latch, a bit for each step and lane before that lane's fault.

    And by lane, the first step in a bad state, or -1. A lane ends there, or where it breaks a constraint.
    """
    flips: list[dict[int, int]] = [defaultdict(int) for _ in range(steps)]
    for lane, step, node in trials:
        flips[step][node] |= 1 << lane
    latches = [{FALSE: 0, TRUE: _ALL}.get(reset, rng.getrandbits(_LANES)) for reset in aig.reset.tolist()]
    histories, shown, alive, unchanged = [0] * (2 * aig.first_gate), [-1] * _LANES, _ALL, _ALL
    gates = aig.gates.tolist()
    for step, flipped in enumerate(flips):
        values = []
        for node, value in enumerate([0, *(rng.getrandbits(_LANES) for _ in range(aig.inputs)), *latches]):
            histories[2 * node] |= (value & alive & unchanged) << step * _LANES
            histories[2 * node + 1] |= (~value & alive & unchanged) << step * _LANES
            value ^= flipped.get(node, 0)
            values += [value, value ^ _ALL]
        for node, (left, right) in enumerate(gates, aig.first_gate):
            value = values[left] & values[right] ^ flipped.get(node, 0)
            values += [value, value ^ _ALL]
        unchanged &= ~sum(flipped.values())
        for constraint in aig.constraints.tolist():
            alive &= values[constraint]
        if len(aig.bad) and (bad := values[aig.bad[0]] & alive):
            shown = [step if bad >> lane & 1 else first for lane, first in enumerate(shown)]
            alive &= ~bad
        latches = [values[literal] for literal in aig.next.tolist()]
    return histories, shown


def _armed(aig: Aig, site: int, cube: list[int], event: int, delay: int) -> Aig:
    """The site is inverted while the cube is true, once the event has come `delay` times."""
    builder = Builder()
    # With inputs and latches made first, these keep their literals.
    images = [FALSE, *(builder.input() for _ in range(aig.inputs))]
    images += (builder.latch(reset if reset <= TRUE else None) for reset in aig.reset.tolist())
    bits = [builder.latch() for _ in range(delay.bit_length())]
    is_late = builder.all(bit ^ (1 - (delay >> place & 1)) for place, bit in enumerate(bits))
    carry = builder.both(event, is_late ^ 1)
    for bit in bits:
        builder.next[bit], carry = builder.same(bit, carry ^ 1), builder.both(bit, carry)
    trigger = builder.all([is_late, *cube])

    def image(literal: int) -> int:
        return images[literal >> 1] ^ (literal & 1)

    for node, operands in enumerate([None] * aig.first_gate + aig.gates.tolist()):
        if operands:
            images.append(builder.both(*map(image, operands)))
        if node == site:
            images[node] = builder.same(images[node], trigger ^ 1)
    builder.next |= zip(aig.latch_literals.tolist(), map(image, aig.next.tolist()), strict=True)
    return builder.finish(
        bad=map(image, aig.bad.tolist()),
        constraints=map(image, aig.constraints.tolist()),
        justice=[map(image, recurring.tolist()) for recurring in aig.justice],
        fairness=map(image, aig.fairness.tolist()),
    )
