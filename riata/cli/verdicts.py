"""Collects the verdicts of `riata check`, and prints each as it arrives."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from riata import api
from riata.cli.report import describe
from riata.cli.terminal import progress
from riata.models.model import Model, Property
from riata.options import Options
from riata.portfolio.checking import with_question
from riata.results import Result

_ORDER_SECONDS = 0.5
"""A verdict waits so long for earlier ones, so that quick properties print in the order of the file."""


class Verdicts:
    def __init__(self, model: Model, properties: Sequence[Property], spent: float, options: Options) -> None:
        self._spent = spent
        self._model, self._properties, self._options = model, properties, options
        self._found: dict[int, Result] = {}
        self._unprinted: dict[int, float] = {}
        """When each verdict that waits arrived."""
        self._first_open = 0
        self._report: Callable[[str], None] | None = None

    @property
    def results(self) -> list[Result]:
        """One for each property, in order. One that is unfinished is unknown."""
        cut_short = Result.unknown(self._options.engine, "the check was interrupted")
        return [
            self._found.get(number) or with_question(cut_short, self._model, prop)
            for number, prop in enumerate(self._properties)
        ]

    @property
    def unfinished(self) -> set[int]:
        return set(range(len(self._properties))) - self._found.keys()

    def collect(self, printing: bool) -> None:
        """Whatever ends it, the verdicts so far are kept and printed."""
        options = replace(self._options, progress=self._show)
        try:
            with closing(api.check_each(self._model, self._properties, options, self._spent)) as arrivals:
                while len(self._found) < len(self._properties):
                    self._wait(arrivals)
                    self._print(self._due(), printing)
        finally:
            self._print(sorted(self._unprinted), printing)

    def _show(self, activity: str) -> None:
        if report := self._report:
            report(activity)

    def _wait(self, arrivals: Iterator[tuple[int, Result] | None]) -> None:
        """Show a spinner until there is something to print."""
        with progress(f"{len(self._found)} of {len(self._properties)} properties checked") as self._report:
            for arrival in arrivals:
                if arrival:
                    number, result = arrival
                    self._found[number] = result
                    self._unprinted[number] = time.monotonic()
                if self._due():
                    break
        self._report = None

    def _due(self) -> list[int]:
        while self._first_open in self._found:
            self._first_open += 1
        waited = [number for number, at in self._unprinted.items() if time.monotonic() - at > _ORDER_SECONDS]
        return sorted(number for number in self._unprinted if number <= max([self._first_open, *waited]))

    def _print(self, numbers: list[int], printing: bool) -> None:
        for number in numbers:
            del self._unprinted[number]
            if printing:
                print("\n".join(describe(self._found[number])), flush=True)
