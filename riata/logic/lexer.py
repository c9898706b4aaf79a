"""Splits a formula's text into tokens. It is compiled, so that batches of long formulas can use it too.

A word is, in this order: a label of the model, a keyword, prefix operators run together with what
follows them (`GFp`), or an atom that labels nothing. Labels may therefore be spelled like operators;
where a word stands decides between the two.
"""

from __future__ import annotations

import numpy as np

from riata import limits
from riata.kernels.compilation import Array, allocating_subroutine, subroutine
from riata.kernels.names import add_name, find_name
from riata.kernels.operators import FIRST_BINARY, FIRST_UNARY, Op
from riata.logic.syntax import BLANK, CLOSE, OPEN, QUOTE, SPELLINGS, Fault

KIND, VALUE, START, END = range(4)
"""The columns of a token. An atom's value is its number among the names, an operator's its bound."""
SPLIT_WORD, BOUNDED_OPERATOR = 1, 2
"""Flags for what a formula has."""

_BOUND_LIMIT = limits.OPERATOR_BOUND
_ASCII = 128
_DEPENDS = -2
"""In place of a kind of token: what this character means depends on its surroundings."""
_BACKSLASH, _LESS, _EQUALS, _AT_MOST, _ZERO, _NINE, _SPACE = map(ord, "\\<=≤09 ")

# Rows of (kind, size, characters...), grouped by first character with the longest spelling first.
_ORDERED = sorted(
    ((spelling, kind) for kind, spellings in SPELLINGS.items() for spelling in spellings),
    key=lambda pair: (pair[0][0], -len(pair[0])),
)
_SPELLINGS = np.array(
    [[kind, len(text), *map(ord, text.ljust(6, "\0"))] for text, kind in _ORDERED], np.int32
)
_FIRST_ROW = np.searchsorted(_SPELLINGS[:, 2], np.arange(_ASCII + 1)).astype(np.int32)
_IN_WORD = np.array([chr(code).isalnum() or chr(code) in "_." for code in range(_ASCII)])


def _shortcut_tables() -> tuple[Array, Array]:
    """Tables for tokens of one character, which most are. The last index stands for all of non-ASCII."""
    alone = np.full(_ASCII + 1, -1, np.int32)
    may_continue = np.outer([*_IN_WORD, False], [*_IN_WORD, True])
    for spelling, kind in _ORDERED:
        if spelling.isascii() and len(spelling) == 1:
            alone[ord(spelling)] = _DEPENDS if kind in (Op.ALL_PATHS, Op.SOME_PATH) else kind
        elif spelling.isascii():
            may_continue[ord(spelling[0]), ord(spelling[1])] = True
    return alone, may_continue


_ALONE, _MAY_CONTINUE = _shortcut_tables()


@subroutine
def _spelling_at(text: Array, start: int, end: int) -> tuple[int, int]:
    """The kind and end of the longest spelling that `text[start:end]` begins with, or (-1, start)."""
    first = text[start]
    last_row = _FIRST_ROW[first + 1] if first < _ASCII else len(_SPELLINGS)
    for row in range(_FIRST_ROW[min(first, _ASCII)], last_row):
        size = _SPELLINGS[row, 1]
        matched = 0
        while matched < min(size, end - start) and text[start + matched] == _SPELLINGS[row, 2 + matched]:
            matched += 1
        if matched == size:
            return _SPELLINGS[row, 0], start + size
    return -1, start


@subroutine
def _word_end(text: Array, position: int) -> int:
    while position < len(text):
        if text[position] < _ASCII:
            if not _IN_WORD[text[position]]:
                break
        elif _spelling_at(text, position, len(text))[0] >= 0:
            break
        position += 1
    return position


@subroutine
def _skip_blanks(text: Array, position: int) -> int:
    while position < len(text) and _spelling_at(text, position, position + 1)[0] == BLANK:
        position += 1
    return position


@subroutine
def _prefix_operator(text: Array, position: int, quantifiers: bool) -> int:
    """The unary operator that this letter spells, or -1."""
    kind = _spelling_at(text, position, position + 1)[0]
    return kind if FIRST_UNARY <= kind < (FIRST_BINARY if quantifiers else Op.ALL_PATHS.value) else -1


