"""Splits labelled problems so that no relative of a held-out problem is trained on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from riata.errors import InputError
from riata.learners.datasets import SPLITS, split_of
from riata.learners.laboratory.labelled import Data, Entry

_UNITS: dict[str, Callable[[Entry], str]] = {
    "family": lambda entry: entry.relatives,
    "model": lambda entry: entry.model,
    "problem": lambda entry: entry.digest,
}
_FEWEST_TO_HASH = 20
"""Of fewer families, the hash would too often give a part far from its share."""


class Fold(NamedTuple):
    train: Sequence[Entry]
    validation: Sequence[Entry]
    test: Sequence[Entry]


def hold_out(data: Data, seed: int, validation_share: float, test_share: float) -> Fold:
    """A data set keeps its own splits, and the rows of files follow their relatives there, or are split."""
    if not (validation_share > 0 and test_share >= 0 and validation_share + test_share < 1):
        raise InputError("the validation share must be above 0, and must leave a share for training")
    placed = {entry.relatives: entry.split for entry in reversed(data.entries) if entry.split}
    places = {entry: entry.split or placed.get(entry.relatives) for entry in data.entries}
    loose = [entry for entry, place in places.items() if place is None]
    shares = dict(zip(SPLITS, (1 - validation_share - test_share, validation_share, test_share), strict=True))
    if placed:
        places |= {entry: split_of(entry.relatives, seed, validation_share, test_share) for entry in loose}
    else:
        places |= _by_share(loose, shares, seed, data.notes)
    fold = Fold(*([entry for entry in data.entries if places[entry] == split] for split in SPLITS))
    if fold.train and fold.validation:
        return fold
    return _with_validation([*fold.train, *fold.validation], fold.test, seed, validation_share, data.notes)


def cross_validation(data: Data, folds: int, seed: int, validation_share: float) -> list[Fold]:
    """Every problem is tested once, whatever split it had. The folds are of about one size."""
    places = _balanced(data.entries, {str(fold): 1 / folds for fold in range(folds)}, seed, data.notes)
    made = []
    for fold in map(str, range(folds)):
        rest, test = ([e for e in data.entries if (places[e] == fold) == side] for side in (False, True))
        made.append(_with_validation(rest, test, seed, validation_share, data.notes))
    return made


def _with_validation(
    rest: Sequence[Entry], test: Sequence[Entry], seed: int, share: float, notes: list[str]
) -> Fold:
    places = _by_share(rest, {"train": 1 - share, "validation": share, "test": 0}, seed, notes)
    train, validation = ([entry for entry in rest if places[entry] == split] for split in SPLITS[:2])
    return Fold(train, validation, test)


def _by_share(
    entries: Sequence[Entry], shares: Mapping[str, float], seed: int, notes: list[str]
) -> dict[Entry, str]:
    places = {e: split_of(e.relatives, seed, shares["validation"], shares["test"]) for e in entries}
    wanted = {split: share for split, share in shares.items() if share}
    if len({entry.relatives for entry in entries}) >= _FEWEST_TO_HASH and set(places.values()) == set(wanted):
        return places
    return _balanced(entries, wanted, seed, notes)


def _balanced(
    entries: Sequence[Entry], shares: Mapping[str, float], seed: int, notes: list[str]
) -> dict[Entry, str]:
    """The largest family first, each to the part that lacks most (Graham 1969). No part stays empty."""
    unit = next((name for name, key in _UNITS.items() if len(set(map(key, entries))) >= len(shares)), None)
    if unit is None:
        raise InputError(f"there are too few problems to split into {len(shares)} parts: {len(entries)}")
    held = "validation" if set(shares) == set(SPLITS[:2]) else "test"
    note = f"with too few families, the data was split by {unit}: relatives of {held} problems are trained on"
    if unit != "family" and note not in notes:
        notes.append(note)
    sizes = Counter(map(_UNITS[unit], entries))
    names = sorted(sizes)
    shuffled = [names[number] for number in np.random.default_rng(seed).permutation(len(names))]
    filled, places = dict.fromkeys(shares, 0), {}
    for done, name in enumerate(sorted(shuffled, key=lambda name: -sizes[name])):
        empty = [part for part in shares if not filled[part]]
        choice = empty if len(empty) == len(names) - done else list(shares)
        places[name] = max(choice, key=lambda part: shares[part] * len(entries) - filled[part])
        filled[places[name]] += sizes[name]
    return {entry: places[_UNITS[unit](entry)] for entry in entries}
