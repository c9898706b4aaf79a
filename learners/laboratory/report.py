"""The figures of a comparison as one HTML page that loads nothing else, as JSON and as CSV."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from riata import files
from riata.errors import InputError
from riata.frontends import formats
from riata.learners import cards, datasets
from riata.learners.laboratory import report_html, report_tables


def require_writable(page: Path, sources: Sequence[Path]) -> None:
    """Refuse before the long work a name that cannot be used, or whose JSON would replace something else."""
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError("the report's name must end in .html", str(page))
    for path in (page, beside := page.with_suffix(".json"), table := page.with_suffix(".csv")):
        files.require_writable(path)
    reserved = beside.name == datasets.MANIFEST or beside.stem in cards.STORED
    if beside.exists() and (reserved or beside.resolve() in map(Path.resolve, sources) or _is_model(beside)):
        raise InputError("the report's figures would replace this file; choose another name", str(beside))
    if table.exists() and not files.read_bytes(table).startswith(report_tables.HEADER_START):
        raise InputError("the report's table would replace this file; choose another name", str(table))


def _is_model(path: Path) -> bool:
    """Then a row may name it."""
    with suppress(InputError):
        return bool(formats.load(path))
    return False


def write(figures: Mapping[str, Any], page: Path) -> tuple[Path, ...]:
    # Half a surrogate pair in a name, which JSON and file names can hold, can be neither drawn nor saved.
    figures = json.loads(json.dumps(figures, ensure_ascii=False).encode(errors="replace"))
    html = report_html.whole_page(figures)
    paths = page, page.with_suffix(".json"), page.with_suffix(".csv")
    with ExitStack() as stack:
        new_page, new_json, new_csv = (stack.enter_context(files.replacing(path)) for path in paths)
        new_page.write_text(html, encoding="utf-8")
        new_json.write_text(json.dumps(figures, indent=1) + "\n", encoding="utf-8")
        new_csv.write_text(report_tables.as_csv(figures), encoding="utf-8", newline="")
    return paths
