"""The model in which anything may happen. A formula is satisfiable just if its negation fails there."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from riata.logic.formula import Formula
from riata.models.model import Model, Property
from riata.options import Options
from riata.runtime.loading import resolve


class Word(NamedTuple):
    """A lasso. `letters[step, i]` is the truth of the formula's atom `i`."""

    letters: NDArray[np.bool_]
    loop: int


class Unconstrained(Model):
    """Every sequence of sets of atoms is a path."""

    kind, form = "kripke", "unconstrained"

    def parse_property(self, text: str, options: Options) -> Property:
        formula = resolve("riata.logic.parser:parse_without_model")(text)
        return Property(text=text, logic="LTL", length=formula.written_length, formula=formula)

    def refuting(self, formula: Formula) -> Property:
        """The property whose counterexamples are the runs that satisfy the formula."""
        return Property(text="", logic="LTL", length=formula.length, formula=formula.negated())
