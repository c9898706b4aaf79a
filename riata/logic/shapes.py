"""The shape of a formula: what is left when its propositional parts become variables.

`G (a & b -> F !c)` and `G (d -> F a)` both have the shape `G (v0 -> F v1)`, so one automaton serves them.
Each part gets a variable of its own, even if it equals another. That can make the automaton large, so a
formula also has a finer shape, with a variable for each distinct atom.

A shape, and the program that computes its variables, are in postfix, as `riata.kernels.patterns.layout` says.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from riata.kernels.compilation import Array, compiled, subroutine
from riata.kernels.operators import BOUND, FIRST_BINARY, FIRST_UNARY, LEFT, OPERATOR, RIGHT, Op
from riata.kernels.patterns.layout import OPERATOR_BITS, STACK_DEPTH
from riata.logic.formula import Formula, FormulaBuilder
from riata.logic.grammar import parse_into
from riata.logic.lexer import SPLIT_WORD
from riata.logic.syntax import Fault, code_points

MOST_VARIABLES = 12
_MOST_TEMPORAL = 16
_MOST_STEPS = 64
"""The bounds of all bounded operators together."""
_INSIDE_A_PART, _PART, _IN_SHAPE = range(3)


class Parsed(NamedTuple):
    """Formula `i` is `nodes[ends[i]:ends[i + 1]]`, which is empty if its text has a fault."""

    nodes: Array
    ends: Array
    splits_a_word: Array
    """As `GFp` is split."""


class Shapes(NamedTuple):
    codes: Array
    programs: Array
    spans: Array
    """For each formula: the start and end of its shape, which is empty if too large, and of its program."""


def parse_all(texts: Sequence[str], labels: Sequence[str]) -> Parsed:
    """Parse LTL formulas, bounded ones too. Label `i` becomes atom `i`, and other atoms follow."""
    text, count = code_points("".join(texts)), len(texts)
    parsed = Parsed(
        np.empty((len(text), 4), np.int32), np.zeros(count + 1, np.int64), np.zeros(count, np.bool_)
    )
    _parse_all(text, _ends(texts), code_points("".join(labels)), _ends(labels), parsed)
    return parsed._replace(nodes=parsed.nodes[: parsed.ends[-1]])


def _ends(texts: Sequence[str]) -> Array:
    return np.fromiter(accumulate(map(len, texts), initial=0), np.int64, len(texts) + 1)


@compiled
def _parse_all(text: Array, text_ends: Array, label_text: Array, label_ends: Array, into: Parsed) -> None:
    nodes, ends, splits_a_word = into
    for index in range(len(splits_a_word)):
        own = text[text_ends[index] : text_ends[index + 1]]
        count, fault, _, _, _, _, met = parse_into(own, label_text, label_ends, False, nodes[ends[index] :])
        ends[index + 1] = ends[index] + (count if fault == Fault.NONE.value else 0)
        splits_a_word[index] = met & SPLIT_WORD != 0


def shapes_of(parsed: Parsed, chosen: Array, labels: int, *, by_atoms: bool) -> Shapes:
    """Of the chosen formulas. In their programs, the atoms numbered from `labels` are false."""
    codes, programs, roles = np.empty((3, len(parsed.nodes)), np.int32)
    shapes = Shapes(codes, programs, np.empty((len(chosen), 4), np.int64))
    _abstract_all(parsed, chosen, labels, by_atoms, roles, shapes)
    return shapes


def members_by_shape(shapes: Shapes) -> dict[bytes, list[int]]:
    codes, members = shapes.codes.tobytes(), defaultdict(list)
    for number, (start, end) in enumerate((shapes.codes.itemsize * shapes.spans[:, :2]).tolist()):
        members[codes[start:end]].append(number)
    return members


def formula_of(shape: bytes) -> Formula:
    """The shape as a formula, whose atoms are named by the numbers of the variables."""
    builder, stack = FormulaBuilder(), []
    for code in np.frombuffer(shape, np.int32).tolist():
        op, value = Op(code & ((1 << OPERATOR_BITS) - 1)), code >> OPERATOR_BITS
        if op is Op.ATOM:
            stack.append(builder.atom(str(value)))
        else:
            right = stack.pop() if op >= FIRST_BINARY else -1
            stack.append(builder.add(op, stack.pop() if op >= FIRST_UNARY else -1, right, value))
    return builder.build(stack.pop())


@subroutine
def _assign_roles(nodes: Array, roles: Array) -> bool:
    """Find the greatest subformulas with no temporal operator, and say whether the rest is small."""
    temporal = steps = 0
    for node in range(len(nodes)):
        op, left, right = nodes[node, OPERATOR], nodes[node, LEFT], nodes[node, RIGHT]
        right = right if op >= FIRST_BINARY else left
        is_temporal = op > Op.NOT.value and not Op.AND.value <= op <= Op.IFF.value
        temporal, steps = temporal + is_temporal, steps + nodes[node, BOUND]
        roles[node] = _PART
        if op >= FIRST_UNARY:
            if is_temporal or roles[left] == _IN_SHAPE or roles[right] == _IN_SHAPE:
                roles[node] = _IN_SHAPE
            else:
                roles[left] = roles[right] = _INSIDE_A_PART
    return temporal <= _MOST_TEMPORAL and steps <= _MOST_STEPS


@subroutine
def _instruction(op: int, atom: int, labels: int) -> int:
    if op != Op.ATOM.value:
        return op
    return op | atom << OPERATOR_BITS if atom < labels else Op.FALSE.value


@subroutine
def _abstract_parts(nodes: Array, roles: Array, labels: int, shape: Array, program: Array) -> tuple[int, int]:
    """The parser's nodes are in postfix already. Returns the sizes of the shape and the program."""
    size = instructions = variables = depth = 0
    for node in range(len(nodes)):
        op = nodes[node, OPERATOR]
        if roles[node] == _IN_SHAPE:
            shape[size], size = op | nodes[node, BOUND] << OPERATOR_BITS, size + 1
            continue
        program[instructions], instructions = _instruction(op, nodes[node, LEFT], labels), instructions + 1
        depth += 1 if op < FIRST_UNARY else 0 if op < FIRST_BINARY else -1
        if roles[node] == _PART:
            shape[size], size, variables = Op.ATOM.value | variables << OPERATOR_BITS, size + 1, variables + 1
        if depth > STACK_DEPTH or variables > MOST_VARIABLES:
            return 0, 0
    return size, instructions


