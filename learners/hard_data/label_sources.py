"""The rows that files and folders stand for, each with an id, a family and one question."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from riata.errors import InputError
from riata.files import is_same_file, located, read_text
from riata.frontends import formats, json_format
from riata.learners.datasets import lines_of
from riata.learners.hard_data.labelled_rows import LABELLED, Row, requirements_row
from riata.learners.tasks import task_of, verdict_key
from riata.models.systems import DelayProperty
from riata.options import Options
from riata.requirements.reading import SUFFIXES, read_requirements

_MODELS = [suffix for name in ("smv", "fsp", "aiger", "btor2") for suffix in formats.FORMATS[name].extensions]
_IN_FOLDERS = (".jsonl", ".ltl", ".pltl", *_MODELS)


class SourceRow(NamedTuple):
    row: Row
    """A model's path in it is absolute."""
    path: Path
    line: int | None = None


@contextmanager
def errors_at(path: Path, line: int | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if error.source == str(path):
            raise
        raise InputError(str(error) if error.source else error.message, str(path), line) from None


def rows_of(source: Path, output: Path, report: Callable[[str], None]) -> list[SourceRow]:
    """A folder that `riata label` wrote stands for its labelled rows."""
    if (source / LABELLED).is_file():
        source = source / LABELLED
    is_folder, rows = source.is_dir(), []
    for path in _files(source, output) if is_folder else [source]:
        parts = path.relative_to(source).parts if is_folder else (path.name,)
        own = list(_in_file(path, "/".join(parts), parts[0] if len(parts) > 1 else path.stem))
        if not own:
            report(f"{path}: left out, since it states no property")
        rows += own
    if not rows:
        raise InputError('there is no problem here; a row can give a model a "formula"', str(source))
    return rows


def _files(folder: Path, output: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        is_output = any(is_same_file(parent, output) for parent in path.absolute().parents)
        if path.suffix.lower() in _IN_FOLDERS and path.is_file() and not (is_hidden or is_output):
            yield path


def _in_file(path: Path, name: str, family: str) -> Iterator[SourceRow]:
    named, suffix = {"id": name, "family": family}, path.suffix.lower()
    if suffix == ".jsonl":
        for number, line in lines_of(path):
            with errors_at(path, number):
                row = _checked(json_format.decode(line), path, number)
                own = _one_for_each_property(named | {"id": f"{name}:{number}"} | row)
            yield from (SourceRow(row, path, number) for row in own)
    elif suffix in SUFFIXES:
        read_requirements(path)
        yield SourceRow(named | requirements_row(read_text(path), suffix), path)
    else:
        rows = _one_for_each_property(named | {"model": str(path.absolute())})
        yield from (SourceRow(row, path) for row in rows)


def _checked(row: Any, path: Path, line: int) -> Row:
    task_of({verdict_key(row): None} | row if isinstance(row, dict) else row, path, line)
    if row.get("family", "") is None:
        del row["family"]
    if formats.is_path(row.get("model")):
        row["model"] = str(located(row["model"], path.absolute().parent))
    return dict(row)


def _one_for_each_property(row: Row) -> list[Row]:
    if "model" not in row or row.get("formula") is not None or row.get("property") is not None:
        return [row]
    own = enumerate(
        formats.load(formats.with_states(row["model"], row.get("states"))).properties(Options()), 1
    )
    numbers = [number for number, prop in own if not isinstance(prop, DelayProperty)]
    return [row | {"id": f"{row['id']}#{number}", "property": number} for number in numbers]
