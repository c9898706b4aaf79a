"""The errors that Riata raises on purpose. Positions are data, so every front end can point at them."""

from __future__ import annotations

from dataclasses import dataclass

NOT_UTF8 = "the file is not UTF-8 text; save it as UTF-8"
_EXCERPT_REACH = 40


class RiataError(Exception):
    """The root of Riata's errors. Its text is a complete message for the user."""


@dataclass(eq=False)
class InputError(RiataError):
    """A model, formula, file or option is wrong. Lines and columns count from one."""

    message: str
    source: str | None = None
    line: int | None = None
    column: int | None = None
    line_text: str | None = None
    option: str | None = None
    """The option at fault, such as `timeout` or `main`."""

    @classmethod
    def at(
        cls, message: str, text: str, offset: int, source: str | None = None, option: str | None = None
    ) -> InputError:
        """The error at character number `offset` of `text`."""
        start = text.rfind("\n", 0, offset) + 1
        line_text = text[start:].partition("\n")[0]
        return cls(message, source, text.count("\n", 0, offset) + 1, offset - start + 1, line_text, option)

    def __str__(self) -> str:
        parts = [self.source, self.line and f"line {self.line}", self.column and f"column {self.column}"]
        place = ", ".join(part for part in parts if part)
        return f"{place}: {self.message}" if place else self.message

    def excerpt(self) -> str | None:
        """The faulty stretch of text, with a caret under the fault."""
        if self.line_text is None or self.column is None:
            return None
        start = max(0, self.column - 1 - _EXCERPT_REACH)
        shown = self.line_text[start : self.column + _EXCERPT_REACH]
        shown = "".join(character if character.isprintable() else " " for character in shown)
        return f"{shown}\n{' ' * (self.column - 1 - start)}^"


class UnavailableError(RiataError):
    """The work needs a device or an optional package that this machine lacks."""


class LimitReached(RiataError):
    """A method gave up at a limit of time, memory or size. The verdict is unknown."""


class GpuMemoryError(LimitReached):
    """The GPU has no room for the work, which the CPU may still be able to do."""


class InternalError(RiataError):
    """One of Riata's checks on its own answers failed. No verdict is given, and nothing is retried."""

    def __str__(self) -> str:
        return f"{super().__str__()}; this is a fault in Riata, please report it"
