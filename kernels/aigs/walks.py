"""Random runs of a circuit, 64 at a time: each is a lane, one bit in every word. It serves the CPU and CUDA.

A column holds the words of 64 runs, and starts new ones when these reach its length. Random numbers depend
on the seed, the column and the tick alone, so a run can be made again anywhere.

A quarter of the lanes draw fair inputs. In the others some or all inputs rarely leave a preferred value, as
resets and enables must. Where a constraint fails, the inputs that are to blame are drawn again (Moser and
Tardos 2010). A lane in which that does not help takes its last step back.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import int64

from riata.kernels.aigs.layout import Circuit, conjunction, word_of
from riata.kernels.compilation import Array, inlined, subroutine
from riata.kernels.simulation.sampling import random_word, stream_of

AGE, STARTED, LEGAL, HITS, TICK, EFFORT = range(-6, 0)
"""The last words of a column, which starts with its nodes' values and is all zero at first.

AGE counts the steps since the start. The masks have the lanes whose first step met the constraints, those
whose latest step did, and those in which that step was bad. A column stands still once it has HITS.
EFFORT counts visits to nodes.
"""

_ALWAYS_BIASED, _OFTEN_BIASED = -1 << 32, 0xFFFF << 16
_PREFER_FALSE, _PREFER_TRUE = 0x0F << 56, 0x0F << 48
_EVERY_FOURTH = 0x1111111111111111
_FIRST_TRIES, _TRIES = 64, 12


def column_words(circuit: Circuit) -> int:
    """Values and blame by node, two masks for each input, and two states."""
    latches = len(circuit.next)
    return 2 * (1 + circuit.inputs + latches + len(circuit.gates)) + 2 * circuit.inputs + 2 * latches - AGE


def ticks_within(circuit: Circuit, effort: int) -> int:
    """How many steps may be taken with about that effort, if the constraints are hard to meet."""
    redrawing = _TRIES * len(circuit.constraint_cone)
    return max(1, effort // (column_words(circuit) + redrawing))


@subroutine
def advance(circuit: Circuit, column: Array, seed: int, number: int, length: int, end: int) -> None:
    """Take steps until the tick is `end`, or a lane is bad. The values are then those of the last step."""
    inputs, following, gates = circuit.inputs, circuit.next, circuit.gates
    first_latch, latches = 1 + inputs, len(following)
    first_gate = first_latch + latches
    nodes = first_gate + len(gates)
    biases = 2 * nodes
    current = biases + 2 * inputs
    previous = current + latches
    while column[TICK] < end and not column[HITS]:
        stream = stream_of(int64(stream_of(seed, number)), column[TICK])
        if column[AGE] >= length or not column[STARTED]:
            column[AGE] = 0
            _start(circuit, column, stream, biases, current)
        for latch in range(latches):
            column[first_latch + latch] = column[current + latch]
        for own in range(inputs):
            rare = _rare(random_word(stream, own))
            biased, preferred = column[biases + 2 * own], column[biases + 2 * own + 1]
            column[1 + own] = preferred ^ (rare & biased | random_word(stream, inputs + own) & ~biased)
        legal = _meet_constraints(circuit, column, stream, nodes)
        for gate in range(len(gates)):
            column[np.uint64(first_gate + gate)] = conjunction(column, gates, gate)
        for latch in range(latches):
            before = column[first_latch + latch] & legal | column[previous + latch] & ~legal
            column[current + latch] = word_of(column, following[latch]) & legal | before & ~legal
            column[previous + latch] = before
        if not column[AGE]:
            column[STARTED] = legal
        column[LEGAL], column[HITS] = legal, legal & word_of(column, circuit.bad)
        column[AGE] += 1
        column[TICK] += 1
        column[EFFORT] += nodes + 4 * first_gate


@inlined
def resume(circuit: Circuit, column: Array) -> None:
    """Let all lanes go on from the values that the latches have been given, and never back beyond them."""
    latches = len(circuit.next)
    current = len(column) + AGE - 2 * latches
    for latch in range(latches):
        column[current + latch] = column[current + latches + latch] = column[1 + circuit.inputs + latch]
    column[AGE], column[STARTED] = 1, -1


@inlined
def _start(circuit: Circuit, column: Array, stream: Any, biases: int, current: int) -> None:
    for own in range(circuit.inputs):
        column[biases + 2 * own] = _ALWAYS_BIASED | _OFTEN_BIASED & random_word(stream, -1 - 3 * own)
        column[biases + 2 * own + 1] = _leaning(random_word(stream, -2 - 3 * own))
    for latch in range(len(circuit.reset)):
        reset = int64(circuit.reset[latch])
        column[current + latch] = _leaning(random_word(stream, -3 - 3 * latch)) if reset > 1 else -reset
    column[STARTED] = -1


@inlined
def _leaning(random: Any) -> Any:
    """A wide word would never be all zeros or all ones by chance."""
    return random & ~_PREFER_FALSE | _PREFER_TRUE


@inlined
def _rare(random: Any) -> Any:
    """The lanes are true, in turn, with probability 1/4, 1/16, 1/256 and 0."""
    two = random & _rotated(random, 1)
    four = two & _rotated(two, 14)
    eight = four & _rotated(four, 27)
    return two & _EVERY_FOURTH | four & _EVERY_FOURTH << 1 | eight & _EVERY_FOURTH << 2


@inlined
def _rotated(word: Any, by: int) -> Any:
    return int64(np.uint64(word) >> np.uint64(by) | np.uint64(word) << np.uint64(64 - by))


@inlined
def _meet_constraints(circuit: Circuit, column: Array, stream: Any, nodes: int) -> Any:
    """Returns the started lanes that meet them. In the first step it may change uninitialised latches too."""
    gates, cone, first_latch = circuit.gates, circuit.constraint_cone, 1 + circuit.inputs
    first_gate, is_first, failing = nodes - len(gates), column[AGE] == 0, int64(0)
    for tries_left in range(_FIRST_TRIES if is_first else _TRIES, -1, -1):
        for gate in cone:
            column[np.uint64(first_gate + gate)] = conjunction(column, gates, gate)
        failing = int64(0)
        for constraint in circuit.constraints:
            failing |= column[STARTED] & ~word_of(column, constraint)
        if not (failing and tries_left):
            break
        _blame(circuit, column, nodes)
        column[EFFORT] += 3 * len(cone) + first_gate
        changeable = int64(0)
        for node in range(1, first_gate):
            blamed, column[nodes + node] = column[nodes + node], 0
            if blamed and (node < first_latch or (is_first and circuit.reset[node - first_latch] > 1)):
                column[node] ^= blamed & random_word(stream, (tries_left + 1) * 2 * first_gate + node)
                changeable |= blamed
        if not changeable:
            break
    return column[STARTED] & ~failing


@inlined
def _blame(circuit: Circuit, column: Array, nodes: int) -> None:
    """Follow each failed constraint back, through the operands that have their gate's value."""
    gates, cone = circuit.gates, circuit.constraint_cone
    for constraint in circuit.constraints:
        column[nodes + (constraint >> 1)] |= column[STARTED] & ~word_of(column, constraint)
    for place in range(len(cone) - 1, -1, -1):
        node = nodes - len(gates) + cone[place]
        blamed = column[np.uint64(nodes + node)]
        if blamed:
            column[nodes + node] = 0
            for side in range(2):
                operand = gates[cone[place], side]
                column[nodes + (operand >> 1)] |= blamed & ~(column[node] ^ word_of(column, operand))
