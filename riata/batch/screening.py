"""The first pass over a chunk of rows, which answers all that can be answered together."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from riata import limits
from riata.batch.job import Job
from riata.batch.one_model import decide_by_model
from riata.batch.rows import BadRow, Problem, Record, Row, problem_of
from riata.engines import compositional, packed
from riata.errors import InputError, InternalError, LimitReached
from riata.evidence.packed import replay_all
from riata.frontends import formats
from riata.kernels.batch.deciding import decide_batch
from riata.kernels.batch.layout import DEAD_ENDS
from riata.kernels.compositional.solver import HOLDS, STAGES, VIOLATED
from riata.logic.grammar import PARSED_WITH_UNKNOWN_ATOMS
from riata.models.kripke import Kripke
from riata.models.notices import has_look_alikes
from riata.models.outline import Outline
from riata.portfolio.checking import with_question
from riata.registry import LEARNERS
from riata.results import Result
from riata.runtime.deadline import Deadline, clock

_LONGEST_PACKED = min(100_000, limits.FORMULA_CHARACTERS)
_SHORT_LASSO = _SHORT_FORMULA = 12


@dataclass
class Screening:
    """For each row its record, or else the problem that is still to be checked."""

    entries: list[Any]
    files: set[Path] = field(default_factory=set)
    """The model files that the rows name."""


def screen(rows: Sequence[Row], job: Job, cancel: threading.Event | None = None) -> Screening:
    started = clock.now()
    problems = [problem_of(row) for row in rows]
    screening = Screening([each.to_dict() if isinstance(each, BadRow) else each for each in problems])
    pending = {index: each for index, each in enumerate(problems) if isinstance(each, Problem)}
    sources: dict[Any, Any] = {}  # finding a file costs more than checking a formula on it
    for problem in pending.values():
        if not (isinstance(problem.model, bytes) and problem.model.startswith(b"{")):
            key = problem.model if isinstance(problem.model, bytes | str | Path) else id(problem.model)
            if key not in sources:
                sources[key] = job.source(problem.model)
                if isinstance(sources[key], Path):
                    screening.files.update(formats.files_of(sources[key]))
            problem.model = sources[key]
    options = job.options
    if options.logic != "ltl" or options.explain:
        return screening
    if options.engine in LEARNERS:
        records = _predict(pending, job)
    else:
        lines = [line for line, _ in rows]
        records = decide_by_model(pending, lines, job, cancel)
        if options.engine in ("exact", "auto", compositional.NAME):
            records |= _decide({i: each for i, each in pending.items() if i not in records}, lines, job)
    share = round((clock.now() - started) / max(1, len(records)), 7)
    for index, record in records.items():
        if "seconds" in record:
            record["seconds"] = share
        screening.entries[index] = record
    return screening


def _predict(problems: dict[int, Problem], job: Job) -> dict[int, Record]:
    with clock.paused():
        from riata.learners.prediction import predict_many

    questions = {}
    for index, problem in problems.items():
        with suppress(InputError, LimitReached):
            if isinstance(model := job.load(problem.model), Kripke):
                questions[index] = model, job.property_of(model, problem)
    pairs = [model.ltl_problem(prop, job.options, Deadline()) for model, prop in questions.values()]
    try:
        answers = predict_many(pairs, job.options) if pairs else []
    except LimitReached:
        return {}
    return {
        index: {"id": problems[index].id} | with_question(answer, *question).to_dict()
        for (index, question), answer in zip(questions.items(), answers, strict=True)
    }


def _outlines(problems: dict[int, Problem], job: Job) -> tuple[list[Outline], dict[int, int]]:
    """The distinct small models, and the number of its model for each problem that can be packed."""
    outlines: list[Outline] = []
    numbers: dict[Any, int | None] = {}
    model_of = {}
    for index, problem in problems.items():
        if not isinstance(problem.formula, str) or len(problem.formula) > _LONGEST_PACKED:
            continue
        source = problem.model
        key = source if isinstance(source, bytes | str | Path) else id(source)
        if key not in numbers:
            try:
                outline = job.outline(source)
            except (InputError, LimitReached):
                outline = None
            numbers[key] = None if outline is None else len(outlines)
            if outline is not None:
                outlines.append(outline)
        if (number := numbers[key]) is not None:
            model_of[index] = number
    return outlines, model_of


def _decide(problems: dict[int, Problem], lines: list[int], job: Job) -> dict[int, Record]:
    outlines, model_of = _outlines(problems, job)
    if not model_of:
        return {}
    batch, statuses = packed.pack(outlines, list(model_of.values()), [problems[i].formula for i in model_of])
    answers, on_gpu = decide_batch(batch, job.options.device, threads=1)
    failed = np.flatnonzero(replay_all(batch, answers)).tolist()
    routed = job.options.engine == "auto"
    templates = _templates("exact" if routed else None)
    dead_ends = batch.models.extents[:, DEAD_ENDS].tolist()
    lengths = batch.node_ends[1:] - batch.node_ends[:-1]
    paths = answers.paths.data
    columns = (each.tolist() for each in (answers.fields, answers.path_starts, lengths, statuses, on_gpu))
    records = {}
    for (index, number), fields, start, length, status, gpu in zip(model_of.items(), *columns, strict=False):
        outcome, stage, size, loop = fields
        if outcome > VIOLATED or (routed and length > job.options.exact_length):
            continue
        if size > _SHORT_LASSO and length <= _SHORT_FORMULA and job.options.engine != compositional.NAME:
            continue  # the explicit engine will find a shorter lasso
        problem, outline = problems[index], outlines[number]
        record = records[index] = templates[outcome, stage, gpu].copy()
        record["id"], record["formula"], record["length"] = problem.id, problem.formula, length
        if size:
            path = paths[start : start + size]
            steps = [{"state": outline.names[state], "labels": outline.labels_of(state)} for state in path]
            record["counterexample"] = {"steps": steps, "loop": loop}
        if (
            status == PARSED_WITH_UNKNOWN_ATOMS
            or has_look_alikes(outline.atoms)
            or (type(problem.model) is not bytes and outline.unused_atoms())
        ):
            record["warnings"] = outline.atom_warnings(problem.formula)
        if dead_ends[number]:
            record["warnings"] = [*record["warnings"], outline.dead_end_warning()]
    for index in map(list(model_of).__getitem__, failed):
        fault = InternalError("a counterexample failed its replay")
        records[index] = BadRow(problems[index].id, lines[index], str(fault)).to_dict()
    return records


def _templates(route: str | None) -> dict[tuple[int, int, bool], Record]:
    results = {HOLDS: Result.proved(compositional.NAME), VIOLATED: Result.refuted(compositional.NAME, None)}
    return {
        (outcome, stage, gpu): {"id": None}
        | replace(result, stage=name, device="cuda" if gpu else "cpu", route=route).to_dict()
        for outcome, result in results.items()
        for stage, name in enumerate(STAGES)
        for gpu in (False, True)
    }
