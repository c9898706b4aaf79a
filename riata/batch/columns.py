"""The members of a result row, and the columns of a problem that `--keep` copies beside them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import msgspec

from riata.batch.blocks import Block
from riata.batch.rows import ROW_NOT_UTF8, UNDECODED, csv_cells
from riata.errors import InputError
from riata.frontends import json_format

TEXT, TEXTS, WHOLE, NUMBER, TRUTH, NESTED, ANY = range(7)
"""What a column holds. That of `ANY` is whatever the problems had."""
COLUMNS = {
    **{"id": ANY, "part": WHOLE, "parts": WHOLE, "question": TEXT, "name": TEXT, "formula": TEXT},
    **{"logic": TEXT, "length": WHOLE, "verdict": TEXT, "exact": TRUTH, "value": ANY, "engine": TEXT},
    **{"device": TEXT, "seconds": NUMBER, "stage": TEXT, "route": TEXT, "reason": TEXT, "warnings": TEXTS},
    **{"line": WHOLE, "error": TEXT, "conflict": TEXTS, "minimal": TRUTH, "satisfied": TEXT},
    **dict.fromkeys(["implied", "impossible_triggers", "prediction", "details"], NESTED),
    **dict.fromkeys(["counterexample", "witness", "timelines"], NESTED),
}
TRACES = ("counterexample", "witness", "timelines")

_decode_members = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def kept_names(keep: Sequence[str]) -> dict[str, str]:
    """For each column of the results, that of the problems. One that results have already is renamed."""
    names: dict[str, str] = {}
    for column in dict.fromkeys(keep):
        name = column
        while name in COLUMNS or (name != column and name in keep):
            name = f"input_{name}"
        if column != "id":
            names[name] = column
    return names


def kept_values(block: Block, keep: Sequence[str]) -> list[dict[str, Any] | InputError]:
    """For each row. A value that it lacks is None."""
    names, header, found = kept_names(keep), block.header, list[dict[str, Any] | InputError]()
    for _, text in block.texts():
        if header is None:
            members = _members(text, keep)
        else:
            cells = dict(zip(header.columns, csv_cells(text, header.delimiter), strict=False))
            members = {column: cells.get(column.strip().lower()) or None for column in keep}
        # JSON may also spell such characters on purpose, with an escape.
        is_garbled = UNDECODED.search(text) and any(
            isinstance(value, str) and UNDECODED.search(value) for value in members.values()
        )
        values = {name: members.get(column) for name, column in names.items()}
        found.append(InputError(ROW_NOT_UTF8) if is_garbled else values)
    return found


def _members(text: str, keep: Sequence[str]) -> dict[str, Any]:
    try:
        raw = _decode_members(text)
        return {column: msgspec.json.decode(raw[column]) for column in keep if column in raw}
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        try:
            row = json_format.decode(text)
        except InputError:
            return {}
        return {column: row.get(column) for column in keep} if isinstance(row, dict) else {}
