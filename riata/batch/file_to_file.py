"""A batch from a file of problems to a file of results, which only ever grows by whole rows in order."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from riata.batch import pipeline
from riata.batch.blocks import open_blocks
from riata.batch.early_listing import list_ahead
from riata.batch.job import Job
from riata.batch.journal import Journal
from riata.batch.layouts import Csv, JsonLines, Layout, table_columns
from riata.batch.many import workers_for
from riata.batch.summary import Summary
from riata.errors import InputError
from riata.files import file_errors, is_same_file, require_writable
from riata.frontends import formats

_RESULTS_START = b'{"id":'
_MODEL_SUFFIXES = {
    suffix
    for entry in formats.FORMATS.values()
    if entry.read
    for suffix in entry.extensions + entry.companions
}


def check_file(
    problems: Path,
    results: Path | None,
    job: Job,
    *,
    resume: bool = False,
    scheduler: str | None = None,
    progress: Callable[[str], None] | None = None,
) -> Summary:
    """Write to `results`, in the format of its extension, or to standard output."""
    if resume and results is None:
        raise InputError("--resume needs the results file: give -o")
    if results:
        _require_harmless(results, problems)
    summary = Summary()
    with (
        _destination(results, job, resume) as (growing, layout),
        open_blocks(problems, job.keep) as rows,
        workers_for(job, scheduler) as workers,
        _output(problems, growing, layout, job, resume, summary) as (output, journal),
    ):
        on_file = journal.note if journal else lambda _: None
        rows.skip(summary.rows)
        if scheduler is None:
            list_ahead(rows.peek(pipeline.FIRST_CHUNK), job, workers.cancel)
        for records in pipeline.run(rows, job, workers, on_file):
            if journal:
                journal.begin()
            output.writelines(layout.encode(records))
            output.flush()
            summary.add(records)
            if progress:
                progress(str(summary))
    return summary


def _require_harmless(results: Path, problems: Path) -> None:
    """The rows are read after the results are begun, so any file that one of them could name is spared."""
    if formats.is_circuit(results):
        raise InputError("the results could overwrite a circuit; give them a .jsonl file", str(results))
    if is_same_file(results, problems):
        raise InputError("the results would overwrite the problems", str(results))
    suffixes = {Path(name).suffix.lower() for name in (results, os.path.realpath(results))}
    with file_errors(results, "write"):
        if not results.is_file() or not results.stat().st_size:
            return
        if (suffixes & _MODEL_SUFFIXES or results.stat().st_nlink > 1) and not _holds_results(results):
            raise InputError(
                "the results could overwrite a model; give them a file of their own", str(results)
            )


def _holds_results(path: Path) -> bool:
    with file_errors(path, "read"), path.open("rb") as file:
        line = file.readline(2**16)
    is_result = line.startswith(_RESULTS_START) and b'"verdict":' in line
    return is_result or (line.startswith(b"id,") and b",verdict," in line) or line.startswith(b"PAR1")


@contextmanager
def _destination(results: Path | None, job: Job, resume: bool) -> Iterator[tuple[Path | None, Layout]]:
    """The file that grows, and its layout. A Parquet file is made from it once it is complete."""
    suffix = results.suffix.lower() if results else ""
    if results and resume and results.is_file():
        # Whatever the extension, earlier releases wrote JSON Lines.
        with file_errors(results, "read"), results.open("rb") as file:
            suffix = "" if file.read(len(_RESULTS_START)) == _RESULTS_START else suffix
    if results is None or suffix != ".parquet":
        yield results, Csv(job) if suffix == ".csv" else JsonLines()
        return
    from riata.batch import parquet

    require_writable(results)
    yield (lines := results.with_name(f".{results.name}.jsonl")), JsonLines()
    parquet.convert(lines, results, table_columns(job))
    for finished in (lines, Journal.path_of(lines)):
        with suppress(OSError):
            finished.unlink()


@contextmanager
def _output(
    problems: Path, results: Path | None, layout: Layout, job: Job, resume: bool, summary: Summary
) -> Iterator[tuple[BinaryIO, Journal | None]]:
    if results is None:
        yield sys.stdout.buffer, None
        return
    with file_errors(results, "write"):
        resume = resume and results.is_file() and not _is_blank(results, layout)
        with results.open("r+b" if resume else "wb") as output:
            is_device = not results.is_file() or results.absolute().is_relative_to("/dev")
            journal = None if is_device else Journal(problems, results, job)
            if journal and resume:
                journal.resume(output, layout, summary)
            else:
                output.write(layout.head)
            yield output, journal


def _is_blank(results: Path, layout: Layout) -> bool:
    return results.stat().st_size <= len(layout.head) and layout.head.startswith(results.read_bytes())
