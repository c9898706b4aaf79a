"""Makes a data set: draws problems, has the exact engine label them, and keeps the splits apart."""

from __future__ import annotations

import hashlib
import json
import math
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from riata import limits
from riata.errors import InputError, LimitReached
from riata.files import file_errors, replacing
from riata.learners import datasets
from riata.learners.families import FAMILIES, find_family, random_problem
from riata.learners.problems import canonical
from riata.logic.formula import Formula, FormulaBuilder, Op
from riata.logic.parser import parse
from riata.models.kripke import Kripke, to_document
from riata.options import Options
from riata.portfolio.checking import ltl_holds
from riata.runtime.deadline import Deadline

USUAL = "usual"
LARGEST_SIZE = 1_000_000
_DRAWS_FOR_ONE_ROW = 2000
_UNDECIDED_IN_A_ROW = 20


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Sizes are written `25`, `10-500` (drawn on a log scale) or `usual`; a problem takes one of a list."""

    families: Sequence[str] = tuple(FAMILIES)
    count: int = 1000
    """Problems of each family."""
    lengths: Sequence[str] = (USUAL,)
    states: Sequence[str] = (USUAL,)
    depths: Sequence[str] = (USUAL,)
    holds_share: float | None = None
    validation_share: float = 0.1
    test_share: float = 0.1
    seed: int = 0
    timeout: float = 2.0

    def __post_init__(self) -> None:
        Options(timeout=self.timeout)
        shortest = max(find_family(family).shortest for family in self.families)
        for text in {*self.lengths, *self.states, *self.depths} - {USUAL}:
            if _span(text)[1] < shortest and text in self.lengths:
                raise InputError(f"these families need a length of at least {shortest}, not {text}")
        shares = (self.holds_share or 0, self.validation_share, self.test_share)
        if not all(0 <= share <= 1 for share in (*shares, self.validation_share + self.test_share)):
            raise InputError("a share lies between 0 and 1, as do those of validation and test together")
        if self.count < 1 or self.seed < 0:
            raise InputError("the count must be at least 1, and the seed at least 0")


def generate(recipe: Recipe, folder: Path, report: Callable[[str], None]) -> dict[str, Any]:
    """Write the data set, and return its manifest. An interrupted run leaves the folder's files alone."""
    with file_errors(folder, "write"):
        folder.mkdir(parents=True, exist_ok=True)
    drawer = _Drawer(recipe)
    with ExitStack() as stack:
        paths = [
            folder / datasets.MANIFEST,
            *(datasets.split_path(folder, split) for split in datasets.SPLITS),
        ]
        scratch = [stack.enter_context(replacing(path)) for path in paths]
        manifest_file, *files = (stack.enter_context(path.open("w", encoding="utf-8")) for path in scratch)
        for number, (split, holds) in enumerate(_plan(recipe)):
            report(f"labelled {number:,} of {recipe.count:,} problems of each family")
            for family in drawer.counts:
                row = drawer.row(family, number, datasets.SPLITS[split], holds)
                print(json.dumps(row, separators=(",", ":")), file=files[split])
        manifest = {"format": datasets.FORMAT, "version": datasets.VERSION}
        manifest |= {"command": _command(recipe, folder), "recipe": asdict(recipe), "counts": drawer.counts}
        json.dump(manifest, manifest_file, indent=1)
    return manifest


def _plan(recipe: Recipe) -> list[tuple[int, bool | None]]:
    """Each row's split and wanted verdict. Splits take turns, so that none uses up all small structures."""
    validation = round(recipe.count * recipe.validation_share)
    test = min(round(recipe.count * recipe.test_share), recipe.count - validation)
    sizes, share = (recipe.count - validation - test, validation, test), recipe.holds_share
    turns = sorted((row / size, split, row) for split, size in enumerate(sizes) for row in range(size))
    return [
        (split, None if share is None else round((row + 1) * share) > round(row * share))
        for _, split, row in turns
    ]


