"""The digit string of Zhu, Wang and Fan (2019): three label bits a state, then two digits a transition."""

from __future__ import annotations

import re
from itertools import islice

import numpy as np

from riata.errors import InputError
from riata.models.kripke import Kripke
from riata.models.model import Reading
from riata.models.outline import Outline

ATOMS = ("p", "q", "r")
DEFAULT_STATES = 5
_DIGIT_NAMES = [str(digit) for digit in range(10)]


def read(text: str, reading: Reading) -> Kripke:
    labels, ends = decode(text, reading.states)
    table = np.reshape(labels, (-1, len(ATOMS)))
    return Kripke.from_edges(len(table), np.reshape(ends, (-1, 2)), [0], table, ATOMS)


def outline_digits(text: str, states: int | None) -> Outline | None:
    try:
        labels, edges = decode(text, states)
    except InputError:
        return None
    return Outline(_DIGIT_NAMES[: len(labels) // len(ATOMS)], ATOMS, bytes(labels), edges, [0])


def decode(text: str, states: int | None) -> tuple[list[bool], list[int]]:
    """The label bits state by state, and the source and target of each transition. Blanks are skipped."""
    states = DEFAULT_STATES if states is None else states
    if not 1 <= states <= 10:
        raise InputError(
            "a digit string has 1 to 10 states" + (f", not {states}" if abs(states) < 2**63 else ""),
            option="states",
        )
    digits = "".join(text.split())
    bits = len(ATOMS) * states

    def error(message: str, digit: int) -> InputError:
        found = next(islice(re.finditer(r"\S", text), digit, None), None)
        message += f"; if the model does not have {states} states, give their number"
        return InputError.at(message, text, found.start() if found else len(text.rstrip()), option="states")

    if wrong := re.search("[^01]", digits[:bits]):
        raise error(f"the first {bits} digits are labels, 0 or 1", wrong.start())
    if len(digits) < bits or (len(digits) - bits) % 2:
        raise error(f"{bits} label bits and two digits a transition are needed", len(digits))
    if wrong := re.compile(f"[^0-{states - 1}]").search(digits, bits):
        raise error(f"unknown state {wrong[0]}", wrong.start())
    return [bit == "1" for bit in digits[:bits]], list(map(int, digits[bits:]))