@subroutine
def _abstract_atoms(nodes: Array, labels: int, shape: Array, program: Array) -> tuple[int, int]:
    variables = 0
    for node in range(len(nodes)):
        op, value = nodes[node, OPERATOR], nodes[node, BOUND]
        if op == Op.ATOM.value:
            program[variables], value = _instruction(op, nodes[node, LEFT], labels), 0
            while program[value] != program[variables]:
                value += 1
            variables = max(variables, value + 1)
            if variables > MOST_VARIABLES:
                return 0, 0
        shape[node] = op | value << OPERATOR_BITS
    return len(nodes), variables


@compiled(allocates=False)
def _abstract_all(
    parsed: Parsed, chosen: Array, labels: int, by_atoms: bool, roles: Array, shapes: Shapes
) -> None:
    for index in range(len(chosen)):
        start, size, instructions = parsed.ends[chosen[index]], 0, 0
        nodes = parsed.nodes[start : parsed.ends[chosen[index] + 1]]
        shape, program, span = shapes.codes[start:], shapes.programs[start:], shapes.spans[index]
        if _assign_roles(nodes, roles):
            if by_atoms:
                size, instructions = _abstract_atoms(nodes, labels, shape, program)
            else:
                size, instructions = _abstract_parts(nodes, roles, labels, shape, program)
        span[0], span[1], span[2], span[3] = start, start + size, start, start + instructions
