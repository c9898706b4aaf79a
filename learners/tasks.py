"""Problems of any format with known answers, for the learners that read circuits.

A row is one of `riata batch` that asks about one property or one set of requirements. It also has `holds`
(or `satisfiable`), `family`, and perhaps the `runs` that `riata label` timed.
"""

from __future__ import annotations

import functools
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from riata.errors import InputError
from riata.files import located, read_bytes
from riata.frontends import formats, json_format
from riata.kernels.compilation import Array
from riata.learners import observation_cache
from riata.learners.datasets import at_line, family_of, lines_of
from riata.learners.observations import HORIZONS, Observation
from riata.learners.timing import EASY_SECONDS, PORTFOLIO, Timed
from riata.logic.formula import FormulaBuilder, Op
from riata.models.model import Model, Property
from riata.models.unconstrained import Unconstrained
from riata.options import Options
from riata.portfolio.candidates import CANDIDATES
from riata.portfolio.properties import selected
from riata.requirements.reading import Document, read_requirements

_ASKING = ("model", "states", "formula", "property", "requirements", "format")
_IMPORTANCE_OF_GIVEN = 4


@dataclass(eq=False)
class Task:
    """The model is read when it is first needed."""

    row: Mapping[str, Any] = field(repr=False)
    source: Path = field(repr=False)
    line: int = field(repr=False)
    id: str
    family: str
    holds: bool | None
    """Of requirements: that they are unsatisfiable. None if the engines did not decide."""
    runs: Mapping[str, Timed] = field(repr=False)

    @property
    def model(self) -> Model:
        return _loaded(self)[0]

    @property
    def prop(self) -> Property:
        return _loaded(self)[1]

    @property
    def origin(self) -> str:
        return str(self.row.get("origin", "given"))

    @property
    def importance(self) -> int:
        """For learning verdicts. A guess is wanted for what people write, and not for what Riata made."""
        return 1 if self.origin in ("generated", "mutant") else _IMPORTANCE_OF_GIVEN

    @property
    def is_hard(self) -> bool:
        """A problem that was not timed counts as hard."""
        return PORTFOLIO not in self.runs or self.runs[PORTFOLIO].seconds > EASY_SECONDS

    @functools.cached_property
    def observation(self) -> Observation:
        """Raises `LimitReached` if the problem has no circuit."""
        return observation_cache.observed(self.source.parent, self._digest(), lambda: _loaded(self))

    @functools.cached_property
    def finished(self) -> Array:
        """By candidate and horizon: 1 if the engine had decided by then, 0 if not, NaN if it was not tried.

        An engine that was stopped, long after the best had finished, counts as one that never does.
        """
        table = np.full((len(CANDIDATES), len(HORIZONS)), np.nan, np.float32)
        for row, name in zip(table, CANDIDATES, strict=True):
            if run := self.runs.get(name):
                row[:] = run.end == "decided" and np.greater_equal(HORIZONS, run.seconds)
        return table

    def _digest(self) -> str:
        asked, content = {key: self.row.get(key) for key in _ASKING}, b""
        if formats.is_path(model := self.row.get("model", {})):  # it stays the same problem if the file moves
            asked["model"], content = Path(model).suffix, read_bytes(located(model, self.source.parent))
        return hashlib.sha256(json.dumps(asked).encode() + content).hexdigest()


def read_tasks(path: Path) -> list[Task]:
    """The rows of a file, those with a null verdict too. A row without a family takes the file's name."""
    tasks = []
    for number, line in lines_of(path):
        with at_line(path, number):
            tasks.append(task_of(json_format.decode(line), path.absolute(), number))
    return tasks


def verdict_key(row: Mapping[str, Any]) -> str:
    return "holds" if "model" in row else "satisfiable"


def task_of(row: Any, source: Path, line: int) -> Task:
    if not isinstance(row, Mapping) or not ("model" in row or row.get("question") == "sat"):
        raise InputError('a row is an object with a "model", or with "question": "sat"')
    key = verdict_key(row)
    if key not in row or not isinstance(answer := row[key], bool | None):
        raise InputError(f'"{key}" must be true or false, not {json.dumps(row.get(key))[:40]}')
    try:
        runs = msgspec.convert(row.get("runs", {}), dict[str, Timed])
    except msgspec.ValidationError as error:
        raise InputError(f'"runs" is not as riata label writes it: {error}') from None
    if not all(0 <= run.seconds < np.inf for run in runs.values()):
        raise InputError('the "seconds" of a run must be a finite number, at least 0')
    holds = answer if key == "holds" or answer is None else not answer
    return Task(row, source, line, str(row.get("id", line)), family_of(row, source), holds, runs)


def problem_of(row: Mapping[str, Any], folder: Path) -> tuple[Model, Property]:
    """A relative path starts at the folder."""
    if "model" not in row:
        return _satisfiability(row)
    given = formats.with_states(row["model"], row.get("states"))
    model = formats.load(located(given, folder)) if formats.is_path(given) else formats.from_value(given)
    if (formula := row.get("formula")) is not None:
        if not isinstance(formula, str):
            raise InputError('a "formula" is text')
        return model, model.parse_property(formula, Options())
    asked = model.properties(Options())
    if asked and row.get("property") is not None:
        asked = selected(asked, [str(row["property"])])
    if len(asked) != 1:
        raise InputError(f'the row stands for {len(asked)} properties; give a "formula" or one "property"')
    return model, asked[0]


def _satisfiability(row: Mapping[str, Any]) -> tuple[Model, Property]:
    if (given := row.get("requirements", row.get("formula"))) is None:
        raise InputError("sat takes either `requirements` or one `formula`")
    if isinstance(given, str):
        given = Document(given, "requirements", row.get("format") == "pltl")
    formulas, builder = [member.formula for member in read_requirements(given)[0]], FormulaBuilder()
    if len(formulas) > 1:
        formulas = [builder.build(builder.join(Op.AND, map(builder.include, formulas)))]
    return (model := Unconstrained()), model.refuting(formulas[0])


@functools.lru_cache(maxsize=4)
def _loaded(task: Task) -> tuple[Model, Property]:
    with at_line(task.source, task.line):
        return problem_of(task.row, task.source.parent)
