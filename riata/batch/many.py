"""Batches from Python."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any

from riata.batch import pipeline
from riata.batch.job import Job
from riata.batch.rows import BadRow, Row, problem_of_mapping
from riata.batch.summary import Summary
from riata.kernels.devices import choose_device
from riata.models.model import Reading
from riata.options import Options
from riata.results import Result


def check_many(
    problems: Iterable[Any],
    *,
    scheduler: str | None = None,
    states: int | None = None,
    target: str | None = None,
    main: str | None = None,
    **options: Any,
) -> Iterator[Result | BadRow]:
    """Yield a result for each problem, in order, reading only a bounded way ahead.

    A problem is a pair of model and formula, or a mapping with `model`, `formula` and perhaps `id`. One
    that is bad gives a `BadRow`. `progress` is called with the summary so far, the last time with the whole.
    """
    progress = options.pop("progress", None)
    job = Job(Options(**options), Reading(states=states, target=target, main=main))
    available = workers_for(job, scheduler)

    def results() -> Iterator[Result | BadRow]:
        summary = Summary()
        with available as workers:
            for records in pipeline.run(pipeline.RowReader(map(_row, enumerate(problems, 1))), job, workers):
                if progress:
                    summary.add(records)
                    progress(str(summary))
                for record in records:
                    is_bad = record["verdict"] == BadRow.verdict
                    yield (
                        BadRow(record["id"], record["line"], record["error"])
                        if is_bad
                        else Result.from_dict(record)
                    )

    return results()


def workers_for(job: Job, scheduler: str | None) -> AbstractContextManager[pipeline.Workers]:
    if scheduler is None:
        choose_device(job.options.device, large=False)
        return pipeline.local_workers()
    from riata.batch.cluster import cluster_workers

    return cluster_workers(scheduler)


def _row(numbered: tuple[int, Any]) -> Row:
    number, problem = numbered
    if isinstance(problem, tuple | list) and len(problem) == 2:
        problem = {"model": problem[0], "formula": problem[1]}
    if not isinstance(problem, Mapping):
        return number, BadRow(
            number, number, "a problem is a pair of model and formula, or a mapping of them"
        )
    return number, problem_of_mapping(number, problem)
