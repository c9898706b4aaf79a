"""Builds a formula's nodes from its text by Dijkstra's shunting yard, compiled and with no recursion."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.kernels.compilation import Array, compiled, subroutine
from riata.kernels.names import add_name, new_names
from riata.kernels.operators import BOUND, FIRST_BINARY, FIRST_UNARY, LEFT, OPERATOR, RIGHT, Op
from riata.logic.lexer import BOUNDED_OPERATOR, KIND, SPLIT_WORD, START, VALUE, scan
from riata.logic.syntax import CLOSE, GROUPS_LEFT, OPEN, PRECEDENCE, Fault

_ROUND_OPEN, _ROUND_CLOSE = ord("("), ord(")")
_TOKEN, _BINDING, _LEFT_OPERAND = range(3)
"""The columns of the stack."""
_BINDINGS = np.array([*PRECEDENCE, 0], np.int32)
"""Of each operator, and last of an opening bracket."""
_FLOORS = np.array([*(PRECEDENCE + ~GROUPS_LEFT), 0, 1], np.int32)
"""The loosest binding that a binary operator, or last a closing bracket, takes off the stack."""
_ONE = np.uint64(1)
"""Unsigned indices spare Numba's test for negative ones."""


@subroutine
def _shunt(text: Array, tokens: Array, nodes: Array, origins: Array, stack: Array) -> tuple:
    """Fill `nodes`, and `origins` with the token of each. Return their count, a `Fault` and its token.

    The last row of `tokens` is spare, and becomes a bracket that closes the whole. The operand that was
    completed last is always the last node, so only operators need a stack.
    """
    token = count = top = np.uint64(0)
    last = np.uint64(len(tokens) - 1)
    tokens[last, KIND], stack[top, _BINDING] = CLOSE, 0
    while True:
        kind = tokens[token, KIND]
        while (FIRST_UNARY <= kind < FIRST_BINARY) | (kind == OPEN):
            top += _ONE
            stack[top, _TOKEN], stack[top, _BINDING] = token, _BINDINGS[np.uint64(kind)]
            token += _ONE
            kind = tokens[token, KIND]
        if kind >= FIRST_UNARY:
            return 0, Fault.MISSING_OPERAND.value, np.int64(token)
        nodes[count, OPERATOR], nodes[count, RIGHT], nodes[count, BOUND] = kind, -1, 0
        nodes[count, LEFT] = tokens[token, VALUE] if kind == Op.ATOM.value else -1
        origins[count] = token
        while True:
            token += _ONE
            kind = tokens[token, KIND]
            if (kind < FIRST_BINARY) | (kind == OPEN):
                return 0, Fault.MISSING_OPERATOR.value, np.int64(token)
            floor = _FLOORS[np.uint64(kind)]
            while stack[top, _BINDING] >= floor:
                origin, operand = np.uint64(stack[top, _TOKEN]), np.int32(count)
                op, left = tokens[origin, KIND], stack[top, _LEFT_OPERAND]
                count, top = count + _ONE, top - _ONE
                nodes[count, OPERATOR], nodes[count, BOUND] = op, tokens[origin, VALUE]
                nodes[count, LEFT] = left if op >= FIRST_BINARY else operand
                nodes[count, RIGHT] = operand if op >= FIRST_BINARY else -1
                origins[count] = origin
            if kind != CLOSE:
                break
            if not top:
                is_done = token == last
                fault = Fault.NONE.value if is_done else Fault.UNOPENED_BRACKET.value
                return np.int64(count) + 1 if is_done else 0, fault, np.int64(token)
            opening = np.uint64(stack[top, _TOKEN])
            opened_round = text[np.uint64(tokens[opening, START])] == _ROUND_OPEN
            if token == last or opened_round != (text[np.uint64(tokens[token, START])] == _ROUND_CLOSE):
                return 0, Fault.UNCLOSED_BRACKET.value, np.int64(opening)
            top -= _ONE
        top += _ONE
        stack[top, _TOKEN], stack[top, _BINDING] = token, _BINDINGS[np.uint64(kind)]
        stack[top, _LEFT_OPERAND] = count
        token, count = token + _ONE, count + _ONE


