"""Problem rows from JSON Lines and CSV files, and the error row that a bad one becomes."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TextIO

import msgspec

from riata import limits
from riata.errors import InputError
from riata.files import file_errors
from riata.frontends import formats, json_format
from riata.models.validation import text_of

Record = dict[str, Any]
"""A row of the results file."""

_DELIMITERS = ",;\t"
_LINES_ABOVE_HEADER = 20
_NOT_UTF8 = "not UTF-8 text; save the file as UTF-8"
_UNDECODED = re.compile("[\0\udc80-\udcff]")


class OwnProperty(NamedTuple):
    """In place of a formula: the model's property with this name or number."""

    pattern: str


class Problem(msgspec.Struct, gc=False):
    """`model` is JSON as bytes, a digit string, a path or a `Model`."""

    id: Any
    model: Any
    formula: Any


@dataclass(frozen=True)
class BadRow:
    """In place of a `Result`: the problem could not be read, or it met a fault in Riata."""

    id: Any
    line: int
    error: str
    verdict: ClassVar[str] = "error"
    exact: ClassVar[bool] = False
    holds: ClassVar[bool] = False

    def to_dict(self) -> Record:
        return {"id": self.id, "line": self.line, "verdict": self.verdict, "error": self.error}


Row = tuple[int, str | Problem | BadRow]
"""A line number and its content. A line of JSON stays text until a worker decodes it."""


class _JsonRow(msgspec.Struct, gc=False):
    model: msgspec.Raw
    formula: str
    id: Any = msgspec.UNSET
    states: Any = None


_decode_row = msgspec.json.Decoder(_JsonRow).decode


def problem_of(row: Row) -> Problem | BadRow:
    line, content = row
    if not isinstance(content, str):
        return content
    try:
        decoded = _decode_row(content)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return _reread(line, content)
    model = bytes(decoded.model)
    if _may_repeat_a_key(content) or (decoded.states is not None and model.startswith(b'"')):
        return _reread(line, content)
    return Problem(line if decoded.id is msgspec.UNSET else decoded.id, model, decoded.formula)


def _may_repeat_a_key(text: str) -> bool:
    """The quick decoder would keep the last. A letter of a key may also be written as an escape."""
    count = text.count
    return count('"formula"') > 1 or count('"model"') > 1 or count('"id"') > 1 or _has_escaped_letter(text)


def _has_escaped_letter(text: str) -> bool:
    return "\\" in text and ("\\u006" in text or "\\u007" in text)


def _reread(line: int, text: str) -> Problem | BadRow:
    """The slow and forgiving reader, which also knows what to say."""
    if _UNDECODED.search(text):
        return BadRow(None, line, _NOT_UTF8)
    try:
        value = json_format.decode(text.rstrip("\n"))
    except InputError as error:
        return BadRow(
            None, line, f"column {error.column}: {error.message}" if error.column else error.message
        )
    if not isinstance(value, dict):
        return BadRow(None, line, "each line must be one JSON object with a model and a formula")
    return problem_of_mapping(line, value)


def problem_of_mapping(line: int, row: Any) -> Problem | BadRow:
    identifier = row.get("id", line)
    formula = row.get("formula")
    if formula is None and row.get("property") is not None:
        try:
            formula = OwnProperty(text_of(row["property"]))
        except InputError as error:
            return BadRow(identifier, line, error.message)
    if row.get("model") is None or formula is None:
        return BadRow(
            identifier, line, f"the row has no {'model' if row.get('model') is None else 'formula'}"
        )
    return Problem(identifier, formats.with_states(_snapshot(row["model"]), row.get("states")), formula)


def _snapshot(model: Any) -> Any:
    """A mapping as JSON: it is read ahead of its check, and its owner may change it meanwhile."""
    try:
        return msgspec.json.encode(model, order=None) if isinstance(model, dict) else model
    except (TypeError, ValueError, RecursionError):
        return model


@contextmanager
def open_rows(path: Path) -> Iterator[Iterator[Row]]:
    """The rows of a CSV file, by its extension, or else of a JSON Lines file. Blank rows are skipped."""
    with file_errors(path, "read"):
        file = path.open(encoding="utf-8-sig", errors="surrogateescape")
    with file:
        top = list(islice(file, _LINES_ABOVE_HEADER))
        if any("\0" in line for line in top[:1]):
            raise InputError(_NOT_UTF8, str(path))
        if top and top[0].strip() == "[":
            raise InputError("this is a JSON array; write one problem on each line instead", str(path), 1)
        if path.suffix.lower() in (".csv", ".tsv"):
            yield _csv_rows(top, file, *_csv_header(top, path))
        else:
            yield (row for row in enumerate(chain(top, file), 1) if not row[1].isspace())


def _csv_header(top: list[str], path: Path) -> tuple[int, str, list[str]]:
    """The header's line number, delimiter and column names."""
    csv.field_size_limit(limits.MODEL_TEXT_BYTES)
    for number, line in enumerate(top, 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            columns = [cell.strip().lower() for cell in cells]
            if columns.count("model") == (columns.count("formula") or columns.count("property")) == 1:
                return number, delimiter, columns
    raise InputError("no header names the columns model and formula, once each", str(path))


def _csv_rows(top: list[str], file: TextIO, header: int, delimiter: str, columns: list[str]) -> Iterator[Row]:
    reader = csv.reader(chain(top[header:], file), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = header + reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            yield line, BadRow(None, line, f"bad quoting up to line {header + reader.line_num}: {error}")
            continue
        if any(cells):
            yield line, _csv_problem(line, cells, columns)


def _csv_problem(line: int, cells: list[str], columns: list[str]) -> Problem | BadRow:
    row: dict[str, Any] = {column: cell for column, cell in zip(columns, cells, strict=False) if cell}
    if any(_UNDECODED.search(row.get(column, "")) for column in ("id", "model", "formula")):
        return BadRow(None, line, _NOT_UTF8)
    if any(cells[len(columns) :]):
        return BadRow(row.get("id", line), line, "more cells than the header has; is a quote missing?")
    if re.fullmatch(r"\d([.,]\d+)?[eE]\+?\d+", row.get("model", "")):
        cause = "a spreadsheet has rounded the digit string to a number; format the column as text"
        return BadRow(row.get("id", line), line, cause)
    if re.fullmatch("[0-9]{1,9}", row.get("states", "")):
        row["states"] = int(row["states"])
    if row.get("model", "").startswith("{"):
        row["model"] = row["model"].encode()
    return problem_of_mapping(line, row)
