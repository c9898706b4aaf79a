"""Results as JSON Lines or CSV: files that grow by whole results, and can be read back to resume."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, BinaryIO

import msgspec

from riata import limits
from riata.batch.columns import COLUMNS, TEXTS, TRACES, kept_names
from riata.batch.job import Job
from riata.batch.rows import Lines, Record, records_in
from riata.files import as_text_cell

_encode_lines = msgspec.json.Encoder().encode_lines
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?")


class JsonLines:
    head = b""

    def encode(self, records: Sequence[Record | Lines]) -> Iterator[Any]:
        for kind, run in groupby(records, type):
            group: list[Any] = list(run)
            yield from [lines.data for lines in group] if kind is Lines else [json_lines(group)]

    def read_back(self, file: BinaryIO) -> Iterator[tuple[Record, int]]:
        """Each whole result, with its size. It has at least what the summary needs."""
        return ((json.loads(line), len(line)) for line in file if line.endswith(b"\n"))


class Csv:
    """Lists of text have a line for each member, and other nested values are JSON."""

    def __init__(self, job: Job) -> None:
        self._columns = table_columns(job)
        self.head = self._lines([list(map(as_text_cell, self._columns))])

    def encode(self, records: Sequence[Record | Lines]) -> Iterator[Any]:
        columns = [(name, COLUMNS.get(name) == TEXTS) for name in self._columns]
        yield self._lines(
            [
                [_cell(record.get(name), is_list) for name, is_list in columns]
                for record in records_in(records)
            ]
        )

    def read_back(self, file: BinaryIO) -> Iterator[tuple[Record, int]]:
        csv.field_size_limit(limits.MODEL_TEXT_BYTES)
        if file.read(len(self.head)) != self.head:
            raise ValueError("another header")
        lines, quotes = list[bytes](), 0
        for line in file:
            lines.append(line)
            quotes += line.count(b'"')
            if line.endswith(b"\n") and quotes % 2 == 0:
                text, lines = b"".join(lines), []
                cells = next(csv.reader(io.StringIO(text.decode(), newline="")))
                row: Record = dict(zip(self._columns, cells, strict=True))
                parts = {name: int(row[name] or 1) for name in ("part", "parts")}
                counted = {"verdict": row["verdict"], "prediction": row["prediction"], **parts}
                yield counted | {"exact": row["exact"] == "true"}, len(text)

    def _lines(self, rows: list[list[Any]]) -> bytes:
        text = io.StringIO(newline="")
        csv.writer(text).writerows(rows)
        return text.getvalue().encode(errors="backslashreplace")


Layout = JsonLines | Csv


def table_columns(job: Job) -> list[str]:
    first, *others = (name for name in COLUMNS if job.traces or name not in TRACES)
    return [first, *kept_names(job.keep), *others]


def json_lines(records: Sequence[Any]) -> bytes:
    try:
        return _encode_lines(records)
    except UnicodeError:
        # Half a surrogate pair, which JSON can spell and UTF-8 cannot.
        return "".join(json.dumps(record) + "\n" for record in records).encode()


def as_text(value: Any) -> str:
    """Text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else json_lines([value]).decode().rstrip("\n")


def _cell(value: Any, is_list: bool) -> Any:
    if value is None or type(value) in (int, float):
        return value
    text = "\n".join(map(as_text, value)) if is_list else as_text(value)
    return text if _NUMBER.fullmatch(text) else as_text_cell(text)
