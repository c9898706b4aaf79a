"""Listing the SMV file of a batch's first rows in a worker, while this process still loads its kernels."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from riata.batch.job import Job
from riata.batch.listed_models import FEWEST_ROWS, by_listing, by_model, parsed_ahead, time_limits
from riata.batch.rows import Problem, Row, problem_of
from riata.errors import RiataError
from riata.options import Options
from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve


def list_ahead(rows: Sequence[Row], job: Job, cancel: threading.Event | None) -> None:
    """Their chunk will ask for the same. It then waits for the worker, or meets its error and reports it."""
    problems = {
        index: Problem(each.id, job.source(each.model), each.formula)
        for index, each in enumerate(map(problem_of, rows))
        if isinstance(each, Problem) and _is_smv_name(each.model)
    }
    for source, indices in by_model(problems, job.options).items():
        with suppress(RiataError):
            if (model := job.load(source)).kind == "smv":
                asked = parsed_ahead(
                    model, {index: problems[index].formula for index in indices}, job.options
                )
                listing = time_limits(len(indices), job.options, cancel)[0]
                for key, sharers in by_listing(model, asked, job.options):
                    if len(sharers) >= FEWEST_ROWS:
                        arguments = model, key, job.options, listing
                        threading.Thread(target=_keep_quietly, args=arguments, daemon=True).start()


def _is_smv_name(model: Any) -> bool:
    """As a cell of a table, or as JSON."""
    return model.endswith(b'.smv"') if type(model) is bytes else type(model) is str and model.endswith(".smv")


def _keep_quietly(model: Any, key: Any, options: Options, listing: Deadline) -> None:
    with suppress(RiataError):
        resolve("riata.portfolio.listed_system:keep")(model.system, key, options, listing, lambda: None)