class _Drawer:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._split_of: dict[bytes, str] = {}
        tallies = (*datasets.SPLITS, "holds", "undecided")
        self.counts = {family: dict.fromkeys(tallies, 0) for family in recipe.families}

    def row(self, family: str, number: int, split: str, wanted: bool | None) -> dict[str, Any]:
        refusals: Counter[str] = Counter()
        for attempt in range(_DRAWS_FOR_ONE_ROW):
            rng = np.random.default_rng([self._recipe.seed, zlib.crc32(family.encode()), number, attempt])
            model, text = self._draw(family, rng)
            keys = (hashlib.sha256(text.encode()).digest(), structure_key(model))
            if any(self._split_of.get(key, split) != split for key in keys):
                refusals["had a formula or structure of another split"] += 1
            elif (holds := self._label(family, model, parse(text, model.atoms))) is None:
                refusals["were undecided"] += 1
                if refusals["were undecided"] == _UNDECIDED_IN_A_ROW:
                    break
            elif wanted not in (None, holds):
                refusals["had the other verdict"] += 1
            else:
                self._split_of |= dict.fromkeys(keys, split)
                self.counts[family][split] += 1
                self.counts[family]["holds"] += holds
                row = {"id": f"{family}-{number}", "family": family, "model": to_document(model)}
                return row | {"formula": text, "holds": holds}
        causes = " and ".join(f"{count} {cause}" for cause, count in refusals.items())
        raise InputError(f"found no {family} problem for the {split} split: of those drawn, {causes}")

    def _draw(self, family: str, rng: np.random.Generator) -> tuple[Kripke, str]:
        length = _size(self._recipe.lengths, rng, FAMILIES[family].shortest)
        return random_problem(
            family, rng, length, _size(self._recipe.states, rng), _size(self._recipe.depths, rng)
        )

    def _label(self, family: str, model: Kripke, formula: Formula) -> bool | None:
        try:
            return ltl_holds(model, formula, Options(), Deadline(self._recipe.timeout))
        except LimitReached:
            self.counts[family]["undecided"] += 1
            return None


def structure_key(model: Kripke) -> bytes:
    """Equal for structures that differ only in the order of their states, or are bisimilar."""
    builder = FormulaBuilder()
    every_atom = builder.build(builder.join(Op.AND, map(builder.atom, sorted(model.atoms))))
    graph = canonical(model, every_atom, Options())
    parts = (np.array([graph.starts, graph.states]), graph.indptr, graph.indices, graph.valuation)
    return hashlib.sha256(b"".join(part.tobytes() for part in parts)).digest()


def _span(text: str) -> tuple[int, int]:
    ends = text.split("-")
    if len(ends) > 2 or not all(end.isdecimal() and len(end) < 20 for end in ends):
        raise InputError(f"a size is written like 25, 10-500 or {USUAL}, not {text!r}")
    if not 1 <= int(ends[0]) <= int(ends[-1]):
        raise InputError(f"the sizes {text} must start at 1 or more, and not fall")
    limits.require_at_most(int(ends[-1]), LARGEST_SIZE, "states or operators")
    return int(ends[0]), int(ends[-1])


def _size(choices: Sequence[str], rng: np.random.Generator, least: int = 1) -> int | None:
    text = choices[int(rng.integers(len(choices)))]
    if text == USUAL:
        return None
    low, high = _span(text)
    low = max(low, least)
    return min(high, max(low, int(math.exp(rng.uniform(math.log(low), math.log(high + 1))))))


def _command(recipe: Recipe, folder: Path) -> str:
    flags = {"families": "family", "lengths": "length", "depths": "depth"}
    words, defaults = ["riata generate", folder.name], asdict(Recipe())
    for name, value in asdict(recipe).items():
        if value != defaults[name] or name == "seed":
            flag = flags.get(name, name).replace("_", "-")
            words += [f"--{flag} {item}" for item in (value if isinstance(value, list | tuple) else [value])]
    return " ".join(words)
