"""Formulas over a circuit's signals, in the grammar of those over a Kripke structure's labels."""

from __future__ import annotations

import re
from collections.abc import Mapping

from riata.errors import InputError
from riata.logic.formula import Formula
from riata.logic.parser import parse
from riata.logic.printer import format_atom
from riata.logic.words import words_of
from riata.models.notices import nearest

_BIT = re.compile(r'["“”](?:\\.|[^"“”\\])*+["“”]|(?<![\w.])((?:[\w.]++(?:\[\d+\])++)++[\w.]*+)')


def spelt(signal: str) -> str:
    """The name in a formula."""
    return signal if (found := _BIT.fullmatch(signal)) and found[1] else format_atom(signal)


def parse_over(signals: Mapping[str, int], text: str, logic: str, source: str = "formula") -> Formula:
    """Every atom is one of the signals. A bit such as `count[3]` needs no quotes."""
    counted = {word.start for word in words_of(text) if word.steps}

    def is_bit(found: re.Match[str]) -> bool:
        return bool(found[1]) and (found[1] in signals or found.start() not in counted)

    quoted = _BIT.sub(lambda found: f'"{found[1]}"' if is_bit(found) else found[0], text)
    try:
        formula = parse(quoted, signals, logic)
    except InputError as error:
        if error.line is None or error.column is None:
            raise
        offset = sum(len(line) + 1 for line in quoted.split("\n")[: error.line - 1]) + error.column - 1
        for found in _BIT.finditer(text):
            offset -= 2 * (is_bit(found) and found.end() < offset)
        raise InputError.at(error.message, text, offset, source) from None
    for atom in formula.atoms:
        if atom not in signals:
            similar = nearest(atom, list(signals), 0.5)
            advice = f"did you mean {similar!r}?" if similar else "unnamed ones are i0, l0, o0, b0 and so on"
            message = f"no signal, or more than one, is called {atom[:200]!r}; {advice}"
            raise InputError.at(message, text, max(text.find(atom), 0), source)
    return formula
