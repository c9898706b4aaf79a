"""A finite system as tables for the kernel that lists successors, and its packed states as values again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from riata.encodings.circuit.codes import code_of
from riata.encodings.circuit.gates import ZERO
from riata.encodings.circuit.moves import FREE, Choice, Moves, chosen_value
from riata.kernels.compilation import Array
from riata.kernels.spaces.circuits import LANES, Program, circuit_successors
from riata.kernels.spaces.listing import transitions_of
from riata.kernels.spaces.paths import moves_along
from riata.kernels.spaces.successors import WORD_BITS, Successors
from riata.options import Options, require_memory
from riata.runtime.deadline import in_force, polling
from riata.system.terms import FALSE
from riata.system.transition_system import System


class PackedSystem:
    """A transition's label has a bit for each of `marks`, which are terms on the move.

    A state in which `error` is true has one transition, into the error state.
    """

    def __init__(
        self, system: System, options: Options, marks: Sequence[int] = (), error: int = FALSE
    ) -> None:
        self._system, self._options = system, options
        self._codes = [None if variable.is_input else code_of(variable) for variable in system.variables]
        moves = Moves(system, at_start=False)
        label, is_error = [*map(moves.before.value, marks)], moves.before.value(error)
        layout = _Layout(moves, label, is_error, options)
        self.successors = layout.successors()
        self.words = layout.words
        self._inputs = {n: leaves for n, leaves in moves.chosen.items() if self._is_input(n)}
        self._with_inputs = layout.successors([leaf for leaves in self._inputs.values() for leaf in leaves])

    def _is_input(self, number: int) -> bool:
        return number < len(self._system.variables) and self._system.variables[number].is_input

    def initial_states(self) -> Array:
        starting = _Layout(Moves(self._system, at_start=True), [], ZERO, self._options).successors()
        nowhere = np.zeros((1, self.words), np.int64)
        (listed,) = transitions_of(starting, nowhere, self.words, self._options.memory_bytes // 2)
        keys = listed.keys[np.lexsort(listed.keys.T)]
        return keys[np.r_[True, (keys[1:] != keys[:-1]).any(axis=1)][: len(keys)]]

    def steps(self, keys: Array, marks: Array | None = None) -> list[list[Any]]:
        """The values along a path, with inputs that lead on by transitions with these marks."""
        more = len(self._with_inputs.tables.output_starts) - len(self.successors.tables.output_starts)
        _, moved = moves_along(self._with_inputs, keys, self._options.memory_bytes, marks, None, more)
        steps = [self.values(state) for state in polling(keys)]
        variables = self._system.variables
        idle = {n: chosen_value(v, [0] * code_of(v).width) for n, v in enumerate(variables) if v.is_input}
        for step, words in polling(zip(steps, moved[:, self.words :], strict=False)):
            spelled = _pieces(_unpacked(words), [*map(len, self._inputs.values())])
            given = {
                n: chosen_value(variables[n], bits) for n, bits in zip(self._inputs, spelled, strict=True)
            }
            for number, value in (idle | given).items():
                step[number] = value
        return steps

    def values(self, key: Array) -> list[Any]:
        """Inputs are None."""
        spelled = _pieces(_unpacked(key), [code.width if code else 0 for code in self._codes])
        return [code and code.decode(bits) for code, bits in zip(self._codes, spelled, strict=True)]


def _unpacked(words: Array) -> list[int]:
    bits: list[int] = ((words[:, None] >> np.arange(WORD_BITS)) & 1).ravel().tolist()
    return bits


def _pieces(bits: list[int], widths: list[int]) -> Iterator[list[int]]:
    return (bits[start:end] for start, end in pairwise(accumulate(widths, initial=0)))


def _in_words(bits: list[int]) -> list[list[int]]:
    return [bits[start : start + WORD_BITS] for start in range(0, len(bits), WORD_BITS)]


class _Layout:
    """The part of a circuit that the outputs need, numbered as a `Program` wants it."""

    def __init__(self, moves: Moves, label: list[int], is_error: int, options: Options) -> None:
        self._moves, self._is_error, self._options = moves, is_error, options
        self._outputs = [label, *(_in_words(moves.next_state) or [[]])]
        self.words = len(self._outputs) - 1
        judged, circuit = [*label, *moves.next_state, moves.is_move], moves.circuit
        gates = [node for node in circuit.cone([*judged, is_error]) if circuit.gates[node]]
        depends = self._dependence([*gates, *(literal >> 1 for literal in judged)])
        order = _in_order(moves.choices, depends[len(gates) :])
        choices = [moves.choices[number] for number in order]
        leaves = [leaf >> 1 for choice in choices for leaf in choice.leaves]
        first_leaf = 1 + LANES * self.words
        self._places = np.zeros(len(circuit.gates), np.uint32)
        words, bits = np.divmod(np.arange(len(moves.state)), WORD_BITS)
        self._places[[literal >> 1 for literal in moves.state]] = 1 + LANES * words + bits
        self._places[[*leaves, *gates]] = first_leaf + np.arange(len(leaves) + len(gates))
        is_output = np.zeros(first_leaf + len(leaves) + len(gates), np.bool_)
        is_output[self._placed(judged) >> 1] = True
        self._fixed = (
            self._placed([circuit.gates[node] for node in gates]).reshape(-1, 3),
            np.cumsum([first_leaf, *(len(choice.leaves) for choice in choices)], dtype=np.int64),
            np.array([choice.size for choice in choices], np.int64),
            *self._cones(depends[: len(gates)], order),
            is_output,
        )

    def successors(self, reported: Sequence[int] = ()) -> Successors:
        """The `reported` literals follow the next state in further words, and cause no branching."""
        words = [*self._outputs, *_in_words(list(reported))]
        starts = np.cumsum([0, *map(len, words)], dtype=np.int64)
        outputs = self._placed([literal for word in words for literal in word])
        conditions = self._placed([self._moves.is_move, self._is_error]).tolist()
        return circuit_successors(Program._make((*self._fixed, starts, outputs, *conditions)))

    def _placed(self, literals: Sequence[Any]) -> Array:
        given = np.array(literals, np.uint32)
        return 2 * self._places[given >> 1] + (given & 1)

    def _dependence(self, nodes: list[int]) -> Array:
        """For each node (rows), packed bits for the choices that it depends on. Operands come first."""
        choices, gates = self._moves.choices, self._moves.circuit.gates
        size = len(choices) // 8 + 1
        require_memory(3 * size * len(nodes), self._options, f"a circuit with {len(choices):,} choices")
        support = {leaf >> 1: 1 << number for number, choice in enumerate(choices) for leaf in choice.leaves}
        for node in polling(nodes):
            for operand in gates[node]:
                support[node] = support.get(node, 0) | support.get(operand >> 1, 0)
        packed = b"".join(support.get(node, 0).to_bytes(size, "little") for node in nodes)
        return np.frombuffer(packed, np.uint8).reshape(-1, size)

    def _cones(self, depends: Array, order: list[int]) -> tuple[Array, Array]:
        require_memory(8 * int(np.bitwise_count(depends).sum()), self._options, "the circuit's choices")
        cones = [np.flatnonzero(_column(depends, number)).astype(np.uint32) for number in order]
        cones.append(np.arange(len(depends), dtype=np.uint32))
        return np.cumsum([0, *map(len, cones)], dtype=np.int64), np.concatenate(cones)


def _column(depends: Array, choice: int) -> Array:
    in_force().check()
    return depends[:, choice >> 3] >> (choice & 7) & 1


def _in_order(choices: Sequence[Choice], of_outputs: Array) -> list[int]:
    """Control before data: an input that reaches many outputs often makes others needless."""

    def rank(number: int) -> tuple[int, int]:
        kind = choices[number].kind
        return kind, 0 if kind == FREE else -int(np.count_nonzero(_column(of_outputs, number)))

    return sorted(range(len(choices)), key=rank)
