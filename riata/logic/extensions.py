"""Past and counted operators, on top of the compiled parser, which knows neither.

In the text, each past operator gives way to a future one of the same precedence, and each count to blanks.
Positions stay as they were, so the parsed formula's nodes lead back to what was written there.
"""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from riata import limits
from riata.errors import InputError
from riata.kernels.compilation import Array
from riata.kernels.operators import OPERATOR
from riata.logic.counts import Count, read_count, require_fit
from riata.logic.formula import QUANTIFIERS, TEMPORAL, Formula, FormulaBuilder, Op
from riata.logic.intervals import add_counted
from riata.logic.syntax import PAST_SPELLINGS, SOURCE
from riata.logic.words import words_of

_PAST = {letter: op for op, letter in PAST_SPELLINGS.items()}
_STAND_INS = {letter: "U" if op >= Op.SINCE else "X" for letter, op in _PAST.items()}
_OPERATORS = re.compile(r"[ST]|[XFGYZOHAE]+")


class Extensions(NamedTuple):
    """`text` is for the compiled parser. The other two go by the position at which an operator ends."""

    text: str
    past: dict[int, Op]
    counts: dict[int, Count]


def extensions_of(text: str) -> Extensions:
    characters, past, counts, steps = list(text), {}, {}, 0
    for word in words_of(text):
        if word.operand_follows and _OPERATORS.fullmatch(word.text):
            for position, letter in enumerate(word.text, word.start):
                if letter in _PAST:
                    characters[position], past[position + 1] = _STAND_INS[letter], _PAST[letter]
        if word.steps:
            counts[word.start + len(word.text)] = count = read_count(word.steps, text, word.steps_start)
            characters[count.position : count.position + len(word.steps)] = " " * len(word.steps)
            if (steps := steps + count.low) > limits.OPERATOR_BOUND:
                message = f"the lower bounds add up to more than the limit of {limits.OPERATOR_BOUND:,} steps"
                raise InputError.at(message, text, count.position, SOURCE)
    return Extensions("".join(characters), past, counts)


def extended(formula: Formula, ends: Array, extensions: Extensions, text: str) -> Formula:
    """The formula of `text`, from that of `extensions.text`, in which node `i` ends at `ends[i]`."""
    array, counts = formula.array.copy(), {}
    for number in np.flatnonzero(np.isin(ends, [*extensions.past, *extensions.counts])).tolist():
        end = int(ends[number])
        op = Op(array[number, OPERATOR])
        if op not in TEMPORAL:
            raise InputError.at("this operator needs an operand, or a blank before it", text, end - 1, SOURCE)
        array[number, OPERATOR] = op = extensions.past.get(end, op)
        if count := extensions.counts.get(end):
            require_fit(op, count, text[end - 1], text)
            counts[number] = count
    formula = Formula(array, formula.atoms)
    return _with_counts(formula, counts) if counts else formula


def _with_counts(formula: Formula, counts: dict[int, Count]) -> Formula:
    builder, copies = FormulaBuilder(), list[int]()
    quantifiers = {node.left: node.op for node in formula.nodes if node.op in QUANTIFIERS}
    for number, node in enumerate(formula.nodes):
        if number in counts:
            operands, (low, high, _) = [copies[operand] for operand in node.operands], counts[number]
            copies.append(add_counted(builder, node.op, operands, low, high, quantifiers.get(number)))
        elif node.op in QUANTIFIERS and node.left in counts:
            copies.append(copies[node.left])
        else:
            copies.append(builder.copy_node(formula, node, copies))
    built = builder.build(copies[-1])
    return Formula(built.array, built.atoms, built.counted, built.length - formula.length)
