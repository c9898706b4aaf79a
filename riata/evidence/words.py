"""Replaying a run of the unconstrained model. Every word is one, so only the formula is evaluated."""

from __future__ import annotations

from itertools import compress

import numpy as np

from riata.errors import InternalError
from riata.evidence.kleene import require_false
from riata.models.model import Property
from riata.models.unconstrained import Unconstrained, Word
from riata.options import Options
from riata.results import Counterexample, Step
from riata.runtime.deadline import Deadline


def replay(
    model: Unconstrained, prop: Property, word: Word, options: Options, deadline: Deadline
) -> Counterexample:
    assert prop.formula is not None
    if not 0 <= word.loop < len(word.letters):
        raise InternalError("a counterexample's loop did not close")
    firsts, numbers = _distinct(word.letters)
    length, loop = _shortened(numbers, word.loop)
    require_false(prop.formula, prop.logic, word.letters[:length], loop, deadline)
    atoms = prop.formula.atoms
    steps = [Step(labels=tuple(compress(atoms, letter))) for letter in word.letters[firsts].tolist()]
    return Counterexample([*map(steps.__getitem__, numbers[:length].tolist())], loop)


def _shortened(numbers: np.ndarray, loop: int) -> tuple[int, int]:
    """The length and loop of the same infinite word with its shortest loop, entered as early as it can be."""
    cycle, lengths = numbers[loop:], np.arange(1, len(numbers) - loop + 1)
    periods = lengths[len(cycle) % lengths == 0].tolist()
    period = next(each for each in periods if np.array_equal(cycle[each:], cycle[:-each]))
    loop = 1 + int(np.flatnonzero(numbers[:loop] != numbers[period : period + loop]).max(initial=-1))
    return loop + period, loop


def _distinct(letters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first step of each distinct letter, and for each step the number of its letter."""
    packed = np.ascontiguousarray(np.packbits(np.pad(letters, ((0, 0), (0, 1))), axis=1))
    _, firsts, numbers = np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True, return_inverse=True)
    return firsts, numbers.ravel()
