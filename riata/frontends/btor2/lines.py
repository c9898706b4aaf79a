"""The lines of a BTOR2 model or witness, as words whose faults can be pointed at."""

from __future__ import annotations

import re
from collections.abc import Iterator

from riata.errors import NOT_UTF8, InputError
from riata.runtime.deadline import polling

_COMMENT = re.compile(r"(?<!\S);|(?<=\d);")
_MOST_DIGITS = 18


class Line:
    __slots__ = ("number", "text", "words")

    def __init__(self, number: int, text: str) -> None:
        self.number, self.text = number, text
        self.words = (_COMMENT.split(text, 1)[0] if ";" in text else text).split()

    def error(self, place: int, message: str) -> InputError:
        """At the word in this place, or else where the words end."""
        spans = [word.span() for word in re.finditer(r"\S+", self.text)][: len(self.words)]
        offset = spans[place][0] if place < len(spans) else spans[-1][1]
        return InputError(message, None, self.number, offset + 1, self.text)

    def unexpected(self, place: int, wanted: str) -> InputError:
        if place >= len(self.words):
            return self.error(place, f"expected {wanted}, but the line ends")
        if "\0" in self.text or "\ufffd" in self.words[place]:
            return self.error(place, NOT_UTF8)
        return self.error(place, f"expected {wanted}, but found {self.words[place][:40]!r}")

    def word(self, place: int) -> str:
        """Empty past the end."""
        return self.words[place] if place < len(self.words) else ""

    def whole_number(self, place: int, wanted: str, prefix: str = "") -> int:
        digits = self.word(place).removeprefix(prefix)
        if not (digits.isascii() and digits.isdigit() and len(digits) <= _MOST_DIGITS):
            raise self.unexpected(place, wanted)
        return int(digits)


def lines_of(text: str) -> Iterator[Line]:
    """Those that are not blank or a comment."""
    lines = (Line(number, line.rstrip("\r")) for number, line in enumerate(polling(text.split("\n")), 1))
    return (line for line in lines if line.words)