@compiled
def parse_into(text: Array, label_text: Array, label_ends: Array, quantifiers: bool, nodes: Array) -> tuple:
    """Parse `text` into `nodes`, which has a row for each of its characters.

    Label `i` is `label_text[label_ends[i]:label_ends[i + 1]]` and becomes atom `i`; other atoms follow.
    Returns the number of nodes, a `Fault`, its position, the tokens, each node's token, the names, and
    the lexer's flags.
    """
    labels = len(label_ends) - 1
    names = new_names(labels + len(text), label_ends[labels] - label_ends[0] + len(text))
    for label in range(labels):
        add_name(names, label_text, label_ends[label], label_ends[label + 1])
    tokens = np.empty((len(text) + 1, 4), np.int32)
    origins = np.empty(len(text), np.int32)
    token_count, fault, position, met = scan(text, names, labels, quantifiers, tokens)
    count = 0
    if fault == Fault.NONE.value and token_count == 0:
        fault = Fault.BLANK_FORMULA.value
    elif fault == Fault.NONE.value:
        stack = np.empty((token_count + 1, 4), np.int32)
        count, fault, token = _shunt(text, tokens[: token_count + 1], nodes, origins, stack)
        position = tokens[token, START] if token < token_count else len(text)
    return count, fault, position, tokens[:token_count], origins, names, met


class Formulas(NamedTuple):
    """Formula `i` has `nodes[node_ends[i]:node_ends[i + 1]]`, or none if it has a fault or a bound.

    Its atoms that are no labels have the numbers from `unknown_ends[i]` up to `unknown_ends[i + 1]`, and
    number `j` is spelled `spellings[spelling_ends[j]:spelling_ends[j + 1]]`.
    """

    nodes: Array
    node_ends: Array
    splits_a_word: Array
    unknown_ends: Array
    spelling_ends: Array
    spellings: Array


def parse_many(text: Array, formulas: Array, labels: Array, known: Array) -> Formulas:
    """Parse LTL formulas. `formulas` and `labels` have rows of (start, end) in `text`.

    Formula `i` knows the labels from `known[i, 0]` up to `known[i, 1]`.
    """
    count, characters = len(formulas), int(np.diff(formulas).sum())
    parsed = Formulas(
        np.empty((characters, 4), np.int32),
        np.zeros(count + 1, np.int64),
        np.zeros(count, np.bool_),
        np.zeros(count + 1, np.int64),
        np.empty(characters + 1, np.int32),
        np.empty(characters, np.int32),
    )
    sizes = labels[:, 1] - labels[:, 0]
    label_ends = np.concatenate([[0], np.cumsum(sizes)])
    label_text = text[np.repeat(labels[:, 0] - label_ends[:-1], sizes) + np.arange(label_ends[-1])]
    # Read-only, as `code_points` gives them, so that the parser is compiled once.
    text = text.view()
    text.flags.writeable = label_text.flags.writeable = False
    _parse_many(text, np.ascontiguousarray(formulas), label_text, label_ends, known, parsed)
    return parsed._replace(nodes=parsed.nodes[: parsed.node_ends[-1]])


@compiled
def _parse_many(
    text: Array, formulas: Array, label_text: Array, label_ends: Array, known: Array, into: Formulas
) -> None:
    nodes, node_ends, splits_a_word, unknown_ends, spelling_ends, spellings = into
    unknown = spelled = spelling_ends[0] = 0
    for index in range(len(formulas)):
        own, first, last = text[formulas[index, 0] : formulas[index, 1]], known[index, 0], known[index, 1]
        count, fault, _, _, _, names, met = parse_into(
            own, label_text, label_ends[first : last + 1], False, nodes[node_ends[index] :]
        )
        is_refused = fault != Fault.NONE.value or met & BOUNDED_OPERATOR != 0
        characters, ends, _, size = names
        for name in range(last - first, size[0]):
            for position in range(ends[name], ends[name + 1]):
                spellings[spelled] = characters[position]
                spelled += 1
            unknown += 1
            spelling_ends[unknown] = spelled
        node_ends[index + 1] = node_ends[index] + (0 if is_refused else count)
        splits_a_word[index], unknown_ends[index + 1] = met & SPLIT_WORD != 0, unknown
