"""A model's properties: choosing some by name, and checking several side by side."""

from __future__ import annotations

import queue
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from riata.errors import InputError
from riata.models.model import Property
from riata.models.notices import listing, nearest
from riata.results import Result
from riata.runtime.cores import Cores, sharing

STANDING = ("deadlock", "safety")
"""A network's own checks, which go by their kind. Their search may end long before the others' does."""
_WATCH_SECONDS = 0.1


def name_of(prop: Property) -> str | None:
    return prop.name or prop.alias or (prop.logic if prop.logic in STANDING else None)


def selected(properties: Sequence[Property], patterns: Iterable[str]) -> list[Property]:
    """Those that a pattern picks out by name, by number from one or as a glob, in their own order."""
    names, chosen = [name_of(prop) for prop in properties], set[int]()
    for pattern in patterns:
        matches = [n for n, name in enumerate(names) if pattern in (name, str(n + 1))]
        matches = matches or [n for n, prop in enumerate(properties) if pattern == prop.alias]
        matches = matches or [n for n, name in enumerate(names) if fnmatchcase(name or str(n + 1), pattern)]
        if not matches:
            known = [name for name in names if name]
            advice = f"the numbers are 1 to {len(names)}"
            if similar := nearest(pattern, known, 0.6):
                advice = f"did you mean {similar}?"
            elif known:
                advice += f", and the names {listing(known, len(known))}"
            raise InputError(f"no property matches {pattern!r}; {advice}")
        chosen.update(matches)
    return [properties[number] for number in sorted(chosen)]


def side_by_side(
    check: Callable[[int, threading.Event], Result], numbers: Sequence[int], cores: Cores, at_once: int
) -> Iterator[tuple[int, Result] | None]:
    """Yield each of the numbers with `check(number, cancel)` as it arrives, and None while waiting.

    An error ends all the checks, and so does closing the iterator.
    """
    waiting, count, cancel = deque(numbers), len(numbers), threading.Event()
    if min(at_once, count) <= 1:
        for number in waiting:
            with sharing(cores):
                result = check(number, cancel)
            yield number, result
        return
    reports: queue.SimpleQueue[tuple[int, Result | BaseException]] = queue.SimpleQueue()

    def work() -> None:
        with sharing(cores), suppress(IndexError):
            while not cancel.is_set():
                number = waiting.popleft()
                try:
                    reports.put((number, check(number, cancel)))
                except BaseException as error:
                    reports.put((number, error))

    cores.properties = min(at_once, count)
    try:
        for _ in range(cores.properties):
            threading.Thread(target=work, daemon=True).start()
        while count:
            try:
                number, report = reports.get(timeout=_WATCH_SECONDS)
            except queue.Empty:
                yield None
                continue
            if isinstance(report, BaseException):
                raise report
            count -= 1
            cores.properties = min(at_once, count)
            yield number, report
    finally:
        cancel.set()
