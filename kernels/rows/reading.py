"""A block of rows, read in one compiled call."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.kernels.compilation import Array, compiled, subroutine
from riata.kernels.names import add_name, new_names
from riata.kernels.rows import splitting
from riata.kernels.rows.fields import ABSENT, FORMULA, ID, MODEL, REFUSED, STATES, csv_fields, json_fields
from riata.kernels.rows.structures import (
    DIGIT_NAMES,
    LONGEST_DOCUMENT,
    Structures,
    read_digits,
    read_document,
    room_for_structures,
)
from riata.kernels.rows.tape import ARRAY, END, INTEGER, KIND, NEXT, NULL, NUMBER, OBJECT, START, STRING
from riata.kernels.rows.text import decode_utf8

_ZERO, _NINE = map(ord, "09")


class Rows(NamedTuple):
    """What `fields` and `structures` point at lies in `text`.

    `model_of` is -1 for a row that was refused or that names a file, and `path_of` for all but the latter.
    """

    text: Array
    fields: Array
    model_of: Array
    structures: Structures
    path_of: Array
    paths: list[str]


def read_rows(data: Array, spans: Array, delimiter: int, columns: Array, states: int) -> Rows:
    """`columns` has the field of each CSV column, or -1. `states` is for digit strings that give none."""
    sizes = spans[:, splitting.END] - spans[:, splitting.START]
    sizes = sizes[sizes <= LONGEST_DOCUMENT]
    text = np.empty(len(DIGIT_NAMES) + sizes.sum(), np.int32)
    text[: len(DIGIT_NAMES)] = [*DIGIT_NAMES.encode()]
    fields = np.full((len(spans), STATES + 1, END + 1), ABSENT, np.int64)
    numbers = np.full((2, len(spans)), -1, np.int64)
    room, used = room_for_structures(len(spans), len(text)), np.zeros(len(Structures._fields), np.int64)
    tape = np.empty((sizes.max(initial=0), NEXT + 1), np.int64)
    states = states if 1 <= states <= 10 else 0
    size, path_spans = _read(data, spans, delimiter, columns, states, text, tape, fields, numbers, room, used)
    paths = [text[start:end].tobytes().decode("utf-32-le") for start, end in path_spans.tolist()]
    *numeric, names, atoms = (array[:count].copy() for array, count in zip(room, used, strict=True))
    structures = Structures._make([*numeric, names.astype(np.int64), atoms.astype(np.int64)])
    return Rows(text[:size], fields, numbers[0], structures, numbers[1], paths)


@subroutine
def _is_digits(text: Array) -> bool:
    position = 0
    while position < len(text) and _ZERO <= text[position] <= _NINE:
        position += 1
    return position == len(text)


@subroutine
def _states(text: Array, field: Array, default: int) -> int:
    """The row's number of states, or -1 if that is no small number."""
    if field[KIND] == ABSENT or field[KIND] == NULL:
        return default
    digits = text[field[START] : field[END]]
    if field[KIND] != INTEGER or len(digits) > 2 or not _is_digits(digits):
        return -1
    return digits[-1] - _ZERO + (10 * (digits[0] - _ZERO) if len(digits) == 2 else 0)


@compiled
def _read(
    data: Array,
    spans: Array,
    delimiter: int,
    columns: Array,
    default_states: int,
    text: Array,
    tape: Array,
    fields: Array,
    numbers: Array,
    into: Structures,
    used: Array,
) -> tuple[int, Array]:
    """Returns how much of `text` is filled, and the span of each distinct path."""
    paths, path_spans = new_names(2 * len(spans), len(text)), np.empty((len(spans), 2), np.int64)
    end = len(DIGIT_NAMES)
    for row in range(len(spans)):
        line, own, start = data[spans[row, splitting.START] : spans[row, splitting.END]], fields[row], end
        size = decode_utf8(line, text[start:]) if len(line) <= LONGEST_DOCUMENT else -1
        if size < 0:
            continue
        end += size
        if delimiter == splitting.JSON_LINES:
            model = json_fields(text[:end], start, tape, own)
        else:
            model = csv_fields(text[:end], start, delimiter, columns, tape, own)
        if (
            model == REFUSED
            or own[FORMULA, KIND] != STRING
            or own[ID, KIND] == NUMBER
            or own[ID, KIND] >= ARRAY
        ):
            continue
        states, first, last = _states(text, own[STATES], default_states), own[MODEL, START], own[MODEL, END]
        if states < 0:
            continue
        if own[MODEL, KIND] == OBJECT:
            numbers[0, row] = read_document(text, tape, model, into, used)
        elif own[MODEL, KIND] == STRING and _is_digits(text[first:last]):
            numbers[0, row] = read_digits(text[first:last], states, into, used)
        elif own[MODEL, KIND] == STRING:
            path = numbers[1, row] = add_name(paths, text, first, last)
            path_spans[path, 0], path_spans[path, 1] = first, last
    return end, path_spans[: paths[3][0]]
