"""The digit string of Zhu, Wang and Fan (2019): three label bits a state, then two digits a transition."""

from __future__ import annotations

import re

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
    """The label bits state by state, and the source and target of each transition."""
    states = DEFAULT_STATES if states is None else states
    if not 1 <= states <= 10:
        raise InputError(
            "a digit string has 1 to 10 states" + (f", not {states}" if abs(states) < 2**63 else ""),
            option="states",
        )
    text = text.strip()
    bits = len(ATOMS) * states

    def error(message: str, place: int) -> InputError:
        message += f"; if the model does not have {states} states, give their number"
        return InputError.at(message, text, place, option="states")

    # Skipping blanks would read a list of strings as one model.
    if blank := re.search(r"\s", text):
        raise InputError.at(
            "a model is one digit string, with no blank or line end in it", text, blank.start()
        )
    if wrong := re.search("[^01]", text[:bits]):
        raise error(f"the first {bits} digits are labels, 0 or 1", wrong.start())
    if len(text) < bits or (len(text) - bits) % 2:
        raise error(f"{bits} label bits and two digits a transition are needed", len(text))
    if wrong := re.compile(f"[^0-{states - 1}]").search(text, bits):
        raise error(f"unknown state {wrong[0]}", wrong.start())
    return [bit == "1" for bit in text[:bits]], list(map(int, text[bits:]))
