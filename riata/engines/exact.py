"""`--engine exact` for LTL on Kripke structures: the method that suits the sizes, and the other if it stalls.

Translation is exponential in the formula and the product linear in the model; splitting is gentle with
the formula and pays for every state at every operator. A long conjunction on a large model suits
neither as a whole, but holds just when each of its parts does.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pkgutil import resolve_name

import numpy as np

from riata.engines.protocol import Decision, LtlMethod
from riata.errors import LimitReached
from riata.kernels.operators import OPERATOR
from riata.logic.conjuncts import conjuncts
from riata.logic.formula import Formula, Op
from riata.models.kripke import Kripke
from riata.options import Options
from riata.runtime.deadline import Deadline, clock

METHODS = {
    "explicit": "riata.engines.explicit:decide",
    "compositional": "riata.engines.compositional:decide",
}
LARGE_MODEL = 20_000
"""Transitions."""
SHORT_ON_SMALL, SHORT_ON_LARGE = 4, 12
"""The most temporal operators for which the explicit engine, whose lassos are shortest, goes first."""

_TEMPORAL = np.array([op in (Op.NEXT, Op.EVENTUALLY, Op.ALWAYS) or op >= Op.UNTIL for op in Op])
_FIRST_TURN_SECONDS = 0.15
_SECONDS_PER_TRANSITION = 2e-6
_SECOND_CHOICE_SHARE = 0.5
_GROWTH = 16


def method(name: str) -> LtlMethod:
    with clock.paused():
        found: LtlMethod = resolve_name(METHODS[name])
    return found


def decide(model: Kripke, formula: Formula, options: Options, deadline: Deadline) -> Decision:
    whole = _turns(model, formula, options, deadline)
    suits_a_method = len(model.indices) < LARGE_MODEL or _temporal_operators(formula) <= SHORT_ON_SMALL
    if suits_a_method and (decision := next(whole)):
        return decision
    parts = conjuncts(formula)
    if len(parts) == 1:
        return _take_turns([whole], deadline)
    decision = _take_turns([_turns(model, part, options, deadline) for part in parts], deadline)
    return replace(decision, stage=f"{len(parts)} conjuncts")


def _take_turns(parts: list[Iterator[Decision | None]], deadline: Deadline) -> Decision:
    """Go round the parts, so that a hard one does not hide the violation of an easy one."""
    waiting = deque(parts)
    limit = None
    while waiting:
        turns = waiting.popleft()
        try:
            decision = next(turns)
        except LimitReached as reached:
            deadline.check()
            limit = reached
            continue
        if decision is None:
            waiting.append(turns)
        elif not decision.holds or (not waiting and limit is None):
            return decision
    assert limit is not None
    raise limit


def _turns(
    model: Kripke, formula: Formula, options: Options, deadline: Deadline
) -> Iterator[Decision | None]:
    """Run the methods in turn with growing shares of time. Yield None after each turn that ran out."""
    short = SHORT_ON_LARGE if len(model.indices) >= LARGE_MODEL else SHORT_ON_SMALL
    # Only the explicit engine uses a GPU for a single problem.
    explicit_first = _temporal_operators(formula) <= (SHORT_ON_LARGE if options.device == "cuda" else short)
    names = list(METHODS if explicit_first else reversed(METHODS))
    seconds = _FIRST_TURN_SECONDS + _SECONDS_PER_TRANSITION * len(model.indices)
    while True:
        for name in list(names):
            share = seconds * (1 if name == names[0] else _SECOND_CHOICE_SHARE)
            turn = deadline.within(share) if len(names) > 1 else deadline
            try:
                yield method(name)(model, formula, options, turn)
            except LimitReached:
                deadline.check()
                if not turn.expired:
                    names.remove(name)
                if not names:
                    raise
            yield None
        seconds *= _GROWTH


def _temporal_operators(formula: Formula) -> int:
    return int(_TEMPORAL[formula.array[:, OPERATOR]].sum())
