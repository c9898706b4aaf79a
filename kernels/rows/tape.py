"""A JSON value as a tape: a row for each value and key, in the order of the text (Langdale and Lemire 2019).

Strings are unescaped where they stand. Besides all that is not JSON, this refuses surrogate escapes, very
long numbers and deep nesting.
"""

from __future__ import annotations

import numpy as np

from riata.kernels.compilation import Array, inlined, subroutine
from riata.kernels.rows.text import is_surrogate

KIND, START, END, SIZE, NEXT = range(5)
"""The columns of the tape. `SIZE` counts a container's keys and values, and `NEXT` is the row after them."""
STRING, INTEGER, NUMBER, NULL, BOOLEAN, ARRAY, OBJECT = range(7)
"""An `INTEGER` is spelled as Python would print it."""

_DEEPEST, _LONGEST_NUMBER, _LONGEST_INTEGER = 16, 40, 18
_STRIDE = 64
_QUOTE, _BACKSLASH, _SPACE, _TAB, _COMMA, _COLON, _SQUARE, _CURLY = map(ord, '"\\ \t,:[{')
_ZERO, _NINE, _MINUS, _PLUS, _POINT, _E, _U = map(ord, "09-+.eu")
_TO_CLOSING, _TO_LOWER_CASE = ord("]") - ord("["), 0x20
_UNESCAPED, _HEXADECIMAL = np.full((2, 128), -1)
_UNESCAPED[[*b'"\\/bfnrt']] = [*b'"\\/\b\f\n\r\t']
_HEXADECIMAL[[*b"0123456789abcdefABCDEF"]] = [*range(16), *range(10, 16)]


def word_table(*words: str) -> Array:
    """For `word_number`: a row of each word's size and characters."""
    return np.array([[len(word), *map(ord, word.ljust(max(map(len, words))))] for word in words])


_LITERALS = word_table("null", "true", "false")


@inlined
def word_number(text: Array, start: int, end: int, words: Array) -> int:
    """Which of the words `text[start:end]` is, or -1."""
    for word in range(len(words)):
        if words[word, 0] == end - start:
            matched = 0
            while matched < end - start and text[start + matched] == words[word, 1 + matched]:
                matched += 1
            if matched == end - start:
                return word
    return -1


@inlined
def _after_blanks(text: Array, position: int) -> int:
    while position < len(text) and (text[position] == _SPACE or text[position] == _TAB):
        position += 1
    return position


@subroutine
def _ends_plain_text(code: int) -> bool:
    return (code == _QUOTE) | (code == _BACKSLASH) | (code < _SPACE)


@inlined
def _plain_prefix(text: Array) -> int:
    """Most strings are short names, but most characters are in long formulas."""
    position = 0
    while position < len(text) and not _ends_plain_text(text[np.uint64(position)]):
        position += 1
        while position % _STRIDE == 0 and position + _STRIDE <= len(text):
            # With no early exit, this loop becomes a few vector instructions.
            window, found = text[position : position + _STRIDE], False
            for offset in range(len(window)):
                found |= _ends_plain_text(window[offset])
            if found:
                break
            position += _STRIDE
    return position


@subroutine
def _escape(text: Array, position: int) -> tuple[int, int]:
    """The character that the backslash at `position` stands for, or -1, and where its escape ends."""
    if position + 1 == len(text):
        return -1, position
    if text[position + 1] != _U or position + 6 > len(text):
        return _UNESCAPED[min(text[position + 1], 127)], position + 2
    code = 0
    for digit in range(position + 2, position + 6):
        code = code << 4 | _HEXADECIMAL[min(text[digit], 127)]
    return -1 if code < 0 or is_surrogate(code) else code, position + 6


@inlined
def _string(text: Array, start: int) -> tuple[int, int]:
    """Where the unescaped characters end, or -1, and the position after the closing quote."""
    end = position = start + _plain_prefix(text[start:])
    while position < len(text) and text[position] >= _SPACE:
        if text[position] == _QUOTE:
            return end, position + 1
        if text[position] == _BACKSLASH:
            text[end], position = _escape(text, position)
            if text[end] < 0:
                break
        else:
            text[end], position = text[position], position + 1
        end += 1
    return -1, position


@subroutine
def _after_digits(text: Array, start: int) -> int:
    """Past the end of the text if there is no digit."""
    end = start
    while end < len(text) and _ZERO <= text[end] <= _NINE:
        end += 1
    return end if end > start else len(text) + 1


@subroutine
def _number_or_literal(text: Array, start: int) -> tuple[int, int]:
    """Its kind, or -1, and its end."""
    if text[start] > _NINE:
        for end in range(start + 4, min(start + 5, len(text)) + 1):
            literal = word_number(text, start, end, _LITERALS)
            if literal >= 0:
                return BOOLEAN if literal else NULL, end
        return -1, start
    first = start + (text[start] == _MINUS)
    end = whole = _after_digits(text, first)
    if end < len(text) and text[end] == _POINT:
        end = _after_digits(text, end + 1)
    if end + 1 < len(text) and text[end] | _TO_LOWER_CASE == _E:
        end = _after_digits(text, end + 1 + (text[end + 1] == _MINUS or text[end + 1] == _PLUS))
    if end > min(len(text), start + _LONGEST_NUMBER) or (text[first] == _ZERO and whole > first + 1):
        return -1, start
    is_integer = end == whole <= start + _LONGEST_INTEGER and (first == start or text[first] != _ZERO)
    return INTEGER if is_integer else NUMBER, end


@subroutine
def read_tape(text: Array, position: int, tape: Array) -> bool:
    """Whether `text[position:]` is one value. The tape needs a row for each character."""
    count, depth, parent = 0, 0, -1
    while True:
        start = _after_blanks(text, position)
        if start == len(text):
            return False
        if text[start] == _QUOTE:
            kind, start = STRING, start + 1
            end, position = _string(text, start)
        elif parent >= 0 and tape[parent, KIND] == OBJECT and tape[parent, SIZE] % 2 == 0:
            return False
        elif text[start] == _SQUARE or text[start] == _CURLY:
            kind, end = ARRAY if text[start] == _SQUARE else OBJECT, start
            position = _after_blanks(text, start + 1)
        else:
            kind, end = _number_or_literal(text, start)
            position = end
        if kind < 0 or end < 0 or depth > _DEEPEST:
            return False
        tape[count, KIND], tape[count, START], tape[count, END] = kind, start, end
        tape[count, SIZE], tape[count, NEXT] = 0, count + 1
        if parent >= 0:
            tape[parent, SIZE] += 1
        count += 1
        if kind >= ARRAY:
            # While a container is open, `NEXT` holds its parent.
            tape[count - 1, NEXT], parent, depth = parent, count - 1, depth + 1
            if position == len(text) or text[position] != text[start] + _TO_CLOSING:
                continue
        while True:
            position = _after_blanks(text, position) + 1
            if parent < 0 or position > len(text):
                return parent < 0 and position > len(text)
            follows_key = tape[parent, KIND] == OBJECT and tape[parent, SIZE] % 2 == 1
            if text[position - 1] == (_COLON if follows_key else _COMMA):
                break
            if follows_key or text[position - 1] != text[tape[parent, START]] + _TO_CLOSING:
                return False
            closed, parent, depth = parent, tape[parent, NEXT], depth - 1
            tape[closed, NEXT] = count