@subroutine
def _operand_follows(text: Array, position: int, names: tuple, labels: int) -> bool:
    position = _skip_blanks(text, position)
    if position == len(text):
        return False
    kind, end = _spelling_at(text, position, len(text))
    word_end = _word_end(text, position)
    if word_end > end or 0 <= find_name(names, text, position, word_end) < labels:
        return True
    return kind < FIRST_BINARY or kind in (OPEN, QUOTE)


@subroutine
def _operand_word(text: Array, start: int, end: int, names: tuple, labels: int, quantifiers: bool) -> tuple:
    """The kind and end of the first token in a word that stands where an operand is due."""
    prefix = _prefix_operator(text, start, quantifiers)
    if 0 <= find_name(names, text, start, end) < labels:
        letter = start
        while letter < end and _prefix_operator(text, letter, quantifiers) >= 0:
            letter += 1
        if letter < end or not _operand_follows(text, end, names, labels):
            return Op.ATOM.value, end
    kind, keyword_end = _spelling_at(text, start, end)
    if keyword_end == end and (kind < FIRST_UNARY or kind >= FIRST_BINARY):
        return kind, end
    if prefix >= 0 and (end == start + 1 or not _ZERO <= text[start + 1] <= _NINE):
        return prefix, start + 1
    return Op.ATOM.value, end


@subroutine
def _operator_word(text: Array, start: int, end: int, names: tuple, labels: int, quantifiers: bool) -> tuple:
    """The same where an operator is due. `(p)UFq` is split, but `p Ready` is not read as `p R eady`."""
    kind, keyword_end = _spelling_at(text, start, end)
    if keyword_end == end:
        return kind, end
    if kind >= FIRST_BINARY and not 0 <= find_name(names, text, start, end) < labels:
        for rest in range(keyword_end, end + 1):
            if rest == end or 0 <= find_name(names, text, rest, end) < labels:
                return kind, keyword_end
            if _prefix_operator(text, rest, quantifiers) < 0:
                break
    return Op.ATOM.value, end


@allocating_subroutine
def _quoted_atom(text: Array, start: int, names: tuple) -> tuple[int, int]:
    """The number and end of the quoted name at `start`, or -1. A backslash protects the next character."""
    end = start + 1
    while end < len(text) and _spelling_at(text, end, end + 1)[0] != QUOTE:
        end += 2 if text[end] == _BACKSLASH else 1
    if end >= len(text):
        return -1, start
    name = np.empty(end - start, np.int32)
    size, position = 0, start + 1
    while position < end:
        position += text[position] == _BACKSLASH
        name[size] = text[position]
        size, position = size + 1, position + 1
    return add_name(names, name, 0, size), end + 1


@subroutine
def _bound_after(text: Array, position: int) -> tuple[int, int]:
    """The `k` of a `<=k` that follows, and its end. The bound is -1 if none does, and -2 if it is bad."""
    sign = _skip_blanks(text, position)
    if sign < len(text) and text[sign] == _AT_MOST:
        digits = _skip_blanks(text, sign + 1)
    elif sign + 1 < len(text) and text[sign] == _LESS and text[sign + 1] == _EQUALS:
        digits = _skip_blanks(text, sign + 2)
    else:
        return -1, position
    bound, end = 0, digits
    while end < len(text) and _ZERO <= text[end] <= _NINE and bound <= _BOUND_LIMIT:
        bound = 10 * bound + text[end] - _ZERO
        end += 1
    return (bound, end) if end > digits and bound <= _BOUND_LIMIT else (-2, digits)


@allocating_subroutine
def _single_characters(names: tuple, labels: int) -> tuple[Array, Array]:
    """The kind and value of each character when it stands alone. A negative kind needs a closer look."""
    characters, ends, _, _ = names
    alone, atom_of = np.empty(_ASCII + 1, np.int32), np.zeros(_ASCII + 1, np.int32)
    for code in range(_ASCII + 1):
        alone[code] = _ALONE[code]
    for label in range(labels):
        if ends[label + 1] == ends[label] + 1 and _IN_WORD[min(characters[ends[label]], _ASCII - 1)]:
            code = characters[ends[label]]
            alone[code], atom_of[code] = Op.ATOM.value if _ALONE[code] == -1 else _DEPENDS, label
    return alone, atom_of


