"""Stage 2: the formula on random lassos of the model, with one bit for each position.

Later positions get lower bits. `a U b` is then the carry chain of an addition, in which `b` generates a
carry and `a` passes it on.
"""

from __future__ import annotations

from riata.kernels.compilation import Array, subroutine
from riata.kernels.compositional.circuit import AND, ATOM, NEXT, UNTIL, XOR
from riata.kernels.compositional.problem import Circuit, LabelledGraph
from riata.kernels.compositional.workspace import ONE

_BITS = 62
_FULL = 2**_BITS - 1


@subroutine
def next_random(seed: int) -> int:
    return (seed * 1103515245 + 12345) & 0x7FFFFFFF


@subroutine
def below(seed: int, limit: int) -> int:
    return (seed * limit) >> 31


@subroutine
def random_lasso(
    model: LabelledGraph, start: int, least: int, seed: int, path: Array, seen_at: Array
) -> tuple:
    """Walk at least `least` steps, then on until a state recurs. Return the size, loop and next seed.

    `path` needs `least` entries more than there are states, and `seen_at` one valid index for each state.
    """
    size, state = 0, start
    while size < least or seen_at[state] >= size or path[seen_at[state]] != state:
        path[size], seen_at[state] = state, size
        size, seed = size + 1, next_random(seed)
        first = model.indptr[state]
        state = model.indices[first + below(seed, model.indptr[state + 1] - first)]
    return size, seen_at[state], seed


@subroutine
def evaluation_size(gates: int, positions: int) -> int:
    return gates * (positions // _BITS + 1)


@subroutine
def _true_in_one_word(model: LabelledGraph, circuit: Circuit, path: Array, loop: int, values: Array) -> bool:
    """Every operator's value is computed and one is chosen, which costs less than a mispredicted branch."""
    gates, last = circuit.gates, len(path) - 1
    values[0] = 0
    for gate in range(1, (circuit.root >> 1) + 1):
        op, left, right = gates[3 * gate], gates[3 * gate + 1], gates[3 * gate + 2]
        if op == ATOM:
            value = 0
            for position in range(len(path)):
                value = value << 1 | int(model.labels[path[position] * model.atoms + left])
            values[gate] = value
            continue
        first, second = (values[left >> 1] ^ -(left & 1)) & _FULL, (values[right >> 1] ^ -(right & 1)) & _FULL
        either = first | second
        carry = ((either + second) ^ either ^ second) >> (last - loop + 1) & 1
        until = ((either + second + carry) ^ either ^ second) >> 1
        following = first << 1 | first >> (last - loop) & 1
        propositional = first & second & -int(op == AND) | (first ^ second) & -int(op == XOR)
        values[gate] = propositional | until & -int(op == UNTIL) | following & -int(op == NEXT)
    return (values[circuit.root >> 1] >> last ^ circuit.root) & 1 == 1


@subroutine
def true_on_lasso(model: LabelledGraph, circuit: Circuit, path: Array, loop: int, values: Array) -> bool:
    if len(path) <= _BITS:
        return _true_in_one_word(model, circuit, path, loop, values)
    gates, last = circuit.gates, len(path) - 1
    words = last // _BITS + 1
    loop_word, loop_bit = (last - loop) // _BITS, (last - loop) % _BITS
    for gate in range((circuit.root >> 1) + 1):
        op, left, right = gates[3 * gate], gates[3 * gate + 1], gates[3 * gate + 2]
        own, left_at, right_at = gate * words, (left >> 1) * words, (right >> 1) * words
        left_sign, right_sign = -(left & 1) & _FULL, -(right & 1) & _FULL
        if op == AND:
            for word in range(words):
                values[own + word] = (values[left_at + word] ^ left_sign) & (
                    values[right_at + word] ^ right_sign
                )
        elif op == UNTIL:
            carry = 0
            for _ in range(2):
                for word in range(words):
                    generate = values[right_at + word] ^ right_sign
                    either = generate | (values[left_at + word] ^ left_sign)
                    values[own + word] = ((either + generate + carry) ^ either ^ generate) >> 1
                    carry = values[own + word] >> (_BITS - 1)
                carry = (values[own + loop_word] >> loop_bit) & 1
        elif op == NEXT:
            carry = (values[left_at + loop_word] >> loop_bit) & 1
            for word in range(words):
                values[own + word] = ((values[left_at + word] << 1) & _FULL) | carry
                carry = values[left_at + word] >> (_BITS - 1)
        elif op == XOR:
            for word in range(words):
                values[own + word] = values[left_at + word] ^ values[right_at + word]
        else:
            for word in range(words):
                values[own + word] = 0
            for bit in range(len(path) if op == ATOM else 0):
                if model.labels[path[last - bit] * model.atoms + left]:
                    values[own + bit // _BITS] |= ONE << (bit % _BITS)
    at_start = values[(circuit.root >> 1) * words + last // _BITS] >> (last % _BITS)
    return (at_start ^ circuit.root) & 1 == 1
