"""The truth of terms in many states at once.

The interpreter evaluates a term once for each combination of the values that it reads, which is seldom more
than a few. Connectives are then applied to whole columns.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from riata.runtime.deadline import polling
from riata.system.interpreter import Interpreter
from riata.system.terms import PARTIAL, Term, subterms
from riata.system.transition_system import System

Array = NDArray[Any]
_CONNECTIVES = {"!": np.logical_not, "&": np.logical_and, "|": np.logical_or, "xor": np.not_equal}
_CONNECTIVES |= {"->": np.less_equal, "<->": np.equal, "xnor": np.equal}
_BYTES_KEPT = 2**26


def is_connective(term: Term) -> bool:
    """Whether its value follows from the truth of its operands."""
    return term.op in _CONNECTIVES and term.type.kind == "boolean" and not term.uses & PARTIAL


class Valuations:
    """`column(variable)` gives the variable's distinct values, and which of them it has in each state."""

    def __init__(
        self, system: System, states: int, column: Callable[[int], tuple[Sequence[Any], Array]]
    ) -> None:
        self._system, self._states, self._column = system, states, column
        self._truths: dict[int, Array] = {}

    def truth(self, root: int) -> Array:
        """Of a Boolean term that reads no next state. It is false where it has no value."""
        if len(self._truths) * self._states > _BYTES_KEPT:
            self._truths = {}
        truths, terms = self._truths, self._system.terms
        for number in () if root in truths else subterms(terms, [root], truths, is_connective):
            if is_connective(term := terms[number]):
                truths[number] = _CONNECTIVES[term.op](*map(truths.__getitem__, term.args))
            else:
                truths[number] = self._interpreted(number)
        return truths[root]

    def _interpreted(self, term: int) -> Array:
        interpreter = Interpreter(self._system.terms, self._system.variables, [term])
        columns = {variable: self._column(variable) for _, variable, _ in interpreter.reads}
        classes = np.zeros(self._states, np.int64)
        for values, which in columns.values():
            classes = np.unique(classes * len(values) + which, return_inverse=True)[1]
        samples = np.zeros(classes.max() + 1, np.int64)
        samples[classes] = np.arange(self._states)
        state: list[Any] = [None] * len(self._system.variables)
        truths = []
        for sample in polling(samples.tolist()):
            for variable, (values, which) in columns.items():
                state[variable] = values[which[sample]]
            truths.append(interpreter.evaluate(state)[term] is True)
        return np.array(truths)[classes]
