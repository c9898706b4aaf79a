"""Runs several tools on the same problems, from start to exit, and keeps each result in a CSV file."""

import csv
import json
import os
import queue
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")
_COLUMNS = ["part", "problem", "tool", "limit", "seconds", "verdicts", "engines"]


class Problem(NamedTuple):
    name: str
    """As `set/name`. Problems with one name have the same verdicts, whatever their formats."""
    path: Path
    flags: tuple[str, ...] = ()
    expected: list[bool] | None = None


class Attempt(NamedTuple):
    seconds: float
    verdicts: list[bool] | None
    """Of all the problem's properties, in an order that its tools share. None if it was not finished."""
    engines: str = ""


class Tool(NamedTuple):
    run: Callable[[Problem, float], Attempt]
    on_one_core: bool = False
    """Such runs go side by side, each pinned to a core of its own. Any other has the machine to itself."""


Attempts = dict[str, dict[str, Attempt]]
"""By tool, then by problem."""


class Results:
    """A file with a row for each attempt, written as soon as that ends."""

    def __init__(self, path: Path, *, resume: bool) -> None:
        self._path, self._lock = path, threading.Lock()
        self._attempts: dict[tuple[str, str, str, float], Attempt] = {}
        self._verdicts: dict[str, dict[str, list[bool]]] = defaultdict(dict)
        if resume and path.exists():
            with path.open(newline="", encoding="utf-8") as file:
                for part, name, tool, limit, seconds, verdicts, engines in list(csv.reader(file))[1:]:
                    self._note(
                        part, name, tool, float(limit), Attempt(float(seconds), json.loads(verdicts), engines)
                    )
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._write(_COLUMNS, "w")

    def get(self, part: str, problem: Problem, tool: str, limit: float) -> Attempt | None:
        return self._attempts.get((part, problem.name, tool, limit))

    def add(self, part: str, problem: Problem, tool: str, limit: float, attempt: Attempt) -> None:
        """Stops the program if the verdicts differ from any that are known."""
        with self._lock:
            seconds, verdicts, engines = attempt
            self._write(
                [part, problem.name, tool, limit, f"{seconds:.3f}", json.dumps(verdicts), engines], "a"
            )
            if problem.expected is not None:
                self._verdicts[problem.name]["the known answer"] = problem.expected
            self._note(part, problem.name, tool, limit, attempt)

    def is_confirmed(self, problem: Problem) -> bool:
        """Whether it has verdicts from two sources."""
        return len(self._verdicts[problem.name]) > 1

    def _note(self, part: str, name: str, tool: str, limit: float, attempt: Attempt) -> None:
        self._attempts[part, name, tool, limit] = attempt
        if attempt.verdicts is not None:
            found = self._verdicts[name]
            if any(verdicts != attempt.verdicts for verdicts in found.values()):
                raise SystemExit(
                    f"the tools disagree on {name}: {tool} says {attempt.verdicts}, against {found}"
                )
            found[f"{tool} in {part}"] = attempt.verdicts

    def _write(self, row: Sequence[object], mode: str) -> None:
        with self._path.open(mode, newline="", encoding="utf-8") as file:
            csv.writer(file).writerow(row)


def measure(
    part: str, problems: Sequence[Problem], tools: Mapping[str, Tool], seconds: float, results: Results
) -> Attempts:
    """Attempts that `results` has already are not made again."""

    def attempt(problem: Problem, name: str) -> Attempt:
        if not (made := results.get(part, problem, name, seconds)):
            results.add(part, problem, name, seconds, made := tools[name].run(problem, seconds))
        return made

    pairs = [(problem, name) for problem in problems for name in tools]
    on_own_cores([partial(attempt, problem, name) for problem, name in pairs if tools[name].on_one_core])
    attempts: Attempts = {name: {} for name in tools}
    for problem, name in pairs:
        attempts[name][problem.name] = attempt(problem, name)
    return attempts


def on_own_cores(jobs: Sequence[Callable[[], T]]) -> list[T]:
    """Each job, with the programs that it starts, has one core. Without pinning they run in turn."""
    if not hasattr(os, "sched_setaffinity"):
        return [job() for job in jobs]
    cores: queue.SimpleQueue[int] = queue.SimpleQueue()
    for core in os.sched_getaffinity(0):
        cores.put(core)
    with ThreadPoolExecutor(
        cores.qsize(), initializer=lambda: os.sched_setaffinity(0, {cores.get()})
    ) as pool:
        return list(pool.map(lambda job: job(), jobs))


def sample(problems: Sequence[T], size: int | None) -> list[T]:
    """So many, evenly spaced."""
    size = min(size or len(problems), len(problems))
    return [problems[place * len(problems) // size] for place in range(size)]
