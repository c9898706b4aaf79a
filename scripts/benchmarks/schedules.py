"""The learned schedule against the fixed one, from start to exit, on the hard problems of a test split.

RIATA_HARD_DATA names the folder that `riata label` wrote. The weights must not have seen its test split.
"""

import json
import os
import tempfile
from functools import partial
from pathlib import Path
from statistics import mean, median

from riata.learners.laboratory.schedule_scores import is_timed
from riata.learners.scheduling import LIMIT_SECONDS, PENALTY
from riata.learners.tasks import Task, read_tasks
from scripts.contests import Attempt, Problem, Results, Tool, measure, sample
from scripts.measuring import RIATA, print_row, run_limited

_PROBLEMS = 30


def run(quick: bool) -> None:
    print("\n## Schedules\n")
    if not (folder := os.environ.get("RIATA_HARD_DATA")):
        print("RIATA_HARD_DATA does not name a data set of riata label.")
        return
    tasks = sample(list(filter(is_timed, read_tasks(Path(folder, "test.jsonl")))), 2 if quick else _PROBLEMS)
    tools = {
        f"{schedule}, {cores}": Tool(partial(_attempt, schedule), on_one_core=cores == "one core")
        for cores in ("one core", "all cores")
        for schedule in ("fixed", "learned")
    }
    with tempfile.TemporaryDirectory() as scratch:
        problems = [_problem(task, Path(scratch, str(number))) for number, task in enumerate(tasks)]
        results = Results(Path(scratch, "attempts.csv"), resume=False)
        attempts = measure("schedules", problems, tools, LIMIT_SECONDS, results)
    print_row("Schedule", f"Decided, of {len(tasks)}", "Penalised mean", "Median", header=True)
    for name, made in attempts.items():
        seconds = [each.seconds if each.verdicts else PENALTY * LIMIT_SECONDS for each in made.values()]
        decided = sum(bool(each.verdicts) for each in made.values())
        print_row(name, decided, f"{mean(seconds):.2f} s", f"{median(seconds):.2f} s")


def _problem(task: Task, stem: Path) -> Problem:
    """Its flags start with the command."""
    if "model" in task.row:
        path = task.source.parent / task.row["model"]
        return Problem(task.id, path, ("check", "--property", str(task.row["property"])), [bool(task.holds)])
    path = stem.with_suffix(f".{task.row.get('format', 'ltl')}")
    path.write_text(task.row["requirements"], encoding="utf-8")
    return Problem(task.id, path, ("sat",), [bool(task.holds)])


def _attempt(schedule: str, problem: Problem, seconds: float) -> Attempt:
    taken, output = run_limited(
        [*RIATA, *problem.flags, problem.path, "--json", "--schedule", schedule], seconds
    )
    answer = json.loads(output or "{}")
    (result,) = answer.get("results", [answer])
    return Attempt(taken, [result["verdict"] in ("holds", "unsatisfiable")] if result.get("exact") else None)
