"""Which words are atoms, in formulas that have no model whose labels would tell.

`GFp` is `G F p`, but `Grant` is hardly `G rant`. A word is split where the rest of it is an atom elsewhere
or cannot be the end of a name, and a choice that could go either way gets a warning.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import starmap
from typing import NamedTuple

from riata.logic.syntax import KEYWORDS
from riata.logic.words import PAST_PREFIX, QUOTED, Word, words_of

_PREFIX = re.compile(r"[XFG]{1,1000}")
_SHORT_NAME = re.compile(r"[a-z](?:\d[\w.]*|_[\w.]+)?")
_JOINED = re.compile(r"([a-z]\d*)([UWRMST])([a-z]\d*)")
_INDEX = re.compile(r"\[\s*+(\d++)\s*+\]")
_ENGLISH = {"Go", "Hi", "Hz", "Of", "Ok", "On"}
_CONSTANTS = {"true", "false", "True", "False", "TRUE", "FALSE"}
_MOST_WARNINGS = 10

_BLACK_WORDS = {"NOT": "!", "AND": "&", "OR": "|", "THEN": "->", "IFF": "<->", "wX": "X"}
_BLACK = re.compile(
    rf"{QUOTED}|\{{((?:\\.|[^\\}}])*+)\}}?|(?<![\w.])({'|'.join(_BLACK_WORDS)})(?![\w.])", re.DOTALL
)
_STRUCTURE = re.compile(rf"{QUOTED}|([()]|&|\||<?[-=]>|(?<![\w.])[URVWMST](?![\w.]))", re.DOTALL)


class Vocabulary(NamedTuple):
    """The words that are read whole, and warnings about those that could be read another way."""

    atoms: tuple[str, ...]
    warnings: tuple[str, ...]


def vocabulary_of(texts: Iterable[str], whole_words: bool = False) -> Vocabulary:
    """One reading of the words of all these formulas. With `whole_words`, as in BLACK, none is split."""
    texts = [from_black(text) if whole_words else text for text in texts]
    words = [(word, text) for text in texts for word in words_of(text)]
    found = {word.text for word, _ in words if not word.operand_follows}
    letters = {word for word in found if len(word) == 1 and word.isupper()}
    # A lone `F` has lost its operand, unless atoms are capital letters here, as in `G(R -> F G)`.
    atoms = found - KEYWORDS | (letters if letters - {"X", "F", "G", "U"} else set())
    if whole_words:
        return Vocabulary(tuple(sorted(atoms)), tuple(filter(None, map(_grouping_warning, texts))))
    quoted = {name[1:-1] for text in texts for name in re.findall(QUOTED, text)}
    known = quoted - KEYWORDS
    warnings = list(dict.fromkeys(filter(None, starmap(_index_warning, words))))
    for word in sorted(atoms, key=lambda word: (len(word), word)):
        atom, warning = _reading(word, known)
        known.add(atom)
        warnings += [warning] if warning else []
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = [f"{len(warnings) - _MOST_WARNINGS:,} more words can be read in two ways"]
    return Vocabulary(tuple(sorted(known - _CONSTANTS)), tuple(warnings))


def _reading(word: str, known: set[str]) -> tuple[str, str | None]:
    """The atom at the end of the word, and a warning if there is doubt. `known` has the shorter atoms."""
    if word in known or len(word) == 1:
        return word, None
    if past := PAST_PREFIX.match(word):  # with a model too, `Hp` is an atom
        rest = word[past.end() :]
        if rest in known or (len(rest) == 1 and rest.islower() and word not in _ENGLISH):
            return word, _kept_whole(word, past.end())
    if joined := _JOINED.fullmatch(word):
        return word, _one_atom(word, " ".join(joined.groups()))
    if not (prefix := _PREFIX.match(word)):
        return word, None
    for cut in range(1, prefix.end() + 1):
        if word[cut:] in _CONSTANTS:
            return word[cut:], None
        if word[cut:] in known and not word[cut].isdigit():
            is_plain = _SHORT_NAME.fullmatch(word, cut) or (cut > 1 and word[cut].islower())
            return word[cut:], None if is_plain else _split(word, cut)
    cut, rest = prefix.end(), word[prefix.end() :]
    is_idiom = prefix[0] in ("GF", "FG")
    if not rest[:1].isalpha():
        return word, None if rest else f"{word!r} is read as one atom, since no operand follows it"
    if _SHORT_NAME.fullmatch(rest) and word not in _ENGLISH:
        return rest, None
    if (cut > 1 and rest[0].islower()) or (is_idiom and not rest.isupper()):  # `FGrant` may be `F Grant`
        return rest, _split(word, cut)
    return word, _kept_whole(word, cut) if is_idiom or rest[0].islower() else None


def _split(word: str, cut: int) -> str:
    return f'{word!r} is read as {" ".join(word[:cut])} {word[cut:]}; for one atom, write "{word}"'


def _kept_whole(word: str, cut: int) -> str:
    return _one_atom(word, " ".join([*word[:cut], word[cut:]]))


def _one_atom(word: str, other: str) -> str:
    return f'{word!r} is read as one atom, and not as {other}; a blank, or quotes as in "{word}", settles it'


def _index_warning(word: Word, text: str) -> str | None:
    """`X[0]` with no operand is `X false`, but its author had a bit of X in mind, or lost the operand."""
    if word.steps or word.steps_start < 0 or not (index := _INDEX.match(text, word.steps_start)):
        return None
    written, operand = word.text + index[0], {"0": "false", "1": "true"}.get(index[1], f'"{index[1]}"')
    return (
        f'{written!r} has no operand, and is read as {word.text} {operand}; for one atom, write "{written}"'
    )


def from_black(text: str) -> str:
    """The text with BLACK's `{raw atoms}`, `AND` and the like respelled in the same columns."""

    def usual(found: re.Match[str]) -> str:
        if found[2]:
            return _BLACK_WORDS[found[2]].rjust(len(found[2]))
        if found[1] is None or found.end(1) == found.end():
            return found[0]
        return '"' + re.sub(r'(\\.)|["“”]', lambda inner: inner[1] or "\\" + inner[0], found[1]) + '"'

    return _BLACK.sub(usual, text)


def _grouping_warning(text: str) -> str | None:
    """BLACK binds `->` tighter than `&`, and groups every operator to the left."""
    levels: list[list[str]] = [[]]
    for sign in _STRUCTURE.findall(text):
        if sign == "(":
            levels.append([])
        elif sign == ")":
            del levels[max(len(levels) - 1, 1) :]
        elif sign:
            kind = "U" if sign.isalpha() else "->" if sign.endswith(">") else "&"
            if {"U": "U" in levels[-1], "->": {"&", "->"} & {*levels[-1]}, "&": "->" in levels[-1]}[kind]:
                return (
                    f"brackets are missing around {sign}, where BLACK groups otherwise: here a & b -> c is "
                    "(a & b) -> c, and chains of -> or U group to the right"
                )
            levels[-1] = [*{*levels[-1], kind}]
    return None