@subroutine
def _scan_single_characters(text: Array, start: int, tables: tuple, tokens: Array, count: int) -> tuple:
    """Take blanks and tokens of one character, with no branch on which it is. Return the end and the count.

    Unsigned indices spare Numba's test for negative ones.
    """
    alone, atom_of = tables
    row, position, following = np.uint64(count), start, np.uint64(min(text[start], _ASCII))
    while position + 1 < len(text):
        first, following = following, np.uint64(min(text[np.uint64(position + 1)], _ASCII))
        kind = alone[first]
        if _MAY_CONTINUE[first, following] or not 0 <= kind <= BLANK:
            break
        tokens[row, KIND], tokens[row, VALUE] = kind, atom_of[first]
        tokens[row, START], tokens[row, END] = position, position + 1
        row, position = row + np.uint64(kind != BLANK), position + 1
    last = np.int64(row) - 1
    if last >= count and tokens[last, KIND] in (Op.EVENTUALLY.value, Op.ALWAYS.value, Op.UNTIL.value):
        return np.int64(tokens[last, START]), last  # a bound may follow
    return position, last + 1


@allocating_subroutine
def scan(text: Array, names: tuple, labels: int, quantifiers: bool, tokens: Array) -> tuple:
    """Fill `tokens` and return their count, a `Fault`, its position, and the flags of what was met.

    The first `labels` of the `names` are the model's labels; other atoms are added after them.
    """
    alone, atom_of = _single_characters(names, labels)
    count = start = word_end = met = 0
    while start < len(text):
        if start >= word_end:
            start, count = _scan_single_characters(text, start, (alone, atom_of), tokens, count)
        else:
            met |= SPLIT_WORD
        operand_due = count == 0 or FIRST_UNARY <= tokens[count - 1, KIND] < CLOSE
        first, end = min(text[start], _ASCII), start + 1
        following = min(text[end], _ASCII) if end < len(text) else _SPACE
        kind = _DEPENDS if _MAY_CONTINUE[first, following] else alone[first]
        value = atom_of[first]
        if kind < 0 or start < word_end:
            word_end = word_end if start < word_end else _word_end(text, start)
            if word_end == start:
                kind, end = _spelling_at(text, start, len(text))
            elif operand_due:
                kind, end = _operand_word(text, start, word_end, names, labels, quantifiers)
            else:
                kind, end = _operator_word(text, start, word_end, names, labels, quantifiers)
            value = add_name(names, text, start, end) if kind == Op.ATOM.value else 0
        if kind == BLANK:
            start = end
            continue
        if kind == QUOTE:
            kind = Op.ATOM.value
            value, end = _quoted_atom(text, start, names)
            if value < 0:
                return count, Fault.OPEN_QUOTE.value, start, met
        elif kind in (Op.EVENTUALLY.value, Op.ALWAYS.value, Op.UNTIL.value):
            bound, end = _bound_after(text, end)
            if bound == -2:
                return count, Fault.BAD_BOUND.value, end, met
            if bound >= 0:
                value, met = bound, met | BOUNDED_OPERATOR
                if kind == Op.UNTIL.value:
                    kind = Op.BOUNDED_UNTIL.value
                else:
                    kind = Op.BOUNDED_ALWAYS.value if kind == Op.ALWAYS.value else Op.BOUNDED_EVENTUALLY.value
        elif kind < 0 or kind > CLOSE or (not quantifiers and Op.ALL_PATHS.value <= kind < FIRST_BINARY):
            return count, Fault.STRAY_CHARACTER.value, start, met
        tokens[count, KIND], tokens[count, VALUE] = kind, value
        tokens[count, START], tokens[count, END] = start, end
        count, start = count + 1, end
    return count, Fault.NONE.value, 0, met
