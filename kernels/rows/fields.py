"""The fields of one row, from a JSON object or from the cells of a CSV record."""

from __future__ import annotations

import numpy as np

from riata.kernels.compilation import Array, subroutine
from riata.kernels.rows.tape import (
    END,
    INTEGER,
    KIND,
    NEXT,
    OBJECT,
    SIZE,
    START,
    STRING,
    read_tape,
    word_number,
    word_table,
)

FIELD_NAMES = ("id", "model", "formula", "states")
ID, MODEL, FORMULA, STATES = range(4)
"""Each field has the `KIND`, `START` and `END` of a tape's row."""
ABSENT = -1
"""A kind of field."""
REFUSED = -1

_FIELD_WORDS = word_table(*FIELD_NAMES)
_MOST_KEYS = 64
_QUOTE, _SPACE, _CURLY, _LF, _CR = map(ord, '" {\n\r')
_IS_BLANK = np.array([chr(code).isspace() for code in range(ord("\u3000") + 2)])


@subroutine
def _repeats_a_key(text: Array, tape: Array, mapping: int) -> bool:
    """Or has too many to compare each with each."""
    if tape[mapping, SIZE] > 2 * _MOST_KEYS:
        return True
    key = mapping + 1
    while key < tape[mapping, NEXT]:
        size, earlier = tape[key, END] - tape[key, START], mapping + 1
        while earlier < key:
            if tape[earlier, END] - tape[earlier, START] == size:
                same = 0
                while same < size and text[tape[earlier, START] + same] == text[tape[key, START] + same]:
                    same += 1
                if same == size:
                    return True
            earlier = tape[earlier + 1, NEXT]
        key = tape[key + 1, NEXT]
    return False


@subroutine
def json_fields(text: Array, start: int, tape: Array, fields: Array) -> int:
    """Fill `fields` from `text[start:]`. Return the model's row on the tape, or `REFUSED`."""
    if not read_tape(text, start, tape) or tape[0, KIND] != OBJECT or _repeats_a_key(text, tape, 0):
        return REFUSED
    model, key = REFUSED, 1
    while key < tape[0, NEXT]:
        field, value = word_number(text, tape[key, START], tape[key, END], _FIELD_WORDS), key + 1
        if field >= 0:
            for column in range(END + 1):
                fields[field, column] = tape[value, column]
        key = tape[value, NEXT]
        if field == MODEL:
            model = value
        else:
            for inner in range(value, key):
                if tape[inner, KIND] == OBJECT and _repeats_a_key(text, tape, inner):
                    return REFUSED
    return model


@subroutine
def _cell(text: Array, start: int, delimiter: int) -> tuple[int, int]:
    """Unquote a cell where it stands. Return its end, or -1, and the position of its delimiter."""
    position = start
    if start == len(text) or text[start] != _QUOTE:
        while position < len(text) and text[position] != delimiter:
            position += 1
        return position, position
    end = start
    while position + 1 < len(text):
        position += 1
        if text[position] == _QUOTE:
            position += 1
            if position == len(text) or text[position] != _QUOTE:
                return end if position == len(text) or text[position] == delimiter else -1, position
        text[end] = text[position]
        end += 1
    return -1, position


@subroutine
def _is_blank(code: int) -> bool:
    return _IS_BLANK[min(code, len(_IS_BLANK) - 1)]


@subroutine
def csv_fields(text: Array, position: int, delimiter: int, columns: Array, tape: Array, fields: Array) -> int:
    """The same for a record on one line. `columns` has the field of each column, or -1."""
    record, unusual = text[position:], False
    for offset in range(len(record)):
        unusual |= (record[offset] == 0) | (record[offset] == _LF) | (record[offset] == _CR)
    column = 0
    while position <= len(text) and not unusual:
        start = position
        while start < len(text) and text[start] == _SPACE:
            start += 1
        end, position = _cell(text, start, delimiter)
        while start < end and _is_blank(text[start]):
            start += 1
        while start < end and _is_blank(text[end - 1]):
            end -= 1
        unusual = end < 0 or (start < end and column >= len(columns))
        if start < end and column < len(columns) and columns[column] >= 0:
            field = columns[column]
            fields[field, KIND] = INTEGER if field == STATES else STRING
            fields[field, START], fields[field, END] = start, end
        column, position = column + 1, position + 1
    if unusual or fields[MODEL, KIND] == ABSENT:
        return REFUSED
    if text[fields[MODEL, START]] == _CURLY:
        fields[MODEL, KIND] = OBJECT
        if not read_tape(text[: fields[MODEL, END]], fields[MODEL, START], tape):
            return REFUSED
    return 0
