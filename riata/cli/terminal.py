"""What all commands share on a terminal: exit statuses, safe text, tables and progress."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

PROVED, REFUTED, BAD_INPUT, UNDECIDED = range(4)
INTERRUPTED = 130
UNREAD = 141
"""The reader of the output went away, as a shell reports it for SIGPIPE."""


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a name cannot steer the terminal."""
    if text.isprintable():
        return text
    return "".join(
        sign if sign.isprintable() else " " if sign.isspace() else ascii(sign)[1:-1] for sign in text
    )


def print_json(value: Any) -> None:
    print(json.dumps(value))


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Lines of left-aligned columns."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


@contextmanager
def logged_progress() -> Iterator[Callable[[str], None]]:
    """Long runs are often sent to a log, so off a terminal each report is a line."""
    with progress("starting") as report:
        yield report or (lambda text: print(printable(text), file=sys.stderr, flush=True))


@contextmanager
def progress(activity: str) -> Iterator[Callable[[str], None] | None]:
    """Show a spinner, and yield the function that changes its text. Off a terminal, yield None."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        task = display.add_task(activity, total=None)
        yield lambda text: display.update(task, description=printable(text))
