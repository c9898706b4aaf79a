"""Where the rows of a JSON Lines or CSV file begin and end. A line ends in LF, CR or both."""

from __future__ import annotations

import numpy as np

from riata.kernels.compilation import Array, compiled, subroutine

START, END, LINE, MAY_BE_BLANK = range(4)
"""The columns of a row's span, which leaves out its last line break."""

JSON_LINES = -1
"""In place of the delimiter of a CSV file."""

_LF, _CR, _SPACE, _QUOTE, _DELETE = map(ord, '\n\r "\x7f')
_BEFORE_CELL, _IN_CELL, _IN_QUOTES, _AFTER_QUOTE = range(4)
_STRIDE = 64


@subroutine
def _line_end(data: Array, position: int) -> int:
    while position + _STRIDE <= len(data):
        # With no early exit, this loop becomes a few vector instructions.
        window, least = data[position : position + _STRIDE], np.uint8(_SPACE)
        for offset in range(len(window)):
            least = min(least, window[offset])
        if least <= _CR:
            break
        position += _STRIDE
    while position < len(data) and data[position] != _LF and data[position] != _CR:
        position += 1
    return position


@subroutine
def _ends_in_quotes(line: Array, delimiter: int, starts_in_quotes: bool) -> bool:
    """Follows the strict reader of Python's `csv`, which drops the rest of a line after a stray quote."""
    state = _IN_QUOTES if starts_in_quotes else _BEFORE_CELL
    for position in range(len(line)):
        byte = line[position]
        if state == _IN_QUOTES:
            state = _AFTER_QUOTE if byte == _QUOTE else state
        elif byte == delimiter:
            state = _BEFORE_CELL
        elif byte == _QUOTE and state != _IN_CELL:
            state = _IN_QUOTES
        elif state == _AFTER_QUOTE:
            return False
        elif byte != _SPACE:
            state = _IN_CELL
    return state == _IN_QUOTES


@subroutine
def _may_be_blank(row: Array, delimiter: int) -> bool:
    for byte in row:  # noqa: SIM110, as Numba has no `all` of a generator
        if _SPACE < byte < _DELETE and byte != delimiter and byte != _QUOTE:
            return False
    return True


@compiled(allocates=False)
def split_rows(data: Array, is_last: bool, delimiter: int, line: int, spans: Array) -> tuple[int, int, int]:
    """Fill `spans` with the whole rows of `data`, which starts at `line`. Empty lines are left out.

    Returns the number of rows, and the position and line of what follows them.
    """
    count = start = position = breaks = 0
    is_quoted = False
    while start < len(data) and count < len(spans):
        end = _line_end(data, position)
        if not is_last and (end == len(data) or (end + 1 == len(data) and data[end] == _CR)):
            break
        is_quoted = delimiter != JSON_LINES and _ends_in_quotes(data[position:end], delimiter, is_quoted)
        is_pair = end + 1 < len(data) and data[end] == _CR and data[end + 1] == _LF
        position, breaks = min(end + 1 + is_pair, len(data)), breaks + 1
        if is_quoted and (position < len(data) or not is_last):
            continue
        if is_quoted:
            end = position
        if end > start:
            spans[count, START], spans[count, END], spans[count, LINE] = start, end, line
            spans[count, MAY_BE_BLANK] = _may_be_blank(data[start:end], delimiter)
            count += 1
        start, line, breaks = position, line + breaks, 0
    return count, start, line
