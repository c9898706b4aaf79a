"""Reads data sets and files of rows for training and comparing.

If every row is a formula on a Kripke structure, the problems are `Example`s. Otherwise all are `Task`s.
"""

from __future__ import annotations

import functools
import hashlib
import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from riata.errors import InputError, LimitReached
from riata.files import located, read_bytes
from riata.frontends import formats, json_format
from riata.learners import datasets, tasks

_GRAPH_FORMATS = ("json", "yaml", "npz", "digits", "prism")
_GRAPH_SUFFIXES = {suffix for name in _GRAPH_FORMATS for suffix in formats.FORMATS[name].extensions}
_PROBLEMS_BETWEEN_REPORTS = 50


@dataclass(frozen=True, eq=False)
class Entry:
    problem: Any
    """An `Example` or a `Task`."""
    source: Path
    split: str | None
    """None for a row of a file that is not read as part of a data set."""
    relatives: str
    """Its family, or else its model. Relatives stay on one side of a split."""
    model: str
    """Tells models apart: a digest of the model, or of the requirements."""
    digest: str
    """Of the row and the model that it names."""


@dataclass(frozen=True)
class Data:
    entries: Sequence[Entry]
    has_circuits: bool
    made_by: Mapping[str, str | None]
    """For each source its command, or None if it is a file."""
    notes: list[str] = field(default_factory=list)
    """What was left out, and how the rest was split."""


class _Row(NamedTuple):
    source: Path
    split: str | None
    path: Path
    line: int
    value: Any


def has_circuits(sources: Sequence[Path], splits: Sequence[str]) -> bool:
    """Without reading any model."""
    return any(_needs_circuit(row.value) for source in sources for row in _rows(source, splits))


def has_rows(sources: Sequence[Path], splits: Sequence[str]) -> bool:
    return any(_rows(source, splits) for source in sources)


def read(
    sources: Sequence[Path], splits: Sequence[str], report: Callable[[str], None], *, as_tasks: bool = False
) -> Data:
    """Of a data set only these splits. Tasks are probed here, unless their observations are on disk."""
    rows = [row for source in sources for row in _rows(source, splits)]
    as_tasks = as_tasks or any(_needs_circuit(row.value) for row in rows)
    load, digest_of = functools.cache(formats.load), functools.cache(lambda path: _digest(read_bytes(path)))
    entries, left_out = [], dict[str, list[str | None]]()
    for row in rows:
        if _is_undecided(row.value):
            left_out.setdefault("no verdict", []).append(row.split)
            continue
        with datasets.at_line(row.path, row.line):
            if as_tasks:
                problem: Any = tasks.task_of(row.value, row.path.absolute(), row.line)
            else:
                problem = datasets.example_of(row.value, row.path, load)
            entries.append(_entry(row, problem, digest_of))
    if as_tasks:
        observed = _observed(entries, report)
        entries, left_out["no circuit"] = observed, [entry.split for entry in {*entries} - {*observed}]
    notes = [
        f"left out for having {cause}: {len(lost)} of {len(rows)} rows"
        + (f", {lost.count('test')} of them in a test split" if "test" in lost else "")
        for cause, lost in left_out.items()
        if lost
    ]
    if not entries:
        raise InputError("; ".join(["there are no problems here", *notes]), ", ".join(map(str, sources)))
    made_by = {
        source.name: str(datasets.read_manifest(source).get("command", "")) if source.is_dir() else None
        for source in sources
    }
    return Data(entries, as_tasks, made_by, notes)


def fingerprint(parts: Sequence[Sequence[Entry]], *settings: object) -> str:
    return _digest(repr([settings, [[entry.digest for entry in part] for part in parts]]).encode())[:12]


def _rows(source: Path, splits: Sequence[str]) -> list[_Row]:
    paths: dict[str | None, Path] = {None: source}
    if os.path.isdir(source):  # noqa: PTH112  (Path.is_dir raises on a name that is too long)
        datasets.read_manifest(source)
        paths = {split: datasets.split_path(source, split) for split in splits}
    rows = []
    for split, path in paths.items():
        for number, line in datasets.lines_of(path):
            with datasets.at_line(path, number):
                rows.append(_Row(source, split, path, number, json_format.decode(line)))
    if not rows and None in paths:
        raise InputError("the file has no problems", str(source))
    return rows


def _needs_circuit(row: Any) -> bool:
    if not isinstance(row, Mapping):
        return False
    if (model := row.get("model")) is None:
        return row.get("question") == "sat"
    if isinstance(model, Mapping):
        return "transitions" not in model and model.get("format", "json") not in _GRAPH_FORMATS
    return formats.is_path(model) and Path(model).suffix.lower() not in _GRAPH_SUFFIXES


def _is_undecided(row: Any) -> bool:
    return isinstance(row, Mapping) and row.get(tasks.verdict_key(row), False) is None


def _entry(row: _Row, problem: Any, digest_of: Callable[[Path], str]) -> Entry:
    given = next((row.value[key] for key in ("model", "requirements", "formula") if key in row.value), None)
    if "model" in row.value and formats.is_path(given):
        model = digest_of(located(str(given), row.path.absolute().parent))
        if row.value.get(datasets.CHECKSUM, model) != model:
            raise InputError(f"{given} has changed since it was labelled; run riata label again")
    else:
        model = _digest(json.dumps(given).encode())
    relatives = model if row.value.get("family") is None else problem.family
    digest = _digest(json.dumps([model, row.value]).encode())
    return Entry(problem, row.source, row.split, relatives, model, digest)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _observed(entries: Sequence[Entry], report: Callable[[str], None]) -> list[Entry]:
    """Those that have a circuit."""
    kept = []
    for number, entry in enumerate(entries):
        if number % _PROBLEMS_BETWEEN_REPORTS == 0:
            report(f"probing problem {number + 1} of {len(entries)}")
        try:
            _ = entry.problem.observation
        except LimitReached:
            continue
        kept.append(entry)
    return kept
