"""A batch from a file of problems to a file of results, which only ever grows by whole rows in order."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from riata.batch import pipeline
from riata.batch.blocks import open_blocks
from riata.batch.job import Job
from riata.batch.journal import Journal
from riata.batch.many import workers_for
from riata.batch.rows import Lines, Record
from riata.batch.summary import Summary
from riata.errors import InputError
from riata.files import file_errors, is_same_file
from riata.frontends.formats import is_circuit

_encode_lines = msgspec.json.Encoder().encode_lines


def check_file(
    problems: Path,
    results: Path | None,
    job: Job,
    *,
    resume: bool = False,
    scheduler: str | None = None,
    progress: Callable[[str], None] | None = None,
) -> Summary:
    """Write a result for each problem to `results`, or to standard output."""
    if resume and results is None:
        raise InputError("--resume needs the results file: give -o")
    if results and is_circuit(results):
        raise InputError("the results could overwrite a circuit; give them a .jsonl file", str(results))
    summary = Summary()
    with open_blocks(problems) as rows, workers_for(job, scheduler) as workers:
        if results and is_same_file(results, problems):
            raise InputError("the results would overwrite the problems", str(results))
        with _output(problems, results, job, resume, summary) as (output, journal):
            on_file = journal.note if journal else lambda _: None
            rows.skip(summary.rows)
            for records in pipeline.run(rows, job, workers, on_file):
                if journal:
                    journal.begin()
                _write(output, records)
                summary.add(records)
                if progress:
                    progress(str(summary))
    return summary


@contextmanager
def _output(
    problems: Path, results: Path | None, job: Job, resume: bool, summary: Summary
) -> Iterator[tuple[BinaryIO, Journal | None]]:
    if results is None:
        yield sys.stdout.buffer, None
        return
    with file_errors(results, "write"):
        resume = resume and results.is_file() and results.stat().st_size > 0
        with results.open("r+b" if resume else "wb") as output:
            is_device = not results.is_file() or results.absolute().is_relative_to("/dev")
            journal = None if is_device else Journal(problems, results, job)
            if journal and resume:
                journal.resume(output, summary)
            yield output, journal


def _write(output: BinaryIO, records: list[Record | Lines]) -> None:
    for kind, run in groupby(records, type):
        group: list[Any] = list(run)
        output.writelines([lines.data for lines in group] if kind is Lines else [_encode(group)])
    output.flush()


def _encode(records: list[Record]) -> bytes:
    try:
        return _encode_lines(records)
    except UnicodeError:
        # Half a surrogate pair, which JSON can spell and UTF-8 cannot.
        return "".join(json.dumps(record) + "\n" for record in records).encode()
