"""The file to which `riata label` adds each row as soon as it is labelled, and from which it resumes."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from riata.errors import InputError, InternalError
from riata.files import file_errors, located, read_bytes, replacing
from riata.frontends import formats
from riata.learners import datasets, timing
from riata.learners.hard_data.programs.catalogue import Program
from riata.learners.tasks import Task, problem_of, read_tasks, task_of, verdict_key

LABELLED = "labelled.jsonl"
Row = dict[str, Any]


def is_decided(task: Task) -> bool:
    """By the engines; a row may have been given a verdict that they could not confirm."""
    run = task.runs.get(timing.PORTFOLIO)
    return task.holds is not None and run is not None and run.end == "decided"


def checksum(row: Mapping[str, Any], folder: Path) -> Row:
    """Of the model's file, if the row names one that is there."""
    if not formats.is_path(row.get("model")) or not (path := located(row["model"], folder)).is_file():
        return {}
    return {datasets.CHECKSUM: hashlib.sha256(read_bytes(path)).hexdigest()}


def is_stale(row: Mapping[str, Any], folder: Path) -> bool:
    """Its model was edited after it was labelled."""
    return datasets.CHECKSUM in row and not checksum(row, folder).items() <= row.items()


class LabelledRows:
    def __init__(self, folder: Path, report: Callable[[str], None]) -> None:
        self.folder, self._path, self._report = folder.absolute(), folder.absolute() / LABELLED, report
        others = [
            folder / datasets.MANIFEST,
            *(datasets.split_path(folder, name) for name in datasets.SPLITS),
        ]
        with file_errors(self._path, "write"):
            if not _is_ours(self._path) if self._path.exists() else any(path.exists() for path in others):
                raise InputError("the folder has a data set that riata label did not make", str(folder))
            folder.mkdir(parents=True, exist_ok=True)
            with self._path.open("a+b") as file:
                file.seek(0)
                file.truncate(
                    sum(len(line) for line in file if line.endswith(b"\n"))
                )  # a kill may tear a line
        found = read_tasks(self._path)
        self.tasks = {task.id: task for task in found if not is_stale(task.row, self.folder)}
        if changed := {task.id for task in found} - set(self.tasks):
            report(f"labels set aside, since their models have changed: {len(changed)}")

    def add(self, row: Row) -> Task:
        task = task_of(row, self._path, len(self.tasks) + 1)
        with file_errors(self._path, "write"), self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(row) + "\n")
        self.tasks[task.id] = task
        return task

    def label(self, row: Row, timeout: float, wanted: bool | None = None) -> Task:
        """A hard problem without the wanted verdict is `surplus`, and no engine is timed on it."""
        try:
            holds, runs = timing.label(*problem_of(row, self.folder), timeout, wanted)
        except InternalError as error:
            raise InternalError(f"{row['id']}: {error.args[0]}") from error
        key = verdict_key(row)
        found = holds if key == "holds" or holds is None else not holds
        require_agreement(row, found)
        row = row | {key: row.get(key) if found is None else found, "runs": msgspec.to_builtins(runs)}
        seconds = runs[timing.PORTFOLIO].seconds
        if None not in (holds, wanted) and holds != wanted and seconds > timing.EASY_SECONDS:
            row["surplus"] = True
        self._report(f"{len(self.tasks) + 1:,}: {row['id']}: {key} {json.dumps(found)} after {seconds:.2f} s")
        return self.add(row)

    def stored(self, program: Program) -> Row:
        """The part of a row that states the problem. A model's file is named by its content."""
        if program.suffix in (".ltl", ".pltl"):
            return requirements_row(program.content.decode(), program.suffix)
        name = f"problems/{hashlib.sha256(program.content).hexdigest()[:20]}{program.suffix}"
        with replacing(self.folder / name) as scratch:
            scratch.parent.mkdir(exist_ok=True)
            scratch.write_bytes(program.content)
        return {"model": name, "property": program.asked}

    def has(self, problem: Row) -> bool:
        return any(is_same_problem(problem, task.row) for task in self.tasks.values())


def _is_ours(path: Path) -> bool:
    """A user's own file of this name must be neither cut nor added to. Our first row may be torn."""
    with path.open("rb") as file:
        first = file.readline()
    try:
        row = json.loads(first)
    except ValueError:
        return not first.endswith(b"\n")
    return isinstance(row, dict) and "runs" in row


def requirements_row(text: str, suffix: str) -> Row:
    return {"question": "sat", "requirements": text} | ({"format": "pltl"} if suffix == ".pltl" else {})


def is_same_problem(row: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """A file counts by its name, as its folder may have moved."""
    if any(row.get(key) != other.get(key) for key in ("requirements", "formula", "property")):
        return False
    if datasets.CHECKSUM in row and datasets.CHECKSUM in other:
        return bool(row[datasets.CHECKSUM] == other[datasets.CHECKSUM])
    models = row.get("model"), other.get("model")
    names = [
        model.replace("\\", "/").rpartition("/")[2] if isinstance(model, str) else model for model in models
    ]
    return bool(names[0] == names[1])


def require_agreement(row: Mapping[str, Any], found: bool | None) -> None:
    key = verdict_key(row)
    if None not in (row.get(key), found) and row[key] != found:
        given, truth = json.dumps(row[key]), json.dumps(found)
        raise InputError(f'the row {row["id"]!r} has "{key}": {given}, but the exact engines find {truth}')
