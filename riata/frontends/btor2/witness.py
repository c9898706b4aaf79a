"""BTOR2's witness format, `.wit`: the properties, and for each step the values that nothing else settles.

States and inputs go by their places in the file. `[*]` stands for all other cells of an array, as in btormc.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from riata.errors import InputError, LimitReached
from riata.frontends.btor2.lines import Line, lines_of
from riata.frontends.btor2.model import Btor2Model, Btor2Property
from riata.models.model import Property
from riata.results import Counterexample
from riata.system.transition_system import Variable

_LISTED_WHOLE = 256
"""Cells. btorsim finds two arrays equal only if their `[*]` are, or if it has all their cells."""
Frame = dict[int, dict[int | None, int]]
"""By variable: its value under None, or for an array that of each cell, and under None that of the others."""


class Witness(NamedTuple):
    properties: list[Btor2Property]
    frames: list[Frame]


def write(model: Btor2Model, prop: Property, counterexample: Counterexample) -> str:
    """A lasso ends before the state that repeats. A formula has no name here, so its trace has no header."""
    design, variables, lines = model.design, model.system.variables, []
    if isinstance(prop, Btor2Property):
        if prop.logic == "LTL" and counterexample.loop is None:
            raise LimitReached("a witness needs all states to repeat, and here some take too long to")
        lines += ["sat", prop.text]
    for time, step in enumerate(counterexample.steps):
        settled = design.next if time else design.initial
        for sign, numbers in (("#", design.states), ("@", design.inputs)):
            assignments = [
                f"{place} {value} {variables[number].name}{sign}{time}"
                for place, number in enumerate(numbers)
                if number not in settled
                for value in _values(variables[number], step.values or {})
            ]
            lines += [f"{sign}{time}", *assignments] if assignments or sign == "@" or not time else []
    return "\n".join([*lines, ".\n"])


def _values(variable: Variable, values: Mapping[str, Any]) -> Iterator[str]:
    """What is left open is zero. That spares most array inputs any line, on which btorsim would crash."""
    name = variable.name
    if not variable.type.shape:
        yield f"{values.get(name, 0):0{variable.type.width or 1}b}"
        return
    index_width, width = variable.type.shape
    indices = (key[len(name) + 1 : -1] for key in values if key.rpartition("[")[0] == name)
    cells = {int(index): values[f"{name}[{index}]"] for index in indices if index != "*"}
    default, is_small = values.get(f"{name}[*]", 0), 1 << index_width <= _LISTED_WHOLE
    if not variable.is_input or (default and not is_small):
        yield f"[*] {default:0{width}b}"
    for index in range(1 << index_width) if is_small else cells:
        if (element := cells.get(index, default)) or default or not variable.is_input:
            yield f"[{index:0{index_width}b}] {element:0{width}b}"


def read(text: str, model: Btor2Model) -> list[Witness]:
    lines, witnesses = lines_of(text), []
    for line in lines:
        if line.words == ["#0"]:
            raise line.error(
                0, "this trace names no bad state or justice property, so there is nothing to verify"
            )
        if line.words != ["sat"]:
            raise line.unexpected(0, "a line that says sat, and then the properties that are refuted")
        claims = _claims(next(lines, None) or _cut_off(text), model)
        witnesses.append(Witness(claims, _frames(lines, model) or _cut_off(text)))
    if not witnesses:
        raise InputError("the witness is empty")
    return witnesses


def _cut_off(text: str) -> Any:
    message = "the file is cut off: a witness ends with a line that has only a dot"
    raise InputError.at(message, text, len(text.rstrip()))


def _claims(line: Line, model: Btor2Model) -> list[Btor2Property]:
    written = {prop.text: prop for prop in model.written}
    for place, word in enumerate(line.words):
        if word not in written:
            raise line.unexpected(place, "a property of the model, such as b0 or j1")
    return [written[word] for word in line.words]


def _frames(lines: Iterator[Line], model: Btor2Model) -> list[Frame] | None:
    """None if there is no dot."""
    frames: list[Frame] = []
    sign, design = "@", model.design
    for line in lines:
        allowed = [f"@{len(frames) - 1}"] if sign == "#" else [f"#{len(frames)}", f"@{len(frames)}"]
        if line.words == ["."] and frames and sign == "@":
            return frames
        if line.words[0] in allowed:
            frames += [{}] * (sign == "@")
            sign = line.words[0][0]
        elif frames and line.words[0].isdigit():
            numbers, kind = (design.states, "states") if sign == "#" else (design.inputs, "inputs")
            if (place := line.whole_number(0, "a number")) >= len(numbers):
                raise line.error(0, f"the model has only {len(numbers):,} {kind}, numbered from 0")
            _assign(line, model.system.variables[numbers[place]], frames[-1].setdefault(numbers[place], {}))
        else:
            raise line.unexpected(0, " or ".join(allowed))
    return None


def _assign(line: Line, variable: Variable, cells: dict[int | None, int]) -> None:
    """As Pono does, a line may give an array one value for all cells without `[*]`."""
    index_width, width = variable.type.shape or (0, variable.type.width or 1)
    index, place = None, 1
    if index_width and line.word(1).startswith("["):
        if not re.fullmatch(rf"\[(\*|[01]{{{index_width}}})\]", line.word(1)):
            raise line.unexpected(1, f"an index of {index_width:,} bits in brackets")
        index, place = None if "*" in line.word(1) else int(line.word(1)[1:-1], 2), 2
    if not re.fullmatch(f"[01]{{{width}}}", digits := line.word(place)):
        raise line.unexpected(place, f"{width:,} bits for {variable.name}")
    if cells.setdefault(index, int(digits, 2)) != int(digits, 2):
        raise line.error(place, f"{variable.name} already has another value in this step")
