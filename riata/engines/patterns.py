"""The explicit engine for many formulas on one structure. Formulas of one shape share an automaton.

What is too large for a bounded effort stays undecided, for `riata.engines.explicit` and its time limit.
"""

from __future__ import annotations

import functools
import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from riata.errors import LimitReached
from riata.kernels.compilation import Array
from riata.kernels.devices import cpu_threads
from riata.kernels.operators import Op
from riata.kernels.patterns.deciding import Decider
from riata.kernels.patterns.layout import (
    MOST_VERTICES,
    OPERATOR_BITS,
    STACK_DEPTH,
    STATES,
    Answers,
    Questions,
    structure_of,
    workspace_bytes,
)
from riata.logic.buchi import with_justice
from riata.logic.degeneralisation import degeneralised
from riata.logic.shapes import MOST_VARIABLES, Parsed, formula_of, members_by_shape, shapes_of
from riata.logic.translation import translate
from riata.logic.unrolling import unroll_bounds
from riata.models.kripke import Kripke
from riata.options import Options
from riata.runtime.deadline import Deadline

NAME = "explicit"
MOST_JUSTICE = STACK_DEPTH - MOST_VARIABLES

_SHAPES_KEPT = 4096
_BUDGET_BY_PARTS, _BUDGET_BY_ATOMS = 2**19, 2**20
"""Bytes, as translation counts them. A megabyte takes about 10 ms, but is the same in every run."""
_TRANSLATION_SECONDS = 2.0
_translating = threading.Lock()


class Automaton(NamedTuple):
    array: Array
    stage: str


class Verdicts(NamedTuple):
    formulas: Array
    """The formula that each of the answers is for."""
    answers: Answers
    stages: Sequence[str]
    device: str


class Checker:
    """What is kept of a structure from one chunk to the next. It does not keep the model alive."""

    def __init__(self, model: Kripke, justice: int = 0) -> None:
        """Only paths count on which each of the first `justice` atoms recurs. Every state must begin one."""
        assert justice <= MOST_JUSTICE
        self._justice = np.arange(justice, dtype=np.int32) << OPERATOR_BITS | Op.ATOM.value
        self._decider = Decider(
            structure_of(model.total.indptr, model.total.indices, model.initial, model.labels)
        )
        self._states, self._atoms = model.states, len(model.atoms)

    def decide(
        self, parsed: Parsed, chosen: Array, options: Options, deadline: Deadline, fewest: int = 1
    ) -> Verdicts | None:
        """Answer those of the chosen formulas that have a small automaton, if any has.

        A shape is translated only if at least `fewest` of them have it. Lassos are not yet replayed.
        """
        arrays, programs, size, offset = [], [], 0, 0
        formulas, stages, spans = [], [], []
        for by_atoms in (False, True):
            shapes, left = shapes_of(parsed, chosen, self._atoms, by_atoms=by_atoms), []
            for shape, members in members_by_shape(shapes).items():
                deadline.check()
                if shape and len(members) < fewest:
                    continue
                if (automaton := self._fitting_automaton(shape, by_atoms, options)) is None:
                    left += members
                    continue
                array, stage = automaton
                arrays.append(array)
                formulas.append(chosen[members])
                stages += [stage] * len(members)
                spans.append(shapes.spans[members] + offset)
                spans[-1][:, :2] = size, size + len(array)
                size += len(array)
            programs.append(shapes.programs)
            chosen, offset = chosen[left], len(shapes.programs)
        if not formulas:
            return None
        questions = Questions._make(map(np.concatenate, (arrays, programs, spans)))
        if len(self._justice):
            questions = self._with_justice(questions)
        answers, device = self._decider.decide(questions, options, deadline)
        return Verdicts(np.concatenate(formulas), answers, stages, device)

    def _with_justice(self, questions: Questions) -> Questions:
        """Each program goes on to compute the conditions, as its last variables."""
        own = [questions.programs[start:end] for start, end in questions.spans[:, 2:].tolist()]
        sizes = np.array(list(map(len, own))) + len(self._justice)
        questions.spans[:, 2], questions.spans[:, 3] = sizes.cumsum() - sizes, sizes.cumsum()
        return questions._replace(programs=np.concatenate([p for each in own for p in (each, self._justice)]))

    def _fitting_automaton(self, shape: bytes, by_atoms: bool, options: Options) -> Automaton | None:
        budget = _BUDGET_BY_ATOMS if by_atoms else _BUDGET_BY_PARTS
        with _translating:
            automaton = _automaton(shape, budget, len(self._justice)) if shape else None
        if automaton is None:
            return None
        vertices = self._states * int(automaton.array[STATES])
        fits = workspace_bytes(self._states, vertices) * cpu_threads() <= options.memory_bytes
        return automaton if fits and vertices < MOST_VERTICES else None


@functools.lru_cache(maxsize=_SHAPES_KEPT)
def _automaton(shape: bytes, budget: int, justice: int) -> Automaton | None:
    """For the negation of the shape, over all valuations of its variables."""
    formula = unroll_bounds(written := formula_of(shape))
    variables = np.array([int(atom) for atom in formula.atoms], np.int64)
    # Unrolling a bound of 0 drops an operand, and its variables with it.
    alphabet = np.arange(1 << len(written.atoms))[:, None] >> variables & 1
    try:
        automaton = translate(
            formula.negated(), alphabet.astype(np.bool_), Deadline(_TRANSLATION_SECONDS), budget
        )
    except LimitReached:
        return None
    if justice:
        automaton = with_justice(automaton, justice)
    return Automaton(degeneralised(automaton), f"{automaton.strength} automaton")
