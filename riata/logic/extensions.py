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
from riata.logic.formula import QUANTIFIERS, TEMPORAL, Formula, FormulaBuilder, Op
from riata.logic.intervals import FROM_NOW, SINGLE_STEPS, add_counted
from riata.logic.syntax import PAST_SPELLINGS, SOURCE
from riata.logic.words import Word, words_of

_PAST = {letter: op for op, letter in PAST_SPELLINGS.items()}
_STAND_INS = {letter: "U" if op >= Op.SINCE else "X" for letter, op in _PAST.items()}
_OPERATORS = re.compile(r"[ST]|[XFGYZOHAE]+")
_COMPARISON = re.compile(r"([<>]=?|[=≤≥])\s*(\d+)")
_INTERVAL = re.compile(r"\[\s*+(\d*+)\s*+(?:(\.\.|[,:]|to)\s*+(\d++|\$|inf|))?\s*+!?\s*+\]")


class Count(NamedTuple):
    low: int
    high: int | None
    position: int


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
        if word.count:
            counts[word.start + len(word.text)] = count = _count(word, text)
            characters[count.position : count.position + len(word.count)] = " " * len(word.count)
            if (steps := steps + count.low) > limits.OPERATOR_BOUND:
                message = f"the lower bounds add up to more than the limit of {limits.OPERATOR_BOUND:,} steps"
                raise InputError.at(message, text, count.position, SOURCE)
    return Extensions("".join(characters), past, counts)


def _count(word: Word, text: str) -> Count:
    def fault(message: str) -> InputError:
        return InputError.at(message, text, word.count_start, SOURCE)

    def number(digits: str) -> int:
        if len(digits) > 20 or int(digits) > limits.OPERATOR_BOUND:
            message = f"a bound is a whole number from 0 to {limits.OPERATOR_BOUND:,}"
            raise InputError.at(message, text, word.count_start + word.count.index(digits), SOURCE)
        return int(digits)

    low, high = 0, None
    if found := _COMPARISON.fullmatch(word.count):
        sign, bound = found[1], number(found[2])
        low = 0 if sign[0] in "<≤" else bound + (sign == ">")
        high = None if sign[0] in ">≥" else bound - (sign == "<")
    elif not (found := _INTERVAL.fullmatch(word.count)):
        raise fault("a count is made of whole numbers from 0, as in X[3], F[2..5], F[2..] or F>=2")
    elif not found[2]:
        low = high = number(found[1] or "1")  # Spot's `X[!]` is `X`
    else:
        low, high = number(found[1] or "0"), number(found[3]) if found[3].isdigit() else None
    if high is not None and high < low:
        raise fault(f"there is no step in {word.count}")
    return Count(low, high, word.count_start)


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
            _require_fit(op, count, text[end - 1], text)
            counts[number] = count
    formula = Formula(array, formula.atoms)
    return _with_counts(formula, counts) if counts else formula


def _require_fit(op: Op, count: Count, sign: str, text: str) -> None:
    if op in SINGLE_STEPS and count.low != count.high:
        some, every = "FG" if op is Op.NEXT else "OH"
        message = f"{sign} takes one number, as in {sign}[3]; {some}[2..3] is some step, {every}[2..3] each"
    elif op in FROM_NOW and count.low:
        message = f"{sign} takes an upper bound only, as in a {sign}<=3 b"
    else:
        return
    raise InputError.at(message, text, count.position, SOURCE)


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
