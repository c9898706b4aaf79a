"""Results as Parquet. Such a file is unreadable until it is closed, so it is made from JSON Lines."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from riata.batch.columns import ANY, COLUMNS, NESTED, NUMBER, TEXT, TEXTS, TRUTH, WHOLE
from riata.batch.layouts import JsonLines, as_text
from riata.batch.rows import Record
from riata.errors import UnavailableError
from riata.files import replacing

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    raise UnavailableError(
        'Parquet needs pyarrow: in a checkout of Riata, pip install ".[parquet]"'
    ) from None

_GROUP_BYTES = 2**23
"""Of JSON, for one row group."""
_TYPES = {TEXT: pa.string(), TEXTS: pa.list_(pa.string()), NESTED: pa.string()}
_TYPES |= {WHOLE: pa.int64(), NUMBER: pa.float64(), TRUTH: pa.bool_()}


def convert(lines: Path, table: Path, columns: list[str]) -> None:
    kinds = {name: COLUMNS.get(name, ANY) for name in columns}
    met: dict[str, set[int]] = {name: set() for name, kind in kinds.items() if kind == ANY}
    for records in _groups(lines):
        for name, found in met.items():
            found.update(_kind(record[name]) for record in records if record.get(name) is not None)
    for name, found in met.items():
        kinds[name] = found.pop() if len(found) == 1 else NUMBER if found == {WHOLE, NUMBER} else TEXT
    schema = pa.schema([(name, _TYPES[kind]) for name, kind in kinds.items()])
    with replacing(table) as scratch, pq.ParquetWriter(scratch, schema) as writer:
        for records in _groups(lines):
            cells = {name: [_cell(each.get(name), kind) for each in records] for name, kind in kinds.items()}
            writer.write_table(pa.table(cells, schema))


def _groups(lines: Path) -> Iterator[list[Record]]:
    records, total = [], 0
    with lines.open("rb") as file:
        for record, size in JsonLines().read_back(file):
            records.append(record)
            if (total := total + size) > _GROUP_BYTES:
                yield records
                records, total = [], 0
    if records:
        yield records


def _kind(value: Any) -> int:
    if type(value) is int:
        return WHOLE if -(2**63) <= value < 2**63 else TEXT
    return {bool: TRUTH, float: NUMBER}.get(type(value), TEXT)


def _cell(value: Any, kind: int) -> Any:
    if value is None or kind in (WHOLE, TRUTH):
        return value
    if kind == TEXTS:
        return [_cell(member, TEXT) for member in value]
    return float(value) if kind == NUMBER else as_text(value).encode(errors="backslashreplace")
