"""The truth of each subformula at each step of a run, with the chain of causes that ends at the failure."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from riata.errors import LimitReached
from riata.evidence.kleene import OPEN, TRUE, steps_evaluated, truth_on_path
from riata.evidence.lassos import truth_on_lasso
from riata.explanation.causes import Cause, Causes, Settling
from riata.explanation.phrases import Phrases
from riata.kernels.compilation import Array
from riata.logic.formula import PAST, QUANTIFIERS, Formula, uses
from riata.logic.parts import Parts, as_parts
from riata.results import Counterexample, with_evidence
from riata.runtime.deadline import in_force

MAX_EVALUATED_CELLS = 50_000_000
MAX_SHOWN_CELLS = 1_000_000
MAX_ROWS = 2_000
_FEWEST_ROWS = 10
_LETTERS = np.frombuffer(b"F?T", np.uint8)


class _Row(NamedTuple):
    node: int
    parent: int | None
    depth: int


def timeline(
    formula: Formula | Parts, word: Array, loop: int | None, settling: Settling | None = None
) -> dict[str, Any] | None:
    """JSON for LTL on the run that `word` and `loop` give, or None if that leaves the formula open."""
    parts = as_parts(formula)
    truth, loop = truth_along(parts.formula, word, loop)
    if truth[parts.formula.root, 0] == OPEN:
        return None
    return described(Causes(parts, truth, len(word) if loop is None else loop), loop, settling)


def truth_along(formula: Formula, word: Array, loop: int | None) -> tuple[Array, int | None]:
    """What the run alone settles, by node and step. The word is Boolean, or in Kleene's values.

    Where the past makes the first turns of the loop differ, those are written out, and the loop comes later.
    """
    word = word * np.uint8(TRUE) if word.dtype == np.bool_ else word
    is_compiled = not uses(formula, PAST + QUANTIFIERS) and not (word == OPEN).any()
    evaluated = len(word) if is_compiled else steps_evaluated(formula, len(word), loop)
    _require_room(formula.length * evaluated <= MAX_EVALUATED_CELLS)
    if loop is not None and is_compiled:
        return truth_on_lasso(formula, word == TRUE, loop) * np.uint8(TRUE), loop
    truth = np.array(truth_on_path(formula, word, loop, in_force()))
    return (truth, None) if loop is None else _without_equal_turns(truth, loop, len(word) - loop)


def described(causes: Causes, loop: int | None, settling: Settling | None, start: int = 0) -> dict[str, Any]:
    """`rows` are subformulas, each before its operands, with their `truth` as T, F or ? for each step.

    `causes` point at rows and steps. Past the limits on size, only the rows round the chain's end are given.
    """
    room = min(MAX_ROWS, MAX_SHOWN_CELLS // causes.truth.shape[1])
    _require_room(room >= _FEWEST_ROWS)
    parts, chain = causes.parts, list(causes.chain(start))
    phrases = Phrases(parts)
    trees = [parts.formula.root, *(parts.bodies[cause.node] for cause in chain if cause.node in parts.bodies)]
    whole = sum(phrases.lengths[tree] for tree in trees) <= room
    holds, length = chain[0].value, len(chain)
    chain = chain if whole else chain[-((room - 1) // 2) :]
    outline, row_of_cause = _outline(parts, chain, whole)
    rows = [
        {
            "text": phrases[node],
            "parent": parent,
            "depth": depth,
            "truth": _LETTERS[causes.truth[node]].tobytes().decode(),
        }
        for node, parent, depth in outline
    ]
    links = [
        {"row": row, "steps": causes.future(cause.position)[: cause.span].tolist(), "text": text}
        for cause, row, text in zip(
            chain, row_of_cause, causes.sentences(chain, phrases, settling), strict=True
        )
    ]
    if len(chain) < length:
        links[0]["text"] = f"… {links[0]['text']}"
    return {"rows": rows, "causes": links, "holds": holds, "whole": whole, "loop": loop}


def with_turns(run: Counterexample, loop: int | None) -> Counterexample:
    """The same run, with as many turns written out as a timeline with this `loop` has."""
    if run.loop is None or loop is None:
        return run
    turn = list(run.steps[run.loop :])
    steps = [*run.steps, *turn * ((loop - run.loop) // len(turn))]
    return with_evidence(Counterexample(steps, loop), run.evidence)


def _require_room(fits: bool) -> None:
    if not fits:
        raise LimitReached("the run and the formula are too long for a timeline")


def _without_equal_turns(truth: Array, loop: int, period: int) -> tuple[Array, int]:
    """Up to the end of the first turn that all later ones repeat, and the step at which that starts."""
    turns = truth[:, loop:].reshape(len(truth), -1, period)
    differing = np.flatnonzero((turns != turns[:, -1:]).any(axis=(0, 2)))
    loop += period * (int(differing[-1]) + 1 if len(differing) else 0)
    return truth[:, : loop + period], loop


def _outline(parts: Parts, chain: list[Cause], whole: bool) -> tuple[list[_Row], list[int]]:
    """The tree under the chain's first node, or only the chain and its operands; and each cause's row.

    A definition's body is shown only on the chain.
    """
    rows: list[_Row] = []
    row_of_cause: list[int] = []
    pending = [(_Row(chain[0].node, None, 0), True)]
    while pending:
        row, on_chain = pending.pop()
        operands = parts.below(row.node) if on_chain else parts.written(row.node).operands * whole
        # A shared node may be both operands, and only one of its rows is on the chain.
        goes_on = on_chain and row.depth + 1 < len(chain)
        followed = operands.index(chain[row.depth + 1].node) if goes_on else None
        for side in reversed(range(len(operands))):
            pending.append((_Row(operands[side], len(rows), row.depth + 1), side == followed))
        row_of_cause += [len(rows)] * on_chain
        rows.append(row)
    return rows, row_of_cause
