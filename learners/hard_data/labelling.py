"""Makes a data set of problems of any format: given ones, generated ones and mutants, split by family."""

from __future__ import annotations

import json
import shlex
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from riata.errors import InputError
from riata.files import replacing
from riata.learners import datasets
from riata.learners.hard_data import hard_search
from riata.learners.hard_data.label_sources import SourceRow, errors_at, rows_of
from riata.learners.hard_data.labelled_rows import (
    LABELLED,
    LabelledRows,
    checksum,
    is_decided,
    is_same_problem,
    is_stale,
    require_agreement,
)
from riata.learners.hard_data.programs.catalogue import DESIGNS
from riata.learners.tasks import verdict_key
from riata.models.notices import listing
from riata.options import Options


@dataclass(frozen=True, kw_only=True)
class Recipe:
    timeout: float = 20.0
    mutants: int = 0
    """Hard problems wanted for each family, like `generated`."""
    generated: int = 0
    seed: int = 0
    test_share: float = 0.25
    validation_share: float = 0.2
    families: Sequence[str] = ()
    """Those to generate and mutate; all if none."""

    def __post_init__(self) -> None:
        Options(timeout=self.timeout)
        shares = self.test_share, self.validation_share
        if not all(0 <= share <= 1 for share in (*shares, sum(shares))):
            raise InputError("a share lies between 0 and 1, as do those of validation and test together")
        if min(self.mutants, self.generated, self.seed) < 0:
            raise InputError("the seed, and the numbers of mutants and generated problems, are at least 0")


def label(
    sources: Sequence[Path], folder: Path, recipe: Recipe, report: Callable[[str], None]
) -> dict[str, Any]:
    """Adds to the folder's labelled rows, writes the splits of them all, and returns the manifest."""
    given = [row for source in sources for row in rows_of(source, folder, report)]
    rows = LabelledRows(folder, report)
    known = {*DESIGNS, *(str(each.row["family"]) for each in given), *(t.family for t in rows.tasks.values())}
    if unknown := sorted(set(recipe.families) - known):
        raise InputError(f"there is no family {unknown[0]!r}; there are {listing(sorted(known), len(known))}")
    if not (given or rows.tasks or recipe.generated):
        raise InputError("there is nothing to label; give a source, or --generated")
    for each in given:
        if is_stale(each.row, rows.folder):
            report(f"{each.row['id']}: left out, since its model has changed after it was labelled")
        else:
            _label_given(each, rows, recipe.timeout)
    # In rounds over the families, so that a run that is stopped leaves an even set
    chosen = set(recipe.families or known)
    for goal in range(1, recipe.generated + 1):
        for family in (family for family in DESIGNS if family in chosen):
            hard_search.generate(rows, family, goal, recipe.seed, recipe.timeout)
    parents = hard_search.parents_by_family(rows)
    for goal in range(1, recipe.mutants + 1):
        for family in sorted(chosen & set(parents)):
            hard_search.mutate(rows, parents[family], goal, recipe.seed, recipe.timeout)
    return _write_splits(rows, recipe, _command(sources, folder, recipe))


def _label_given(given: SourceRow, rows: LabelledRows, timeout: float) -> None:
    with errors_at(given.path, given.line):
        row = given.row | checksum(given.row, rows.folder)
        if earlier := rows.tasks.get(str(row["id"])):
            if not is_same_problem(row, earlier.row):
                raise InputError(
                    f"the id {earlier.id!r} already stands for another problem; "
                    f"give this one another name, or take the other out of {LABELLED}"
                )
            require_agreement(row, earlier.row[verdict_key(row)] if is_decided(earlier) else None)
        elif verdict_key(row) in row and "runs" in row:
            rows.add(given.row)
        else:
            rows.label(row, timeout)


def _write_splits(rows: LabelledRows, recipe: Recipe, command: str) -> dict[str, Any]:
    lines: dict[str, list[str]] = {split: [] for split in datasets.SPLITS}
    counts: dict[str, dict[str, int]] = {}
    for task in rows.tasks.values():
        if task.row.get("surplus"):
            continue
        split = datasets.split_of(task.family, recipe.seed, recipe.validation_share, recipe.test_share)
        lines[split].append(json.dumps(task.row) + "\n")
        is_hard = task.is_hard and task.holds is not None
        marks = {name: name == split for name in datasets.SPLITS}
        marks |= {"holds": task.holds is True, "undecided": task.holds is None}
        marks |= {"hard": is_hard, "hard and holds": is_hard and task.holds is True}
        before = counts.get(task.family, {})
        counts[task.family] = {name: before.get(name, 0) + mark for name, mark in marks.items()}
    manifest = {"format": datasets.FORMAT, "version": datasets.VERSION, "command": command}
    manifest |= {"recipe": asdict(recipe), "counts": dict(sorted(counts.items()))}
    texts = {datasets.split_path(rows.folder, split): "".join(own) for split, own in lines.items()}
    for path, text in (texts | {rows.folder / datasets.MANIFEST: json.dumps(manifest, indent=1)}).items():
        with replacing(path) as scratch:
            scratch.write_text(text, encoding="utf-8")
    return manifest


def _command(sources: Sequence[Path], folder: Path, recipe: Recipe) -> str:
    words, settings = ["riata", "label", *map(str, sources), "-o", str(folder)], asdict(recipe)
    words += (word for family in settings.pop("families") for word in ("--family", family))
    words += (
        word for name, value in settings.items() for word in (f"--{name.replace('_', '-')}", str(value))
    )
    return shlex.join(words)
