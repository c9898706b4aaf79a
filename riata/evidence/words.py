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
    letters, loop = _shortened(word)
    require_false(prop.formula, prop.logic, letters, loop, deadline)
    columns = {atom: column for column, atom in enumerate(prop.formula.atoms)}
    atoms = [atom for atom in dict.fromkeys([*model.atoms, *columns]) if atom in columns]
    ordered = letters[:, [columns[atom] for atom in atoms]]
    firsts, numbers = _distinct(ordered)
    steps = [Step(labels=tuple(compress(atoms, letter))) for letter in ordered[firsts].tolist()]
    return Counterexample([*map(steps.__getitem__, numbers.tolist())], loop)


def _shortened(word: Word) -> Word:
    """The same infinite word with its shortest loop, entered as early as it can be."""
    numbers, loop = _distinct(word.letters)[1], word.loop
    cycle, lengths = numbers[loop:], np.arange(1, len(numbers) - loop + 1)
    periods = lengths[len(cycle) % lengths == 0].tolist()
    period = next(each for each in periods if np.array_equal(cycle[each:], cycle[:-each]))
    loop = 1 + int(np.flatnonzero(numbers[:loop] != numbers[period : period + loop]).max(initial=-1))
    return Word(word.letters[: loop + period], loop)


def _distinct(letters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first step of each distinct letter, and for each step the number of its letter."""
    packed = np.ascontiguousarray(np.packbits(np.pad(letters, ((0, 0), (0, 1))), axis=1))
    _, firsts, numbers = np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True, return_inverse=True)
    return firsts, numbers.ravel()
