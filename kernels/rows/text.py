"""Text as an array of code points: from UTF-8, and to the JSON that msgspec would write.

The `put` functions return the position after their output. What does not fit is only counted, so that the
caller can come again with enough room.
"""

from __future__ import annotations

import numpy as np

from riata.kernels.compilation import Array, inlined, subroutine

_QUOTE, _BACKSLASH, _SPACE, _ZERO, _U = map(ord, '"\\ 0u')
_LEAST_OF_SIZE = np.array([0, 0x80, 0x800, 0x10000])
"""For each number of continuation bytes, the first code point that needs them."""
_HEXADECIMAL = np.array([*b"0123456789abcdef"])
_ESCAPE_LETTERS = np.zeros(128, np.int64)
_ESCAPE_LETTERS[[*b'"\\\b\f\n\r\t']] = [*b'"\\bfnrt']


@subroutine
def is_surrogate(code: int) -> bool:
    return 0xD800 <= code <= 0xDFFF


@subroutine
def decode_utf8(data: Array, text: Array) -> int:
    """The number of code points put into `text`, or -1 if `data` is not UTF-8."""
    union = 0
    for position in range(len(data)):
        text[position] = data[position]
        union |= data[position]
    if union < 0x80:
        return len(data)
    size = position = 0
    while position < len(data):
        code = int(np.int64(data[position]))
        more = int(code >= 0xC0) + int(code >= 0xE0) + int(code >= 0xF0)
        if 0x80 <= code < 0xC0 or code >= 0xF8 or position + more >= len(data):
            return -1
        code &= 0x3F >> more if more else 0x7F
        for following in range(position + 1, position + 1 + more):
            if data[following] & 0xC0 != 0x80:
                return -1
            code = code << 6 | data[following] & 0x3F
        if not _LEAST_OF_SIZE[more] <= code <= 0x10FFFF or is_surrogate(code):
            return -1
        text[size] = code
        size, position = size + 1, position + 1 + more
    return size


@subroutine
def put_byte(out: Array, at: int, byte: int) -> int:
    if at < len(out):
        out[at] = byte
    return at + 1


@inlined
def put_bytes(out: Array, at: int, source: Array) -> int:
    if at + len(source) <= len(out):
        target = out[at:]
        for position in range(len(source)):
            target[position] = source[position]
    return at + len(source)


@subroutine
def put_natural(out: Array, at: int, number: int) -> int:
    power = 1
    while power <= number // 10:
        power *= 10
    while power:
        at, power = put_byte(out, at, _ZERO + number // power % 10), power // 10
    return at


@subroutine
def _put_character(out: Array, at: int, code: int) -> int:
    if code < 0x80 and _ESCAPE_LETTERS[code]:
        return put_byte(out, put_byte(out, at, _BACKSLASH), _ESCAPE_LETTERS[code])
    if code < _SPACE or is_surrogate(code):
        at = put_byte(out, put_byte(out, at, _BACKSLASH), _U)
        for shift in range(12, -1, -4):
            at = put_byte(out, at, _HEXADECIMAL[code >> shift & 15])
        return at
    more = int(code >= 0x80) + int(code >= 0x800) + int(code >= 0x10000)
    at = put_byte(out, at, 0xFF80 >> more & 0xFF | code >> 6 * more if more else code)
    for shift in range(6 * more - 6, -1, -6):
        at = put_byte(out, at, 0x80 | code >> shift & 0x3F)
    return at


@subroutine
def put_string(out: Array, at: int, text: Array) -> int:
    special = False
    for position in range(len(text)):
        code = text[position]
        special |= (code < _SPACE) | (code >= 0x80) | (code == _QUOTE) | (code == _BACKSLASH)
    at = put_byte(out, at, _QUOTE)
    if special:
        for position in range(len(text)):
            at = _put_character(out, at, text[position])
    else:
        at = put_bytes(out, at, text)
    return put_byte(out, at, _QUOTE)
