"""Searches one family for hard problems, among its generated variants or the mutants of its hard problems.

Each choice follows from the rows labelled so far, so a search goes on where another run left it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from random import Random

from riata.errors import LimitReached
from riata.learners.hard_data.labelled_rows import LabelledRows, Row, is_decided
from riata.learners.hard_data.mutants import mutant
from riata.learners.hard_data.programs.catalogue import DESIGNS
from riata.learners.hard_data.programs.writing import Variant
from riata.learners.tasks import Task
from riata.learners.timing import PORTFOLIO
from riata.runtime.deadline import Deadline

_QUICK, _COMFORTABLE, _SLOW, _GIVEN_UP = 0.4, 1.5, 4.0, 8.0
"""Seconds of the portfolio. Timing the engines costs several times as much, so slow problems are dear."""
_SPARE_TRIES, _TRIES_FOR_EACH = 6, 3
_COST_OF_UNDECIDED = 3
"""In tries."""
_DRAWS = 8
"""Of a problem that is not there yet."""
_FIRST_LEVEL, _LAST_LEVEL = 4, 9
_LARGEST_GROWTH = 64


def generate(rows: LabelledRows, family: str, goal: int, seed: int, timeout: float) -> None:
    """Tries for the family's hard problem number `goal`. The verdicts take turns."""
    design, holds = DESIGNS[family], goal % 2 == 1
    while _goes_on(tried := _made(rows, "generated", family), holds, goal):
        own = [task for task in tried if task.row["aim"] == holds]
        rng = Random(f"{seed} {family} {len(tried)}")
        # If there is a delay, only that grows to make a violation hard, or size would betray the verdict.
        sizing = [task for task in tried if task.row["aim"] or not is_decided(task)] if design.delay else own
        size = _next([(task.row["size"], _seconds(task)) for task in sizing], design.size, 0.25, rng)
        delays = [
            (task.row["delay"], _seconds(task))
            for task in tried
            if not task.row["aim"] or (task.row["size"] == design.smallest and _seconds(task) > _SLOW)
        ]
        delay = design.delay and _next(delays, design.delay, 1.0, rng)
        for draw in range(_DRAWS):
            variant = Variant(max(design.smallest, size + draw // 4), delay, holds, rng)
            if not rows.has(problem := rows.stored(design.program(variant))):
                break
        else:
            return
        row: Row = {
            "id": _free_id(rows, f"generated/{family}/{seed}"),
            "family": family,
            "origin": "generated",
        }
        row |= problem | {"aim": holds, "size": variant.size, "delay": delay}
        rows.label(row, min(timeout, _GIVEN_UP))


def mutate(rows: LabelledRows, parents: Sequence[Task], goal: int, seed: int, timeout: float) -> None:
    """Tries for the family's hard mutant number `goal`.

    Violated circuits and unsatisfiable requirements are scarce. They come first, and are never outnumbered.
    """
    family, scarce = parents[0].family, "model" not in parents[0].row
    holds = scarce if goal % 2 else not scarce
    parents = [task for task in parents if ("model" not in task.row) == scarce]
    if not scarce:  # a fault is seldom the cure of another
        parents = [task for task in parents if task.holds] or ([] if holds else parents)
    failures = 0
    while parents and failures < _DRAWS and _goes_on(tried := _made(rows, "mutant", family), holds, goal):
        found = Counter(task.holds for task in tried if _is_found(task))
        has_room = found[not scarce] < found[scarce]
        if holds != scarce and not has_room:
            return
        rng = Random(f"{seed} {family} {len(tried)} {failures}")
        parent = rng.choices(parents, [_promise(parent, tried) for parent in parents])[0]
        level = _level([task for task in tried if task.row["aim"] == scarce], parent)
        try:
            problem = rows.stored(mutant(parent.model, parent.prop, holds, level, rng, Deadline(timeout)))
        except LimitReached:
            problem = {}
        if not problem or rows.has(problem):
            failures += 1
            continue
        row: Row = {"id": _free_id(rows, f"{parent.id}/mutant/{seed}"), "family": family, "origin": "mutant"}
        row |= problem | {"parent": parent.id, "aim": holds, "level": level}
        rows.label(row, min(timeout, _SLOW + 2 * _seconds(parent)), None if has_room else scarce)


def parents_by_family(rows: LabelledRows) -> dict[str, list[Task]]:
    families: dict[str, list[Task]] = {}
    for task in rows.tasks.values():
        if task.origin != "mutant" and _is_found(task):
            families.setdefault(task.family, []).append(task)
    return families


def _made(rows: LabelledRows, origin: str, family: str) -> list[Task]:
    tasks = rows.tasks.values()
    return [task for task in tasks if (task.origin, task.family) == (origin, family) and "aim" in task.row]


def _is_found(task: Task) -> bool:
    return is_decided(task) and task.is_hard and not task.row.get("surplus")


def _seconds(task: Task) -> float:
    return task.runs[PORTFOLIO].seconds if is_decided(task) else float("inf")


def _goes_on(tried: Sequence[Task], holds: bool, goal: int) -> bool:
    wanted = (goal + 1) // 2
    spent = sum(1 if is_decided(task) else _COST_OF_UNDECIDED for task in tried if task.row["aim"] == holds)
    found = sum(task.holds == holds and _is_found(task) for task in tried)
    return found < wanted and spent < _SPARE_TRIES + _TRIES_FOR_EACH * wanted


def _next(history: Sequence[tuple[int, float]], start: int, growth: float, rng: Random) -> int:
    """A size or delay after these, given with their seconds: up after a quick one, down after a slow one."""
    if not history:
        return start
    last, seconds = history[-1]
    if seconds > _SLOW:
        below = [value for value, took in history if value < last and took <= _SLOW]
        return (max(below) + last) // 2 if below else max(1, min(last - 1, round(last / (1 + growth))))
    if seconds > _COMFORTABLE:
        return last
    step = max(1, round(last * growth)) if seconds < _QUICK else rng.randint(0, round(last * growth / 2))
    too_slow = [value for value, took in history if value > last and took > _SLOW]
    return min(last + step, start * _LARGEST_GROWTH, *((last + value) // 2 for value in too_slow))


def _level(tried: Sequence[Task], parent: Task) -> int:
    """One up from the parent's last mutant, or else the family's, if that was quick; one down if slow."""
    if not (tried := [task for task in tried if task.row["parent"] == parent.id] or tried):
        return _FIRST_LEVEL
    seconds = _seconds(tried[-1])
    return int(min(_LAST_LEVEL, max(1, tried[-1].row["level"] + (seconds < _QUICK) - (seconds > _SLOW))))


def _promise(parent: Task, tried: Sequence[Task]) -> float:
    """Quick parents are cheap, and one whose mutants missed their aim is likely to miss again."""
    own = [task for task in tried if task.row["parent"] == parent.id]
    misses = sum(task.holds != task.row["aim"] for task in own)
    return 1 / ((1 + _seconds(parent)) * (1 + len(own) + 3 * misses))


def _free_id(rows: LabelledRows, stem: str) -> str:
    return next(
        name for number in range(len(rows.tasks) + 1) if (name := f"{stem}.{number}") not in rows.tasks
    )
